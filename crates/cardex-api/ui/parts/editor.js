// A text area with numbered lines, on which problems are marked.

import { fill, h } from "../lib/dom.js";
import { coloured } from "./code.js";

/** Longer texts are edited without colours or marks, which would make typing slow. */
const DRESSED_LINES = 3000;

/** @param {string} label @param {string} placeholder @param {() => void} onchange */
export function editor(label, placeholder, onchange) {
  const attributes = {
    "aria-label": label,
    placeholder,
    spellcheck: "false",
    autocapitalize: "off",
    "data-focus": true,
  };
  const area = h("textarea", { ...attributes, oninput: () => (draw(), onchange()) });
  // The text area's own letters are transparent, and lie exactly over these.
  const lines = h("div", { class: "editor-lines", "aria-hidden": true });
  const element = h("div", "editor", h("div", "", lines, area));

  function draw() {
    const texts = area.value.split("\n");
    const isLong = texts.length > DRESSED_LINES;
    element.classList.toggle("long", isLong);
    fill(lines, !isLong && texts.map((text) => h("div", "", coloured(text))));
  }

  draw();
  return {
    element,
    text: () => area.value,
    /** @param {string} text */
    set(text) {
      area.value = text;
      draw();
    },
    /** @param {Problem[]} problems @param {Tone} tone */
    mark(problems, tone) {
      const marked = new Set(problems.map((problem) => problem.position?.line));
      [...lines.children].forEach((line, at) => (line.className = marked.has(at + 1) ? tone : ""));
    },
    /** @param {NonNullable<Problem["position"]>} position */
    jumpTo({ line, column }) {
      const before = area.value.split("\n").slice(0, line - 1);
      const place = before.reduce((sum, text) => sum + text.length + 1, column - 1);
      area.setSelectionRange(place, place);
      area.focus({ preventScroll: true });
      lines.children[line - 1]?.scrollIntoView({ block: "center" });
    },
  };
}
