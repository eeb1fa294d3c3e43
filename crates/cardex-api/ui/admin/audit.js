// Who changed what, who called what, and who was refused.

import { get } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { go, withQuery } from "../lib/site.js";
import { input } from "../parts/forms.js";
import { badge, empty, linkButton, page, table, time } from "../parts/widgets.js";

const FILTERS = { caller: "Caller", entry: "Group or entry", action: "Action, such as version" };

/** @param {Visit} visit */
export default async function audit({ query, signal }) {
  const filters = Object.fromEntries(Object.keys(FILTERS).map((name) => [name, query.get(name)]));
  /** @type {{events: AuditEvent[], next: string | null}} */
  const { events, next } = await get("api/v1/audit", { ...filters, cursor: query.get("cursor"), limit: 30 }, signal);
  const address = (/** @type {Parameters_} */ changed) => withQuery("admin/audit", { ...filters, ...changed });
  const boxes = Object.entries(FILTERS).map(([name, label]) => input({ name, value: filters[name], placeholder: label, "aria-label": label }));
  const onsubmit = (/** @type {Event} */ event) => {
    event.preventDefault();
    go(address(Object.fromEntries(boxes.map((box) => [box.name, box.value.trim()]))));
  };
  const row = (/** @type {AuditEvent} */ event) => [
    time(event.time),
    event.caller ? h("a", { class: "link", href: address({ caller: event.caller }) }, event.caller) : h("span", "muted", "Not signed in"),
    badge(event.action, /refused|denied/.test(event.action) ? "bad" : "plain"),
    h("span", "mono", event.subject),
    h("span", "muted", event.detail),
  ];
  return page(
    "Audit",
    "Who changed what, and who was refused. The newest come first.",
    null,
    h("form", { class: "toolbar", onsubmit }, boxes, h("button", "button", "Filter")),
    events.length ? table(["When", "Caller", "Action", "Subject", "Detail"], events.map(row)) : h("div", "card", empty("list", "Nothing is recorded", "No event passes these filters.")),
    h("div", "pager", query.has("cursor") && linkButton("Newest", address({})), next && linkButton("Older", address({ cursor: next }))),
  );
}
