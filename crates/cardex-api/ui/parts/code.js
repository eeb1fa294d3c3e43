// Shows code and documents, with a little colour.

import { fill, h } from "../lib/dom.js";
import { icon } from "./icons.js";
import { iconButton, toast } from "./widgets.js";

const COLOURED_CHARACTERS = 100_000;
const STRING = String.raw`"(?:[^"\\\n]|\\.)*"`;
/** Near enough for JSON, YAML, shell, Python and JavaScript alike. */
const TOKENS = new RegExp(
  [
    String.raw`(?<key>${STRING}(?=:)|(?<=^ {0,40}(?:- )?)[\w$.-]+(?=:(?:\s|$)))`,
    String.raw`(?<string>${STRING}|(?<!\w)'[^'\n]*')`,
    String.raw`(?<comment>(?<=^|\s)(?:#|//) .*)`,
    String.raw`(?<value>(?<=: )(?:true|false|null|-?\d[\d.]*)(?=,?$))`,
    String.raw`(?<word>(?<=^ {0,40})(?:import|from|async|await|const|for|def|curl|cardex|npx)\b)`,
  ].join("|"),
  "gm",
);

/** @param {string} text @returns {Child} */
export function coloured(text) {
  if (text.length > COLOURED_CHARACTERS) return text;
  let end = 0;
  const pieces = [...text.matchAll(TOKENS)].map((match) => {
    const [kind] = Object.entries(match.groups ?? {}).find(([, found]) => found) ?? [];
    const before = text.slice(end, match.index);
    end = match.index + match[0].length;
    return [before, h("span", `token-${kind}`, match[0])];
  });
  return [pieces, text.slice(end)];
}

/** @param {string} text */
export function copyButton(text, label = "Copy") {
  const trigger = iconButton("copy", label, async () => {
    // Browsers have a clipboard only for pages that came over HTTPS or from this machine.
    if (!navigator.clipboard) return toast(new Error("copying needs HTTPS; select the text instead"));
    await navigator.clipboard.writeText(text).then(() => fill(trigger, icon("check")), toast);
    setTimeout(() => fill(trigger, icon("copy")), 1500);
  });
  return trigger;
}

/** @param {string} text */
export function codeBlock(text, { plain = false } = {}) {
  const body = h("pre", { tabindex: 0, class: plain ? "wrapped" : null }, plain ? text : coloured(text));
  return h("div", "code", body, copyButton(text));
}

/** Text as it is, and anything else as JSON. @param {unknown} value */
export function valueBlock(value) {
  return typeof value === "string"
    ? codeBlock(value, { plain: true })
    : codeBlock(JSON.stringify(value ?? null, null, 2));
}

/** A whole file, with the numbers of its lines. @param {string} text */
export function listing(text, { plain = false } = {}) {
  const body = text.replace(/\n$/, "");
  const numbers = body.split("\n").map((_, at) => at + 1);
  const gutter = h("pre", { class: "gutter", "aria-hidden": true }, numbers.join("\n"));
  return h("div", "listing", gutter, h("pre", { tabindex: 0 }, plain ? body : coloured(body)));
}
