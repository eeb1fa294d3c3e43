// What the gateway looks for in messages, and what it does on finding it.

import { h } from "../lib/dom.js";
import { spelled } from "../lib/words.js";
import { field, input, items, select } from "../parts/forms.js";
import { badge, tags } from "../parts/widgets.js";
import { controlsPage } from "./controls.js";

/** @type {Record<string, string>} */
const DIRECTIONS = { both: "Requests and replies", requests: "Requests", replies: "Replies" };

/** @type {import("./controls.js").Kind} */
const INSPECTIONS = {
  plural: "inspections",
  noun: "inspection rule",
  title: "Inspection",
  lead: "Secrets, personal data and injected instructions in what passes the gateway are logged, redacted or blocked.",
  symbol: "filter",
  none: "Messages pass the gateway unread.",
  condition: "Without one, every call is inspected.",
  columns: {
    Action: ({ action }) => badge(spelled(action), action === "block" ? "bad" : action === "redact" ? "warn" : "plain"),
    Finds: ({ detect = [], inspector }) => tags([...detect, ...(inspector ? [inspector.url] : [])]),
    In: ({ direction }) => DIRECTIONS[direction],
  },
  editor(terms) {
    const action = select(
      ["log", "redact", "block"].map((name) => [name, spelled(name)]),
      terms.action,
    );
    const direction = select(Object.entries(DIRECTIONS), terms.direction);
    const detect = input({ value: terms.detect?.join(", "), placeholder: "secrets, personal, injection" });
    const url = input({ type: "url", value: terms.inspector?.url, placeholder: "None" });
    return {
      fields: [
        h("div", "pair", field("Action", action), field("In", direction)),
        field("Patterns", detect, "Any of secrets, personal and injection, or one kind of data such as email or iban."),
        field("Outside inspector", url),
      ],
      read: () => ({
        action: action.value,
        direction: direction.value,
        detect: items(detect.value),
        inspector: url.value ? { ...terms.inspector, url: url.value } : undefined,
      }),
    };
  },
};

/** @param {Visit} visit */
export default function inspection({ signal }) {
  return controlsPage(INSPECTIONS, signal);
}
