// The list and the editor that policies, quotas, inspection rules and credentials share.

import { get, send } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { go, path } from "../lib/site.js";
import { ask, confirm, field, input, items, textarea } from "../parts/forms.js";
import { icon } from "../parts/icons.js";
import { button, empty, page, table, tags } from "../parts/widgets.js";

/**
 * @typedef {object} Kind
 * @property {string} plural Its path in the API.
 * @property {string} noun
 * @property {string} title
 * @property {string} lead
 * @property {string} symbol
 * @property {string} none What it means that there is none.
 * @property {string} condition What the condition decides.
 * @property {Record<string, (terms: Terms) => Child>} columns
 * @property {(terms: Terms) => {fields: Child, read: () => Terms}} editor
 * @property {(draft: () => [string, Terms]) => Child} [trial] Shown below the fields.
 */

/** @param {Kind} kind @param {AbortSignal} signal @param {Child[]} below */
export async function controlsPage(kind, signal, ...below) {
  /** @type {Record<string, Terms>} */
  const all = await get(`api/v1/${kind.plural}`, {}, signal);
  const row = (/** @type {[string, Terms]} */ [id, terms]) => {
    const run = () => send("DELETE", path`api/v1/${kind.plural}/${id}`).then(() => go());
    return [
      [h("strong", "", id), terms.description && h("p", "muted", terms.description)],
      ...Object.values(kind.columns).map((cell) => cell(terms)),
      [tags(terms.targets ?? []) || "Every entry", terms.when && h("p", "mono muted condition", terms.when)],
      [
        button("Edit", () => edit(kind, all, id), "small"),
        button(
          "Remove",
          () => confirm(`Remove ${id}?`, "It stops applying to calls at once.", "Remove", run),
          "small risky",
        ),
      ],
    ];
  };
  const rows = Object.entries(all).map(row);
  const list = rows.length
    ? table(["Id", ...Object.keys(kind.columns), "Applies to", ""], rows)
    : h("div", "card", empty(kind.symbol, `There is no ${kind.noun}`, kind.none));
  return page(
    kind.title,
    kind.lead,
    button([icon("plus"), `New ${kind.noun}`], () => edit(kind, all), "primary"),
    h("div", "sections", list, below),
  );
}

/** @param {Kind} kind @param {Record<string, Terms>} all @param {string} [existing] */
function edit(kind, all, existing) {
  const terms = existing ? all[existing] : {};
  const id = input({ required: true, value: existing, disabled: Boolean(existing) });
  const description = input({ value: terms.description });
  const targets = input({ value: terms.targets?.join(", "), placeholder: "Every entry" });
  const when = textarea(
    { rows: 2, class: "mono", spellcheck: "false", placeholder: '"finance" in caller.teams' },
    terms.when ?? "",
  );
  const own = kind.editor(terms);
  /** @returns {[string, Terms]} */
  const draft = () => [
    id.value.trim(),
    {
      ...terms,
      description: description.value,
      targets: items(targets.value),
      when: when.value.trim() || undefined,
      ...own.read(),
    },
  ];
  async function run() {
    const [name, body] = draft();
    if (!existing && Object.hasOwn(all, name)) throw new Error(`there is already one with the id ${name}`);
    await send("PUT", path`api/v1/${kind.plural}/${name}`, body);
    go();
  }
  ask(
    existing ? `Edit ${existing}` : `New ${kind.noun}`,
    { submit: "Save", run },
    h("div", "pair", field("Id", id), field("Description", description)),
    own.fields,
    field("Targets", targets, "GROUP/ID, where either may be *, separated by commas."),
    field("Condition", when, `In CEL, over caller, target, labels, operation, skill and tool. ${kind.condition}`),
    kind.trial?.(draft),
  );
}
