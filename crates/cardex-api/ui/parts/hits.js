// The box to search in, and the list of what was found.

import { h } from "../lib/dom.js";
import { kindOf, versionName } from "../lib/words.js";
import { icon } from "./icons.js";
import { healthMark, signatureMark } from "./marks.js";
import { typeTile } from "./widgets.js";

const SHOWN_SKILLS = 3;

/** @param {string} label @param {string} value @param {(text: string) => void} search */
export function searchBox(label, value, search) {
  const attributes = { type: "search", placeholder: `${label}…`, "aria-label": label, autocomplete: "off", value };
  const input = h("input", {
    ...attributes,
    spellcheck: "false",
    "data-focus": true,
    oninput: () => search(input.value),
  });
  input.selectionStart = value.length;
  return h("div", "search", icon("search"), input, h("kbd", { "aria-hidden": true }, "/"));
}

/** @param {Hit[]} hits @param {(hit: Hit) => string} address */
export function hitList(hits, address) {
  return h(
    "ul",
    "card hits",
    hits.map((hit) => h("li", "", row(hit, address(hit)))),
  );
}

/** Lets the arrow keys lead from the box through the hits. @param {KeyboardEvent} event */
export function walkHits(event) {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const stops = [...document.querySelectorAll("main input[type=search], main .hit")];
  const place = stops.findIndex((stop) => stop === event.target);
  const next = step && place >= 0 && stops[place + step];
  if (!(next instanceof HTMLElement)) return;
  event.preventDefault();
  next.focus();
}

/** @param {Hit} hit @param {string} href */
function row(hit, href) {
  const matched = hit.artifactType === "AGENT_SKILL" ? null : hit.matched;
  const skills = [...new Set([matched ?? [], hit.skills].flat())];
  return h(
    "a",
    { class: "hit", href },
    typeTile(hit.artifactType),
    h(
      "div",
      "hit-text",
      h("div", "hit-title", h("strong", "clip", hit.name ?? hit.artifactId), h("span", "clip mono muted", hit.entry)),
      hit.description && h("p", "", hit.description.slice(0, 400)),
      skills.length > 0 &&
        h(
          "div",
          "tags",
          skills.slice(0, SHOWN_SKILLS).map((skill) => h("span", skill === matched ? "tag matched" : "tag", skill)),
          skills.length > SHOWN_SKILLS && h("span", "tag", `+${skills.length - SHOWN_SKILLS}`),
        ),
    ),
    h(
      "div",
      "hit-side",
      h("span", "clip", `${kindOf(hit.artifactType).one} · ${versionName(hit.version)}`),
      healthMark(hit.health),
      signatureMark(hit.signature),
    ),
  );
}
