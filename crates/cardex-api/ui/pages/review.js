// The drafts that wait for approval, and the decision on one.

import { entryApi, get, send } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { entryPage, go, offsetIn, parseEntry, withQuery } from "../lib/site.js";
import { kindOf } from "../lib/words.js";
import { listing } from "../parts/code.js";
import { difference } from "../parts/difference.js";
import { ask, field, textarea } from "../parts/forms.js";
import { icon } from "../parts/icons.js";
import { signatureMark } from "../parts/marks.js";
import { button, empty, linkButton, notice, page, pager, switcher, time, toast, typeTile } from "../parts/widgets.js";

const PAGE_LENGTH = 20;

/** @param {Visit} visit */
export default function review(visit) {
  const name = visit.query.get("entry");
  return name ? proposal(name, visit.signal) : queue(visit);
}

/** @param {Submission} submission */
const byline = ({ artifactType, createdOn, authors }) => [
  `${kindOf(artifactType).one}, sent `,
  time(createdOn),
  authors.some(Boolean) && ` by ${authors.join(", ")}`,
];

/** @param {Visit} visit */
async function queue({ query, signal }) {
  const [rejected, offset] = [query.has("rejected"), offsetIn(query)];
  /** @type {{count: number, reviews: Submission[]}} */
  const { count, reviews } = await get("api/v1/reviews", { rejected, offset, limit: PAGE_LENGTH }, signal);
  const row = (/** @type {Submission} */ one) => {
    const text = h(
      "div",
      "hit-text",
      h("strong", "clip", one.entry),
      h("p", "", byline(one)),
      one.decision?.reason && h("p", "", one.decision.reason),
    );
    return h(
      "li",
      "",
      h(
        "a",
        { class: "hit", href: withQuery("review", { entry: one.entry }) },
        typeTile(one.artifactType),
        text,
        signatureMark(one.signature),
      ),
    );
  };
  const how = "A group can require that each new version is approved by someone other than its author.";
  const none = empty(
    "inbox",
    rejected ? "Nothing was rejected" : "Nothing waits for review",
    how,
    linkButton("Set up a group", "admin/groups"),
  );
  return page(
    "Review",
    "Drafts that wait for approval, the oldest first.",
    switcher(
      "Show",
      ["Waiting", "Rejected"],
      (name) => go(withQuery("review", { rejected: name === "Rejected" })),
      rejected ? "Rejected" : "Waiting",
    ),
    reviews.length ? h("ul", "card hits", reviews.map(row)) : h("div", "card", none),
    pager(count, offset, PAGE_LENGTH, (offset) => withQuery("review", { rejected, offset })),
  );
}

/** @param {string} name @param {AbortSignal} signal */
async function proposal(name, signal) {
  const target = parseEntry(name);
  const api = withQuery(`${entryApi(target)}/review`, { version: target.version });
  // The digest is read before the content, so that a draft which is edited in between cannot be approved unseen.
  /** @type {Submission & {references: string[]}} */
  const submission = await get(api, {}, signal);
  const { version, decision, digest, references } = submission;
  /** @type {Entry} */
  const entry = await get(entryApi(target), { version }, signal);

  async function decide(/** @type {string} */ verdict, /** @type {string | undefined} */ reason = undefined) {
    await send("POST", api, { verdict, digest, reason });
    toast(`${submission.entry} is ${verdict}.`);
    go("review");
  }
  function reject() {
    const reason = textarea({ required: true });
    ask(
      `Reject ${submission.entry}?`,
      { submit: "Reject", kind: "danger", run: () => decide("rejected", reason.value) },
      field("Reason", reason, "Its authors will see it."),
    );
  }
  const approve =
    submission.mayApprove && button([icon("check"), "Approve"], () => decide("approved").catch(toast), "primary");
  const isOpen = entry.version?.state === "DRAFT";
  return page(
    submission.entry,
    [byline(submission), " ", signatureMark(submission.signature)],
    [
      linkButton("Open the entry", entryPage(entry, "", { version })),
      isOpen && !decision && entry.mayChange && button("Reject", reject, "risky"),
      isOpen && approve,
    ],
    decision &&
      notice(
        decision.verdict === "approved" ? "good" : "bad",
        `It was ${decision.verdict} `,
        time(decision.at),
        decision.by && ` by ${decision.by}`,
        ". ",
        decision.reason,
      ),
    isOpen &&
      !decision &&
      !approve &&
      notice("info", "Approving takes someone who runs the group, and is not among the authors."),
    references.length > 0 && notice("info", `It is approved with its references: ${references.join(", ")}.`),
    entry.version?.state !== "DISABLED" &&
      (await (entry.latest ? difference(entry, entry.latest, version, signal) : firstVersion(entry, version, signal))),
  );
}

/** @param {Entry} entry @param {string} version @param {AbortSignal} signal */
async function firstVersion(entry, version, signal) {
  /** @type {Files} */
  const { files, text, truncated } = await get(`${entryApi(entry)}/files`, { version }, signal);
  const rest =
    (files.length > 1 || truncated) &&
    h("a", { class: "link", href: entryPage(entry, "files", { version }) }, "There is more than is shown here");
  return h(
    "div",
    "card",
    h("div", "card-head", icon("file"), h("strong", "grow", "It is the first version"), rest),
    listing(text ?? ""),
  );
}
