// Edits the rules of an entry, a group or the registry.

import { send } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { spelled } from "../lib/words.js";
import { field, form, select } from "./forms.js";
import { toast } from "./widgets.js";

/** What each rule does, and its levels. @type {Record<string, [string, string[]]>} */
const RULES = {
  validity: ["Refuses a document with faults.", ["NONE", "SYNTAX_ONLY", "FULL"]],
  compatibility: [
    "Refuses a version that breaks users of others.",
    ["NONE", "BACKWARD", "BACKWARD_TRANSITIVE", "FORWARD", "FORWARD_TRANSITIVE", "FULL", "FULL_TRANSITIVE"],
  ],
  integrity: [
    "Checks what a version refers to.",
    ["NONE", "REFS_EXIST", "ALL_REFS_MAPPED", "NO_DUPLICATES", "NO_CIRCULAR_REFERENCES", "FULL"],
  ],
  scanning: ["Looks for secrets and injected instructions in skills.", ["NONE", "WARN", "BLOCK"]],
};

/** @param {string} address Of the rules in Apicurio's API. @param {Record<string, string>} set @param {Record<string, string>} inForce */
export function rulesForm(address, set, inForce = {}) {
  const saved = { ...set };
  const rules = Object.entries(RULES).map(([rule, [help, levels]]) => {
    const inherited = !set[rule] && inForce[rule] ? `Inherited (${spelled(inForce[rule]).toLowerCase()})` : "Not set";
    const known = [...new Set([...levels, set[rule]])].filter(Boolean).map((level) => [level, spelled(level)]);
    return { rule, help, choice: select([["", inherited], ...known], set[rule]) };
  });
  async function run() {
    for (const { rule, choice } of rules.filter(({ rule, choice }) => choice.value !== (saved[rule] ?? ""))) {
      const body = { ruleType: rule.toUpperCase(), config: choice.value };
      if (!saved[rule]) await send("POST", address, body);
      else await send(choice.value ? "PUT" : "DELETE", `${address}/${body.ruleType}`, choice.value ? body : undefined);
      saved[rule] = choice.value;
    }
    toast("The rules are saved.");
  }
  const fields = rules.map(({ rule, help, choice }) => field(spelled(rule), choice, help));
  return h("div", "card", form({ submit: "Save rules", run }, h("div", "pair", fields)));
}
