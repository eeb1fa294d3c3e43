// The places that the catalog follows, and how each last went.

import { get, send } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { go, offsetIn, path, session, withQuery } from "../lib/site.js";
import { number, sentence, spelled } from "../lib/words.js";
import { ask, confirm, field, input, select } from "../parts/forms.js";
import { icon } from "../parts/icons.js";
import { stateMark } from "../parts/marks.js";
import {
  button,
  empty,
  entryLink,
  facts,
  notice,
  page,
  pager,
  section,
  table,
  time,
  toast,
  webLink,
} from "../parts/widgets.js";

const PAGE_LENGTH = 25;
const LISTED = 100;
/** @type {Record<string, string>} */
const KINDS = {
  url: "URL",
  manifest: "Catalog manifest",
  "mcp-registry": "MCP Registry",
  apicurio: "Apicurio or Cardex",
  folder: "Folder",
  kubernetes: "Kubernetes",
};

const sourceApi = (/** @type {string} */ id) => path`api/v1/sources/${id}`;
const sourcePage = (/** @type {string} */ source) => withQuery("admin/sources", { source });

/** @param {Visit} visit */
export default async function sources({ query, signal }) {
  const [id, offset] = [query.get("source"), offsetIn(query)];
  if (id) return oneSource(await get(sourceApi(id), { limit: LISTED }, signal));
  /** @type {{count: number, sources: Source[]}} */
  const { count, sources } = await get("api/v1/sources", { offset, limit: PAGE_LENGTH }, signal);
  const rows = sources.map(({ id, terms, state, checkedOn, entryCount }) => [
    [h("a", { class: "link clip block", href: sourcePage(id) }, id), h("p", "mono muted clip", terms.location)],
    KINDS[terms.kind],
    terms.group,
    stateMark(state),
    number(entryCount),
    checkedOn && time(checkedOn),
  ]);
  const none = empty(
    "sync",
    "Nothing is followed",
    "A source keeps entries in step with a URL, a folder, a cluster or another registry.",
  );
  return page(
    "Sources",
    "A change at a source becomes a version, under the rules of its group.",
    button([icon("plus"), "New source"], () => edit(), "primary"),
    rows.length ? table(["Source", "Kind", "Group", "State", "Entries", "Checked"], rows) : h("div", "card", none),
    pager(count, offset, PAGE_LENGTH, (offset) => withQuery("admin/sources", { offset })),
  );
}

/** @param {Source} source */
function oneSource(source) {
  const { id, terms, held, entries } = source;
  const refresh = () => send("POST", `${sourceApi(id)}/refresh?limit=0`).then(() => go(), toast);
  const remove = () =>
    confirm(`Stop following ${id}?`, "Its entries stay as they are.", "Stop following", () =>
      send("DELETE", sourceApi(id)).then(() => go("admin/sources")),
    );
  const listed = entries.map(({ entry, standing }) => [entryLink(entry), spelled(standing)]);
  const body = h(
    "div",
    "sections",
    held.length > 0 &&
      section(
        "Held back",
        null,
        table(
          ["Item", "Why"],
          held.map(({ key, cause }) => [h("span", "mono", key), sentence(cause)]),
        ),
      ),
    section(
      ["Entries", h("span", "amount", number(source.entryCount))],
      source.entryCount > LISTED && h("span", "muted", `The first ${LISTED} are listed`),
      listed.length ? table(["Entry", "Standing"], listed) : notice("plain", "It has made none yet."),
    ),
  );
  const about = facts([
    ["State", stateMark(source.state)],
    [KINDS[terms.kind], webLink(terms.location)],
    ["Group", terms.group],
    ["Publishes as", source.owner],
    ["Last tried", source.checkedOn && time(source.checkedOn)],
    ["Last read", source.syncedOn && time(source.syncedOn)],
  ]);
  return page(
    id,
    h("a", { class: "link", href: "admin/sources" }, "All sources"),
    [
      button("Remove", remove, "risky"),
      button("Edit", () => edit(source)),
      button([icon("sync"), "Sync now"], refresh, "primary"),
    ],
    source.error && notice("bad", sentence(source.error)),
    h("div", "columns", body, h("aside", { "aria-label": "Facts" }, about)),
  );
}

/** @param {Source} [source] */
function edit(source) {
  const terms = source?.terms;
  const id = input({ required: true, value: source?.id, disabled: Boolean(source), placeholder: "partner-catalog" });
  const kind = select(Object.entries(KINDS), terms?.kind);
  const location = input({ required: true, value: terms?.location });
  const group = input({ value: terms?.group, placeholder: "default" });
  const interval = input({ type: "number", min: 1, value: terms?.intervalSeconds, placeholder: "By its kind" });
  const [narrowing, secret] = [
    input({ value: terms?.select }),
    input({ value: terms?.secret, placeholder: "env:NAME" }),
  ];
  async function run() {
    const name = id.value.trim();
    await send("PUT", `${sourceApi(name)}?limit=0`, {
      ...terms,
      kind: kind.value,
      location: location.value.trim(),
      group: group.value.trim() || "default",
      intervalSeconds: interval.valueAsNumber || undefined,
      select: narrowing.value || undefined,
      secret: secret.value || undefined,
    });
    go(sourcePage(name));
  }
  ask(
    source ? `Edit ${source.id}` : "New source",
    { submit: "Save and sync", run },
    h("div", "pair", field("Id", id), field("Kind", kind)),
    field("Location", location, "A URL, the absolute path of a folder on the server, or a namespace."),
    h("div", "pair", field("Group", group), field("Seconds between reads", interval)),
    field(
      "Only",
      narrowing,
      "A label selector in Kubernetes, part of a name in an MCP Registry, or a group in Apicurio.",
    ),
    session.may.administer && field("Secret", secret, "Where the server finds a bearer token: env:NAME or file:PATH."),
  );
}
