// Snippets that are ready to paste.

import { fill, h } from "../lib/dom.js";
import { codeBlock } from "../parts/code.js";
import { section, switcher } from "../parts/widgets.js";
import { contentFrame, loadEntry } from "./frame.js";
import { snippetsFor } from "./snippets.js";

/** @param {Visit} visit */
export default async function use(visit) {
  const entry = await loadEntry(visit);
  return contentFrame(entry, "use", (version) => h("div", "sections", snippetsFor(entry, version).map(group)));
}

/** @param {import("./snippets.js").Snippets} snippets */
function group({ title, lead, code }) {
  const names = Object.keys(code);
  const shown = h("div", "", codeBlock(code[names[0]]));
  const choices = names.length > 1 && switcher(title, names, (name) => fill(shown, codeBlock(code[name])));
  return section(title, choices, h("div", "stack", h("p", "muted", lead), shown));
}
