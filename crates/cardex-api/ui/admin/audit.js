// Who changed what, who called what, and who was refused.

import { get } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { go, withQuery } from "../lib/site.js";
import { duration, spelled } from "../lib/words.js";
import { input } from "../parts/forms.js";
import { badge, empty, entryLink, linkButton, page, status, switcher, table, time } from "../parts/widgets.js";

const PAGE_LENGTH = 25;
/** @type {Record<string, Tone>} */
const TONES = { ok: "good", refused: "warn", error: "bad", failed: "bad" };

/** To the second, in the reader's own time zone. @param {Date} date */
const exactly = (date) => `${date.toDateString().slice(4, 10)}, ${date.toTimeString().slice(0, 8)}`;

/** By the name of the route, which is also that of the log. */
const LOGS = {
  audit: {
    filters: { caller: "Caller", entry: "Group or entry", action: "Action, such as version" },
    columns: ["When", "Caller", "Action", "Subject", "Detail"],
    row: (/** @type {AuditEvent} */ { action, subject, detail }) => [
      badge(action, action === "refused" ? "bad" : "plain"),
      h("span", "mono", subject),
      detail && h("span", "muted", detail),
    ],
  },
  calls: {
    filters: { caller: "Caller", entry: "Group or entry", outcome: "Outcome, such as refused" },
    columns: ["When", "Caller", "Called", "Outcome", "Took"],
    row: (/** @type {RecordedCall} */ call) => [
      [entryLink(call.entry), h("p", "muted", [call.operation, call.skill, call.tool].filter(Boolean).join(" · "))],
      [
        status(call.outcome === "ok" ? "Answered" : spelled(call.outcome), TONES[call.outcome] ?? "plain"),
        h("p", "muted", [call.rule, call.reason, ...call.notes].filter(Boolean).join(" · ")),
      ],
      duration(call.durationMs),
    ],
  },
};

/** @param {Visit} visit */
export default async function audit({ query, signal }) {
  const log = query.has("calls") ? "calls" : "audit";
  const { filters: labels, columns, row } = LOGS[log];
  const filters = Object.fromEntries(Object.keys(labels).map((name) => [name, query.get(name)]));
  const reply = await get(`api/v1/${log}`, { ...filters, cursor: query.get("cursor"), limit: PAGE_LENGTH }, signal);
  const address = (/** @type {Parameters_} */ changed) =>
    withQuery("admin/audit", { calls: log === "calls", ...filters, ...changed });
  const boxes = Object.entries(labels).map(([name, label]) =>
    input({ name, value: filters[name], placeholder: label, "aria-label": label }),
  );
  const onsubmit = (/** @type {Event} */ event) => {
    event.preventDefault();
    go(address(Object.fromEntries(boxes.map((box) => [box.name, box.value.trim()]))));
  };
  const rows = (reply.events ?? reply.calls).map((/** @type {AuditEvent & RecordedCall} */ record) => [
    time(record.time, exactly),
    record.caller
      ? h("a", { class: "link", href: address({ caller: record.caller }) }, record.caller)
      : h("span", "muted", "Not signed in"),
    ...row(record),
  ]);
  return page(
    "Audit",
    "Who changed or called what, and who was refused. The newest come first.",
    switcher(
      "Show",
      ["Changes", "Calls"],
      (name) => go(withQuery("admin/audit", { calls: name === "Calls" })),
      log === "calls" ? "Calls" : "Changes",
    ),
    h("form", { class: "toolbar", onsubmit }, boxes, h("button", "button", "Filter")),
    rows.length
      ? table(columns, rows)
      : h("div", "card", empty("list", "Nothing is recorded", "No record passes these filters.")),
    h(
      "div",
      "pager",
      query.has("cursor") && linkButton("Newest", address({})),
      reply.next && linkButton("Older", address({ cursor: reply.next })),
    ),
  );
}
