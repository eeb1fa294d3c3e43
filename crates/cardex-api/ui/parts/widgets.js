// The small pieces that all pages are made of.

import { Refusal } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { entryPage, parseEntry, signInPage } from "../lib/site.js";
import { kindOf, relative, sentence } from "../lib/words.js";
import { icon } from "./icons.js";

const TONE_ICONS = { good: "done", warn: "alert", bad: "failed", info: "info", plain: "info" };

/** @param {string} title @param {Child} lead @param {Child} actions @param {Child[]} content */
export function page(title, lead, actions, ...content) {
  const heading = h("div", "", h("h1", "", title), lead && h("p", "lead", lead));
  return h("div", "page", h("div", "page-head", heading, actions && h("div", "actions", actions)), content);
}

/** @param {Child} title @param {Child} aside @param {Child[]} content */
export function section(title, aside, ...content) {
  return h("section", "", h("div", "section-head", h("h2", "", title), aside), content);
}

/** @param {Child} label @param {(event: MouseEvent) => unknown} onclick */
export const button = (label, onclick, kind = "") =>
  h("button", { class: `button ${kind}`, type: "button", onclick }, label);

/** @param {Child} label @param {string} href */
export const linkButton = (label, href, kind = "") => h("a", { class: `button ${kind}`, href }, label);

/** @param {string} symbol @param {string} label @param {(event: MouseEvent) => unknown} onclick */
export function iconButton(symbol, label, onclick) {
  const attributes = { class: "button quiet square", type: "button", "aria-label": label, title: label, onclick };
  return h("button", attributes, icon(symbol));
}

/** @param {Child} label @param {Tone} tone */
export const badge = (label, tone = "plain") => h("span", `badge ${tone}`, label);

/** A word with a coloured dot. @param {Child} label @param {Tone} tone */
export const status = (label, tone) => h("span", `status ${tone}`, label);

/** @param {string[]} values */
export const tags = (values) =>
  values.length > 0 &&
  h(
    "div",
    "tags",
    values.map((value) => h("span", "tag", value)),
  );

/** @param {string} type */
export const typeTile = (type) => h("span", `tile ${kindOf(type).icon}`, icon(kindOf(type).icon));

/** @param {string} name `GROUP/ID[@VERSION]` */
export function entryLink(name) {
  const entry = parseEntry(name);
  return h("a", { class: "link mono", href: entryPage(entry, "", { version: entry.version }) }, name);
}

/** A link if the address is http(s), and otherwise text. @param {string} address @param {Child} label */
export function webLink(address, label = address) {
  if (!/^https?:\/\/\S+$/i.test(address)) return h("span", "", label);
  return h("a", { class: "link", href: address, target: "_blank", rel: "noopener noreferrer nofollow" }, label);
}

/** @param {string | number} moment @param {(date: Date) => string} worded */
export function time(moment, worded = relative) {
  const date = new Date(moment);
  return h("time", { datetime: date.toISOString(), title: date.toISOString() }, worded(date));
}

/** @param {string} symbol @param {string | Node} title @param {Child} explanation @param {Child[]} actions */
export function empty(symbol, title, explanation, ...actions) {
  const heading = typeof title === "string" ? h("strong", "", title) : title;
  return h(
    "div",
    "empty",
    h("span", "tile", icon(symbol)),
    heading,
    h("p", "", explanation),
    h("div", "actions", actions),
  );
}

/** @param {Tone} tone @param {Child[]} content */
export const notice = (tone, ...content) => h("div", `notice ${tone}`, icon(TONE_ICONS[tone]), h("div", "", content));

/** Says why a request failed. @param {unknown} error */
export function failed(error) {
  const { status, problems } = error instanceof Refusal ? error : { status: 0, problems: [] };
  const message = error instanceof Error ? error.message : String(error);
  const causes = problems.filter((problem) => !message.includes(problem.message)).slice(0, 20);
  const isLapsed = status === 401 && !location.pathname.endsWith("/sign-in");
  const element = notice(
    "bad",
    sentence(message),
    isLapsed && [" ", h("a", { class: "link", href: signInPage(), target: "_blank" }, "Sign in in another tab")],
    causes.length > 0 &&
      h(
        "ul",
        "",
        causes.map((cause) => h("li", "", cause.message)),
      ),
  );
  element.role = "alert";
  return element;
}

/** @param {string | Error} news */
export function toast(news) {
  const element = news instanceof Error ? failed(news) : notice("good", news);
  document.getElementById("toasts")?.replaceChildren(element);
  setTimeout(() => element.remove(), news instanceof Error ? 8000 : 3000);
}

/** Names with their values; those without one are left out. @param {[string, Child][]} pairs */
export function facts(pairs) {
  const given = pairs.filter(([, value]) => value);
  return h(
    "dl",
    "facts",
    given.map(([name, value]) => h("div", "", h("dt", "", name), h("dd", "", value))),
  );
}

/** On a phone each row becomes a card. An unnamed column holds actions. @param {string[]} columns @param {Child[][]} rows */
export function table(columns, rows) {
  const heading = (/** @type {string} */ name) => h("th", { scope: "col" }, name || h("span", "unseen", "Actions"));
  const cell = (/** @type {Child} */ value, /** @type {number} */ at) =>
    h("td", { "data-column": columns[at] }, h("div", "", value));
  const body = h(
    "tbody",
    "",
    rows.map((row) => h("tr", "", row.map(cell))),
  );
  return h("div", "card", h("table", "table", h("thead", "", h("tr", "", columns.map(heading))), body));
}

/** Buttons of which one is pressed. @param {string} label @param {string[]} names @param {(name: string) => void} choose */
export function switcher(label, names, choose, first = names[0]) {
  const press = (/** @type {string} */ name) => {
    buttons.forEach((each, at) => (each.ariaPressed = String(names[at] === name)));
    choose(name);
  };
  const buttons = names.map((name) =>
    h("button", { type: "button", "aria-pressed": name === first, onclick: () => press(name) }, name),
  );
  return h("div", { class: "switcher", role: "group", "aria-label": label }, buttons);
}

/** Its content is made when it is first opened. @param {Child} summary @param {() => Child} content */
export function disclosure(summary, content, kind = "") {
  const details = h("details", kind, h("summary", "", icon("chevron"), summary));
  details.addEventListener("toggle", () => details.append(h("div", "", content())), { once: true });
  return details;
}

/** Links to the pages before and after. @param {number} total @param {number} offset @param {number} length @param {(offset: number) => string} address */
export function pager(total, offset, length, address) {
  const step = (/** @type {string} */ label, /** @type {number} */ to, /** @type {boolean} */ exists) =>
    exists ? linkButton(label, address(to)) : h("button", { class: "button", disabled: true }, label);
  return (
    total > length &&
    h(
      "nav",
      { class: "pager", "aria-label": "Pages of the list" },
      h("span", "muted", `Page ${Math.floor(offset / length) + 1} of ${Math.ceil(total / length)}`),
      step("Previous", Math.max(0, offset - length), offset > 0),
      step("Next", offset + length, offset + length < total),
    )
  );
}
