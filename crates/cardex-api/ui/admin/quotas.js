// Limits on how often, and how many at once.

import { h } from "../lib/dom.js";
import { count, number } from "../lib/words.js";
import { field, input, select } from "../parts/forms.js";
import { controlsPage } from "./controls.js";

/** @type {Record<string, string>} */
const SHARES = {
  caller: "Each caller",
  target: "Each target",
  pair: "Each caller at each target",
  all: "All calls together",
};

/** @type {import("./controls.js").Kind} */
const QUOTAS = {
  plural: "quotas",
  noun: "quota",
  title: "Quotas",
  lead: "A call over a quota is refused, and told when to try again.",
  symbol: "gauge",
  none: "Calls through the gateway are not limited.",
  condition: "Without one, every call counts.",
  columns: {
    Limit: ({ calls, seconds, concurrent }) => [
      calls != null && h("div", "", `${count(calls, "call")} in ${number(seconds)} s`),
      concurrent != null && h("div", "", `${number(concurrent)} at once`),
    ],
    For: ({ per }) => SHARES[per],
  },
  editor(terms) {
    const amount = (/** @type {number | undefined} */ value) =>
      input({ type: "number", min: 0, value, placeholder: "No limit" });
    const [calls, seconds, concurrent] = [terms.calls, terms.seconds ?? 60, terms.concurrent].map(amount);
    const per = select(Object.entries(SHARES), terms.per);
    const given = (/** @type {HTMLInputElement} */ box) => (box.value ? box.valueAsNumber : undefined);
    return {
      fields: h(
        "div",
        "pair",
        field("Calls", calls),
        field("In seconds", seconds),
        field("At once", concurrent),
        field("For", per),
      ),
      read: () => ({ calls: given(calls), seconds: given(seconds), concurrent: given(concurrent), per: per.value }),
    };
  },
};

/** @param {Visit} visit */
export default function quotas({ signal }) {
  return controlsPage(QUOTAS, signal);
}
