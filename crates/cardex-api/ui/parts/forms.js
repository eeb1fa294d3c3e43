// Fields, forms and dialogs. A form that fails says why, and keeps what was typed.

import { fill, h, uniqueId } from "../lib/dom.js";
import { icon } from "./icons.js";
import { button, failed, iconButton } from "./widgets.js";

/** @param {Child} label @param {HTMLElement} control @param {Child} [hint] */
export function field(label, control, hint) {
  control.id ||= uniqueId();
  if (hint) control.setAttribute("aria-describedby", `${control.id}-hint`);
  const help = hint && h("p", { id: `${control.id}-hint`, class: "hint" }, hint);
  return h("div", "field", h("label", { for: control.id }, label), control, help);
}

/** @param {Record<string, unknown>} attributes */
export const input = (attributes = {}) => h("input", { autocomplete: "off", spellcheck: "false", ...attributes });

/** @param {Record<string, unknown>} attributes */
export const textarea = (attributes = {}, value = "") => h("textarea", { rows: 3, ...attributes }, value);

/** @param {(string | string[])[]} options Values, or values with their labels. @param {string | null} [chosen] @param {Record<string, unknown>} attributes */
export function select(options, chosen, attributes = {}) {
  const pairs = options.map((option) => (Array.isArray(option) ? option : [option, option]));
  return h(
    "select",
    attributes,
    pairs.map(([value, label]) => h("option", { value, selected: value === chosen }, label)),
  );
}

/** @param {Child} label @param {HTMLInputElement} box */
export const checkbox = (label, box) => h("label", "checkbox", Object.assign(box, { type: "checkbox" }), label);

/** The items of a text that separates them by commas. @param {string} text */
export const items = (text) =>
  text
    .split(",")
    .map((item) => item.trim())
    .filter(Boolean);

/**
 * @param {{submit: Child, run: () => Promise<unknown>, beside?: Child, kind?: string}} options
 * @param {Child[]} content
 */
export function form({ submit, run, beside, kind = "primary" }, ...content) {
  const [outcome, trigger] = [h("div", "outcome"), h("button", `button ${kind}`, submit)];
  async function onsubmit(/** @type {SubmitEvent} */ event) {
    event.preventDefault();
    if (trigger.ariaDisabled === "true") return;
    // A button that is disabled outright would lose the focus.
    trigger.ariaDisabled = "true";
    fill(outcome);
    await run().catch((error) => {
      fill(outcome, failed(error));
      outcome.scrollIntoView({ block: "nearest" });
    });
    trigger.ariaDisabled = null;
  }
  return h("form", { onsubmit }, h("div", "fields", content, outcome), h("div", "form-foot", beside, trigger));
}

/** Opens a dialog, which is gone once it closes. @param {Record<string, unknown>} attributes @param {Child[]} content */
export function modal(attributes, ...content) {
  const dialog = h("dialog", { closedby: "any", onclose: () => dialog.remove(), ...attributes }, content);
  addEventListener("popstate", () => dialog.close(), { once: true });
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

/** A form in a dialog, which closes when it succeeds. @param {string} title @param {Parameters<typeof form>[0]} options @param {Child[]} content */
export function ask(title, options, ...content) {
  const run = () => options.run().then(() => dialog.close());
  const beside = button("Cancel", () => dialog.close());
  const attributes = { "aria-label": title, closedby: "closerequest" };
  const dialog = modal(attributes, h("h2", "", title), form({ ...options, run, beside }, content));
}

/** Asks before doing what cannot be undone. @param {string} title @param {Child} consequence @param {string} submit @param {() => Promise<unknown>} run */
export const confirm = (title, consequence, submit, run) =>
  ask(title, { submit, run, kind: "danger" }, h("p", "muted", consequence));

/**
 * Rows that can be added and removed.
 * @param {string} noun
 * @param {string[][]} rows
 * @param {(row: string[]) => (HTMLInputElement | HTMLSelectElement)[]} controlsOf
 */
export function rowsEditor(noun, rows, controlsOf) {
  const list = h("div", "rows-editor");
  /** @type {Set<ReturnType<typeof controlsOf>>} */
  const shown = new Set();
  const adder = button([icon("plus"), `Add ${noun}`], () => add([])[0].focus(), "small");
  function add(/** @type {string[]} */ row) {
    const controls = controlsOf(row);
    const remove = () => {
      shown.delete(controls);
      line.remove();
      adder.focus();
    };
    const line = h("div", "", controls, iconButton("close", `Remove this ${noun}`, remove));
    shown.add(controls);
    list.append(line);
    return controls;
  }
  rows.forEach((row) => add(row));
  const values = () => [...shown].map((controls) => controls.map((control) => control.value));
  return { element: h("div", "field", list, h("div", "", adder)), values };
}
