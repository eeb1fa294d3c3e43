// An entry's history, and the difference between any two of its versions.

import { artifactApi, get } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { entryPage, go, offsetIn } from "../lib/site.js";
import { difference } from "../parts/difference.js";
import { select } from "../parts/forms.js";
import { icon } from "../parts/icons.js";
import { badge, failed, linkButton, pager, section, table, time } from "../parts/widgets.js";
import { frame, loadEntry, named, stateBadge } from "./frame.js";

const PAGE_LENGTH = 10;

/** @typedef {{version: string, state: string, owner: string, createdOn: string}} Listed */

/** @param {Visit} visit */
export default async function versions(visit) {
  const { query, signal } = visit;
  const offset = offsetIn(query);
  // One more than is shown, for the last row to be compared with.
  const paging = { order: "desc", offset, limit: PAGE_LENGTH + 1 };
  /** @type {[Entry, {count: number, versions: Listed[]}]} */
  const [entry, { count, versions }] = await Promise.all([
    loadEntry(visit),
    get(`${artifactApi(named(visit))}/versions`, paging, signal),
  ]);
  const served = versions.filter(({ state }) => state !== "DISABLED").map(({ version }) => version);
  const [from, to] = [query.get("from") ?? served[1], query.get("to") ?? served[0]];
  const address = (/** @type {Parameters_} */ changed) =>
    entryPage(entry, "versions", { from, to, offset: offset || null, ...changed });

  const row = (/** @type {Listed} */ { version, state, owner, createdOn }) => {
    const before = served.includes(version) && served[served.indexOf(version) + 1];
    return [
      [
        h("a", { class: "link mono", href: entryPage(entry, "", { version }) }, version),
        " ",
        version === entry.latest && badge("Latest", "info"),
      ],
      stateBadge(state),
      [time(createdOn), owner && ` by ${owner}`],
      before && linkButton("What changed", address({ from: before, to: version }), "small"),
    ];
  };
  const picker = (/** @type {string} */ side, /** @type {string} */ label, /** @type {string} */ chosen) => {
    const onchange = () => go(address({ [side]: control.value }));
    const control = select([...new Set([...served, from, to])], chosen, { "aria-label": label, onchange });
    return control;
  };
  const pickers = () =>
    h("div", "actions", picker("from", "Older version", from), icon("arrow"), picker("to", "Newer version", to));
  const history = h(
    "div",
    "stack",
    table(["Version", "State", "Published", ""], versions.slice(0, PAGE_LENGTH).map(row)),
    pager(count, offset, PAGE_LENGTH, (offset) => address({ offset })),
  );
  const compared =
    from && to && section("Difference", pickers(), await difference(entry, from, to, signal).catch(failed));
  const parts = [section("History", null, history), compared];
  return frame(entry, "versions", h("div", "sections", query.has("from") ? parts.reverse() : parts));
}
