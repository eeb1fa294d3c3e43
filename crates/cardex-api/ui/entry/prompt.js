// A prompt template, and a form that renders it as one types.

import { latestOnly, send, versionApi } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { list, members, object, text } from "../lib/loose.js";
import { sentence } from "../lib/words.js";
import { codeBlock } from "../parts/code.js";
import { field, input, select, textarea } from "../parts/forms.js";
import { failed, section } from "../parts/widgets.js";

/** @param {Entry} entry @param {Version} version @param {AbortSignal} signal */
export async function prompt(entry, version, signal) {
  const document = object(version.document);
  const defined = new Map(members(document.variables));
  const names = new Set([...defined.keys(), ...(version.keys.variable ?? [])]);
  const variables = [...names].map((name) => variable(name, defined.get(name) ?? {}));
  const [output, start] = [h("div", { "aria-live": "polite" }), latestOnly(signal)];

  async function render() {
    const given = variables.filter(({ control }) => control.value !== "");
    const body = { variables: Object.fromEntries(given.map(({ name, value }) => [name, value()])) };
    const current = start();
    try {
      /** @type {{rendered: string, validationErrors: {variableName: string, message: string}[]}} */
      const { rendered, validationErrors } = await send(
        "POST",
        `${versionApi(entry, version.id)}/render`,
        body,
        current,
      );
      for (const { name, control, fault } of variables) {
        const message = control.value && validationErrors.find((error) => error.variableName === name)?.message;
        control.ariaInvalid = String(Boolean(message));
        fault.textContent = message ? sentence(message) : "";
      }
      fill(output, codeBlock(rendered, { plain: true }));
    } catch (error) {
      if (!current.aborted) fill(output, failed(error));
    }
  }

  await render();
  const pieces = text(document.template).split(/(\{\{[^{}]*\}\})/);
  const template = h(
    "pre",
    "wrapped",
    pieces.map((piece, at) => (at % 2 ? h("span", "token-key", piece) : piece)),
  );
  const fields =
    variables.length > 0 &&
    h(
      "div",
      { class: "card card-body pair", oninput: render },
      variables.map(({ element }) => element),
    );
  return [
    section("Template", null, h("div", "code", template)),
    section("Render", null, h("div", "stack", fields, output)),
  ];
}

/** @param {string} name @param {Record<string, any>} definition */
function variable(name, definition) {
  const type = text(definition.type) || "string";
  const choices = type === "boolean" ? ["true", "false"] : list(definition.enum).map(text);
  const placeholder = text(definition.default);
  const isNumber = type === "integer" || type === "number";
  const typed = () =>
    isNumber ? input({ placeholder, inputmode: "decimal" }) : textarea({ placeholder, rows: 1, class: "growing" });
  const control = choices.length
    ? select([["", placeholder ? `Default (${placeholder})` : "Not set"], ...choices])
    : typed();
  const fault = h("p", "hint fault");
  const hint = [type, definition.required === true && "required", text(definition.description)]
    .filter(Boolean)
    .join(" · ");
  const element = field(name, control, hint);
  element.append(fault);
  // What is no JSON goes as text, and the server says what is wrong with it.
  const value = () => {
    try {
      return type === "string" ? control.value : JSON.parse(control.value);
    } catch {
      return control.value;
    }
  };
  return { name, control, fault, element, value };
}
