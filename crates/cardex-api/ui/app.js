// Draws the frame, and shows the page that the address names.

import { Refusal } from "./lib/api.js";
import { fill, h } from "./lib/dom.js";
import { answers, go, here, pages, root, session, signInPage } from "./lib/site.js";
import { sentence } from "./lib/words.js";
import { drawFrame, markCurrent } from "./parts/frame.js";
import { button, empty, linkButton } from "./parts/widgets.js";

const main = h("main", { tabindex: -1 }, h("div", "page skeleton", h("i"), h("i"), h("i"), h("i")));
let showing = new AbortController();

/** @param {string} address From the root on. */
function route(address) {
  const given = address.replace(/(?<=.)\/$/, "").split("/");
  for (const { path, module } of pages) {
    const wanted = path.split("/");
    if (wanted.length === given.length && wanted.every((part, at) => part[0] === "{" || part === given[at])) {
      const named = wanted.flatMap((part, at) => (part[0] === "{" ? [[part.slice(1, -1), given[at]]] : []));
      return { module, named };
    }
  }
}

/** @param {"first" | "next" | "again"} occasion */
async function show(occasion) {
  showing.abort();
  if (occasion !== "first") answers.clear();
  const { signal } = (showing = new AbortController());
  main.ariaBusy = "true";
  markCurrent();
  const content = await load(signal).catch((error) => (signal.aborted ? null : failure(error)));
  answers.clear();
  if (signal.aborted) return;
  const top = occasion === "again" ? scrollY : (history.state?.top ?? 0);
  fill(main, content);
  main.ariaBusy = "false";
  document.title = [main.querySelector("h1")?.textContent, "Cardex"].filter(Boolean).join(" · ");
  if (top || occasion !== "first") scrollTo(0, top);
  const wanted = matchMedia("(pointer: fine)").matches && main.querySelector("[data-focus]");
  if (wanted instanceof HTMLElement) wanted.focus({ preventScroll: true });
  else if (occasion !== "first") main.focus({ preventScroll: true });
}

/** @param {AbortSignal} signal @returns {Promise<Child>} */
async function load(signal) {
  const found = route(here());
  if (!found) throw new Refusal(404, "there is no such page");
  // eslint-disable-next-line no-restricted-syntax -- At the root, a path needs no resolving.
  const module = await import(`./${found.module}`);
  const params = Object.fromEntries(found.named.map(([name, value]) => [name, decodeURIComponent(value)]));
  return module.default({ params, query: new URLSearchParams(location.search), signal });
}

/** @param {Error} error */
function failure(error) {
  if (!(error instanceof Refusal)) console.error(error);
  const status = error instanceof Refusal ? error.status : 500;
  if (status === 401 && !session.signedIn) {
    history.replaceState(null, "", signInPage());
    return void show("next");
  }
  const catalog = linkButton("Go to the catalog", "./");
  /** @type {Record<number, [string, string, Child]>} */
  const cases = {
    401: ["lock", "You are signed out", h("a", { class: "button", href: signInPage(), target: "_self" }, "Sign in")],
    403: ["lock", "You have no access to this", catalog],
    404: ["search", "Nothing is here", catalog],
  };
  const [symbol, title, action] = cases[status] ?? ["alert", "This page did not load", button("Try again", () => go())];
  return h("div", "page", empty(symbol, h("h1", "", title), sentence(error.message), action));
}

/** @param {string} address */
function visit(address) {
  history.replaceState({ top: scrollY }, "");
  if (new URL(address, root).href !== location.href) history.pushState(null, "", address);
  else history.replaceState(null, "");
  show("next");
}

addEventListener("click", (event) => {
  const link = event.target instanceof Element && event.target.closest("a");
  const isPlain = !(event.defaultPrevented || event.metaKey || event.ctrlKey || event.shiftKey || event.altKey);
  if (!link || !isPlain || link.target || !link.href.startsWith(root.href)) return;
  if (!route(`/${link.pathname.slice(root.pathname.length)}`)) return;
  event.preventDefault();
  visit(link.href);
});
addEventListener("cardex:go", (event) => {
  const { detail } = /** @type {CustomEvent<string | null>} */ (event);
  if (detail) visit(detail);
  else show("again");
});
addEventListener("popstate", () => show("next"));

// The base was relative to the first page, and must not move with the address.
document.querySelector("base")?.setAttribute("href", root.href);
history.scrollRestoration = "manual";
drawFrame(main);
show("first");
