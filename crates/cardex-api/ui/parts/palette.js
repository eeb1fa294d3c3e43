// A box that leads to any entry or page in a few keys.

import { get, latestOnly } from "../lib/api.js";
import { fill, h, uniqueId } from "../lib/dom.js";
import { entryPage, go } from "../lib/site.js";
import { kindOf } from "../lib/words.js";
import { modal } from "./forms.js";
import { icon } from "./icons.js";
import { failed } from "./widgets.js";

/** @typedef {{label: string, href: string, symbol: string, hint?: string}} Choice */

/** @param {Choice[]} pages */
export function palette(pages) {
  const list = h("div", { role: "listbox", id: uniqueId(), "aria-label": "Matches" });
  const note = h("div", "palette-note");
  const input = h("input", {
    role: "combobox",
    placeholder: "Search entries and pages…",
    "aria-label": "Search entries and pages",
    "aria-controls": list.id,
    "aria-expanded": true,
    oninput: search,
    onkeydown: onKey,
  });
  const dialog = modal(
    { class: "palette", "aria-label": "Jump to" },
    h("div", "palette-input", icon("search"), input),
    list,
    note,
  );
  const start = latestOnly(new AbortController().signal);
  let [selected, searching] = [0, Promise.resolve()];
  offer(pages);

  function search() {
    const [signal, q] = [start(), input.value.trim()];
    const named = pages.filter((page) => page.label.toLowerCase().includes(q.toLowerCase()));
    if (!q) return offer(named);
    searching = get("api/v1/search", { q, limit: 8 }, signal).then(
      (/** @type {Found} */ found) => offer([...named, ...found.hits.map(choiceOf)]),
      (error) => void (signal.aborted || fill(note, failed(error))),
    );
  }

  /** @param {Choice[]} choices */
  function offer(choices) {
    const option = (/** @type {Choice} */ { label, href, symbol, hint }) =>
      h(
        "div",
        { role: "option", id: uniqueId(), onclick: () => (dialog.close(), go(href)) },
        icon(symbol),
        h("span", "clip", label),
        h("span", "clip mono muted", hint),
      );
    fill(list, choices.map(option));
    fill(note, !choices.length && "Nothing matches.");
    select(0);
  }

  /** @param {number} place */
  function select(place) {
    const options = [...list.children];
    selected = (place + options.length) % options.length || 0;
    options.forEach((option, at) => (option.ariaSelected = String(at === selected)));
    input.setAttribute("aria-activedescendant", options[selected]?.id ?? "");
    options[selected]?.scrollIntoView({ block: "nearest" });
  }

  /** @param {KeyboardEvent} event */
  function onKey(event) {
    if (event.key === "ArrowDown" || event.key === "ArrowUp") select(selected + (event.key === "ArrowUp" ? -1 : 1));
    else if (event.key === "Enter") searching.then(() => list.children[selected]?.dispatchEvent(new Event("click")));
    else return;
    event.preventDefault();
  }
}

/** @param {Hit} hit @returns {Choice} */
function choiceOf(hit) {
  const symbol = kindOf(hit.artifactType).icon;
  return { label: hit.name ?? hit.artifactId, href: entryPage(hit), symbol, hint: hit.entry };
}
