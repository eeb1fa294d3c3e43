// What surrounds every page: the navigation, the theme, the account and the keyboard's shortcuts.

import { request } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { here, root, session, signInPage } from "../lib/site.js";
import { capital } from "../lib/words.js";
import { icon } from "./icons.js";
import { palette } from "./palette.js";
import { iconButton, toast } from "./widgets.js";

const { may } = session;
const YEAR_SECONDS = 365 * 86_400;

/** The pages that this user can open. */
const destinations = [
  { label: "Catalog", href: "./", symbol: "catalog", shown: true },
  { label: "Playground", href: "playground", symbol: "chat", shown: may.call },
  { label: "Runs", href: "runs", symbol: "workflow", shown: may.read },
  { label: "Publish", href: "publish", symbol: "upload", shown: may.write },
  { label: "Review", href: "review", symbol: "inbox", shown: may.write },
  { label: "Sources", href: "admin/sources", symbol: "sync", shown: may.write },
  { label: "Groups", href: "admin/groups", symbol: "people", shown: may.write },
  { label: "API keys", href: "admin/keys", symbol: "key", shown: may.administer },
  { label: "Policies", href: "admin/policies", symbol: "shield", shown: may.administer },
  { label: "Quotas", href: "admin/quotas", symbol: "gauge", shown: may.administer },
  { label: "Inspection", href: "admin/inspection", symbol: "filter", shown: may.administer },
  { label: "Credentials", href: "admin/credentials", symbol: "lock", shown: may.administer },
  { label: "Audit", href: "admin/audit", symbol: "list", shown: may.administer },
].filter((destination) => destination.shown);

const links = destinations.map(({ label, href, symbol }) => h("a", { href }, icon(symbol), label));
const sidebar = h("div", { class: "sidebar", id: "sidebar", popover: "auto" });

const openPalette = () => palette(destinations);

/** It is lazy, so that a page is drawn first. */
export function logo() {
  const src = document.querySelector("link[rel=icon]")?.getAttribute("href");
  return h("img", { loading: "lazy", src, alt: "", width: 24, height: 24 });
}

/** @param {HTMLElement} main */
export function drawFrame(main) {
  const brand = () => h("a", { class: "brand", href: "./" }, logo(), "Cardex");
  const administration = links.filter((_, at) => destinations[at].href.startsWith("admin/"));
  const shortcut = navigator.platform.startsWith("Mac") ? "⌘ K" : "Ctrl K";
  sidebar.append(
    brand(),
    h("button", { class: "jump", onclick: openPalette }, icon("search"), "Jump to…", h("kbd", "", shortcut)),
    h(
      "nav",
      { "aria-label": "Pages" },
      links.filter((link) => !administration.includes(link)),
      administration.length > 0 && [h("p", "", "Administration"), administration],
    ),
    h("div", "account", account(), iconButton("theme", "Switch between light and dark", switchTheme)),
  );
  const menu = h(
    "button",
    { class: "button quiet square", popovertarget: "sidebar", "aria-label": "Menu" },
    icon("menu"),
  );
  document.body.append(
    h(
      "header",
      "",
      h("button", { class: "button skip", onclick: () => main.focus() }, "Skip to the content"),
      h("div", "topbar", menu, brand(), iconButton("search", "Jump to an entry or a page", openPalette)),
      sidebar,
    ),
    main,
    h("div", { id: "toasts", role: "status" }),
  );
  addEventListener("keydown", onKey);
}

export function markCurrent() {
  const address = here().startsWith("/entries/") ? "/" : here();
  for (const [at, { href }] of destinations.entries()) {
    const isCurrent = href === "./" ? address === "/" : address.startsWith(`/${href}`);
    links[at].ariaCurrent = isCurrent ? "page" : null;
  }
  document.body.classList.toggle("bare", address === "/sign-in");
  sidebar.hidePopover();
}

function account() {
  const who = (/** @type {string} */ name, /** @type {string} */ role) =>
    h("div", "who", h("strong", "", name), h("span", "", role));
  if (!session.guarded) return who("Open registry", `Version ${session.release}`);
  if (!session.signedIn) {
    const link = h("a", { class: "button", href: "sign-in", onclick: () => (link.href = signInPage()) }, "Sign in");
    return link;
  }
  const leave = session.hasCookie && iconButton("leave", "Sign out", signOut);
  return [who(session.name, capital(session.role ?? "no role")), leave];
}

function signOut() {
  request("auth/logout", { method: "POST", redirect: "manual" }).then(() => location.assign(root), toast);
}

/** A choice that agrees with the system is not kept, so that the UI follows the system again. */
function switchTheme() {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const chosen = (document.documentElement.dataset.theme || system) === "dark" ? "light" : "dark";
  const theme = (document.documentElement.dataset.theme = chosen === system ? "" : chosen);
  // The server puts it in the shell. Reading the browser's storage would hold up each page.
  document.cookie = `cardex-theme=${theme}; path=${root.pathname}; max-age=${YEAR_SECONDS}; samesite=lax`;
}

/** @param {KeyboardEvent} event */
function onKey(event) {
  const isTyping = event.target instanceof Element && event.target.matches("input, textarea, select");
  const wantsSearch = event.key === "/" && !isTyping;
  if (!wantsSearch && !(event.key === "k" && (event.metaKey || event.ctrlKey))) return;
  event.preventDefault();
  const search = wantsSearch && document.querySelector("main input[type=search]");
  if (search instanceof HTMLInputElement) search.select();
  else if (!document.querySelector("dialog[open]")) openPalette();
}
