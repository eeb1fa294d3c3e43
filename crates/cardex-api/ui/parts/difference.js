// Two versions side by side, with what breaks and for whom.

import { entryApi, get } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { entryName, parseEntry } from "../lib/site.js";
import { capital, count } from "../lib/words.js";
import { icon } from "./icons.js";
import { badge, entryLink, notice, typeTile } from "./widgets.js";

const NAMED_DEPENDANTS = 20;

/** @param {Named} entry @param {string} from @param {string} to @param {AbortSignal} signal */
export async function difference(entry, from, to, signal) {
  /** @type {[Difference, Dependants]} */
  const [{ verdict, unjudged, files, truncated }, users] = await Promise.all([
    get(`${entryApi(entry)}/difference`, { from, to }, signal),
    get(`${entryApi(entry)}/dependants`, { limit: NAMED_DEPENDANTS }, signal),
  ]);
  return h(
    "div",
    "stack",
    verdict ? judgement(verdict, from, users) : notice("plain", capital(unjudged ?? ""), "."),
    files.map((file) => sideBySide(file, from, to)),
    !files.length && notice("plain", "The two versions have the same content."),
    truncated && notice("warn", "The difference is too long to show in full. Download both versions to see the rest."),
  );
}

/** @param {NonNullable<Difference["verdict"]>} verdict @param {string} from @param {Dependants} users */
function judgement(verdict, from, users) {
  const { compatible, bump, changes } = verdict;
  const breaks = changes.filter((change) => change.breaking);
  const headline = compatible
    ? `Nothing breaks for users of ${from}`
    : `${count(breaks.length, "change breaks", "changes break")} users of ${from}`;
  const line = (/** @type {Change} */ change) =>
    h(
      "li",
      "",
      change.breaking ? badge("Breaking", "bad") : change.bump === "minor" ? badge("Added", "good") : badge("Edited"),
      h("span", "", capital(change.message)),
    );
  const listed = [...breaks, ...changes.filter((change) => !change.breaking)].slice(0, 100);
  return h(
    "div",
    "card",
    h(
      "div",
      `card-head verdict ${compatible ? "good" : "bad"}`,
      icon(compatible ? "done" : "alert"),
      h("strong", "", headline),
      bump !== "none" && h("span", "muted", `Calls for a ${bump} version`),
    ),
    listed.length > 0 && h("ul", "changes", listed.map(line)),
    !compatible && affected(users, verdict.against),
  );
}

/** @param {Dependants} users @param {string} older `GROUP/ID@VERSION` */
function affected({ count: total, dependants }, older) {
  const standing = (/** @type {Dependant} */ { uses, pinned }) => {
    if (entryName(parseEntry(uses)) !== entryName(parseEntry(older))) return badge(`Through ${uses}`, "warn");
    return pinned
      ? badge(`Pinned to ${parseEntry(uses).version}`, uses === older ? "warn" : "plain")
      : badge("Follows the latest", "bad");
  };
  const line = (/** @type {Dependant} */ user) =>
    h("li", "", typeTile(user.artifactType), entryLink(user.entry), standing(user));
  return h(
    "div",
    "card-foot affected",
    h("h3", "", "Who is affected"),
    total
      ? h("ul", "", dependants.map(line))
      : h("p", "muted", "No entry in the registry uses this one. Callers outside it may."),
    total > dependants.length && h("p", "muted", `And ${count(total - dependants.length, "other")}.`),
  );
}

/** @param {Difference["files"][0]} file @param {string} from @param {string} to */
function sideBySide({ path, rows }, from, to) {
  const head = h(
    "div",
    "card-head",
    icon("file"),
    h("strong", "clip", path || "Document"),
    h("span", "mono muted", `${from} → ${to}`),
  );
  if (!rows) return h("div", "card", head, h("p", "card-body muted", "This file changed, and is not text."));
  let last = 0;
  const lines = rows.map((row) => {
    const skipped = row.old ? row.old[0] - last - 1 : 0;
    last = row.old?.[0] ?? last;
    const [before, after] = [row.old?.[1], row.new?.[1]];
    return [
      skipped > 0 && h("div", "diff-gap", count(skipped, "unchanged line")),
      h(
        "div",
        row.changed ? "diff-row changed" : "diff-row",
        side("del", row.old, row.changed, after),
        side("ins", row.new, row.changed, before),
      ),
      row.breaks?.map((message) => h("div", "diff-break", icon("alert"), capital(message))),
    ];
  });
  return h("div", "card", head, h("div", "diff", lines));
}

/** Marks the stretch in which a line differs from its counterpart. @param {"del" | "ins"} tag @param {Line | null} line @param {boolean} changed */
function side(tag, line, changed, other = "") {
  if (!line) return h("div", "diff-side absent");
  const [number, text] = line;
  let [start, end] = [0, 0];
  const shorter = Math.min(text.length, other.length);
  while (start < shorter && text[start] === other[start]) start++;
  while (end < shorter - start && text.at(-1 - end) === other.at(-1 - end)) end++;
  // Whole words are easier to read than the letters that happen to differ.
  while (start && /\w/.test(text[start - 1])) start--;
  while (end && /\w/.test(text[text.length - end])) end--;
  const isAlike = start + end > text.length - text.trimStart().length + 3;
  const stretch = [
    text.slice(0, start),
    h("mark", "", text.slice(start, text.length - end)),
    text.slice(text.length - end),
  ];
  return h(
    "div",
    tag === "del" ? "diff-side del bad" : "diff-side ins good",
    h("span", "diff-number", number),
    changed ? h(tag, "", isAlike ? stretch : text) : h("span", "", text),
  );
}
