// Who may call what, and a place to try a call without making it.

import { send } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { ROLES, sentence, spelled } from "../lib/words.js";
import { valueBlock } from "../parts/code.js";
import { checkbox, field, form, input, items, select } from "../parts/forms.js";
import { badge, button, disclosure, facts, failed, notice, section, table, tags } from "../parts/widgets.js";
import { controlsPage } from "./controls.js";

const effectBadge = (/** @type {Terms} */ { effect, dryRun }) => [
  badge(spelled(effect), effect === "deny" ? "bad" : "good"),
  " ",
  dryRun && badge("Dry run"),
];

/** @type {import("./controls.js").Kind} */
const POLICIES = {
  plural: "policies",
  noun: "policy",
  title: "Policies",
  lead: "They decide each call through the gateway. Deny wins, and so does a condition that fails.",
  symbol: "shield",
  none: "Whoever is signed in can call every agent that they can see.",
  condition: "Without one, every call matches.",
  columns: { Effect: effectBadge },
  editor(terms) {
    const [effect, dryRun] = [
      select(
        [
          ["deny", "Deny"],
          ["allow", "Allow"],
        ],
        terms.effect,
      ),
      input({ checked: Boolean(terms.dryRun) }),
    ];
    const fields = [
      field("Effect", effect),
      checkbox("Dry run: decide nothing, and audit what it would have done", dryRun),
    ];
    return { fields, read: () => ({ effect: effect.value, dryRun: dryRun.checked }) };
  },
  trial(draft) {
    const { fields, explain, answer } = question();
    const attempt = () => {
      const [id, terms] = draft();
      explain({ [id || "draft"]: terms }).catch((error) => fill(answer, failed(error)));
    };
    return disclosure("Try it before saving", () =>
      h("div", "stack", fields, h("div", "", button("Try this policy", attempt)), answer),
    );
  },
};

/** @param {Visit} visit */
export default function policies({ signal }) {
  const { fields, explain, answer } = question();
  const trial = h(
    "div",
    "card",
    form({ submit: "Explain", run: () => explain({}), beside: h("span", "muted grow", "Nothing is sent.") }, fields),
  );
  return controlsPage(POLICIES, signal, section("Try a call", null, h("div", "halves", trial, answer)));
}

function question() {
  const [target, caller] = [input({ placeholder: "GROUP/ID" }), input({ placeholder: "You" })];
  const role = select([["", "Their own"], ...ROLES]);
  const [teams, skill, tool] = [input(), input(), input()];
  const answer = h(
    "div",
    { class: "stack", "aria-live": "polite" },
    notice("plain", "Describe a call to see which policy would decide it."),
  );
  /** @param {Record<string, Terms>} policies Those that are not saved yet. */
  async function explain(policies) {
    fill(answer);
    if (!target.value.trim()) throw new Error("name the agent or the MCP server to call");
    const who = { caller: caller.value.trim() || undefined, role: role.value || undefined, teams: items(teams.value) };
    fill(
      answer,
      explained(
        await send("POST", "api/v1/explain", {
          target: target.value.trim(),
          ...who,
          skill: skill.value,
          tool: tool.value,
          policies,
        }),
      ),
    );
  }
  const fields = h(
    "div",
    "pair",
    field("Entry to call", target),
    field("Caller", caller),
    field("Role", role),
    field("Teams", teams),
    field("Skill", skill),
    field("Tool", tool),
  );
  return { fields, explain, answer };
}

/** @param {Explanation} explanation */
function explained({ allowed, reason, policies, quotas, inspections, credentials, variables }) {
  const rows = policies.map((policy) => [
    policy.id,
    effectBadge(policy),
    [spelled(policy.outcome), policy.error && h("p", "muted", policy.error)],
  ]);
  return [
    notice(allowed ? "good" : "bad", h("strong", "", allowed ? "Allowed. " : "Denied. "), sentence(reason)),
    rows.length > 0 && table(["Policy", "Effect", "Condition"], rows),
    quotas.length + inspections.length + credentials.length > 0 &&
      facts([
        ["Counts against", tags(quotas)],
        ["Inspected by", tags(inspections)],
        ["Credentials", tags(credentials)],
      ]),
    disclosure("What conditions are told", () => valueBlock(variables)),
  ];
}
