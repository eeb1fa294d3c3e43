// Search over every type, with facets. The address holds the whole state.

import { get, latestOnly, pause } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { entryPage, offsetIn, remember, session, withQuery } from "../lib/site.js";
import { TYPE_NAMES, count, kindOf, number } from "../lib/words.js";
import { hitList, searchBox, walkHits } from "../parts/hits.js";
import { icon } from "../parts/icons.js";
import { button, empty, failed, linkButton, page, pager } from "../parts/widgets.js";
import { welcome } from "./welcome.js";

const SEARCH = "api/v1/search";
const PAGE_LENGTH = 20;
const TYPING_MILLISECONDS = 120;
const SHOWN_VALUES = 6;
const FACETS = { group: "Group", tag: "Tag", capability: "Capability" };
const FILTERS = ["type", "group", "tag", "capability", "skill", "tool", "inputMode", "outputMode", "healthy", "signed"];
/** The others may be repeated, and all their values must hold. */
const SINGLE = ["type", "group", "healthy", "signed"];
const STANDINGS = [
  ["healthy", "true", "Healthy"],
  ["healthy", "false", "Down"],
  ["signed", "true", "Signed"],
];

/** @param {Visit} visit */
export default async function catalog({ query, signal }) {
  const filters = Object.fromEntries(FILTERS.map((name) => [name, query.getAll(name)]));
  let [q, offset] = [query.get("q") ?? "", offsetIn(query)];
  const [types, summary, results, facets] = [h("div", "chips"), h("div", "summary"), h("div", "stack"), h("div")];
  const total = h("span", { role: "status", class: "muted" });
  const start = latestOnly(signal);
  const chosen = () => FILTERS.flatMap((name) => filters[name].map((value) => ({ name, value })));

  /** Counting looks at every match, so the hits do not wait for it, and it waits for a pause in typing. @returns {Promise<Found>} */
  async function search(patience = 0) {
    const current = start();
    const found = await get(SEARCH, { ...filters, q, offset: offset || null, limit: PAGE_LENGTH }, current);
    showHits(found);
    facets.ariaBusy = "true";
    pause(patience, current)
      .then(() => showFacets(current))
      .catch((error) => current.aborted || fill(facets, failed(error)));
    return found;
  }

  function change({ asStep = true } = {}) {
    offset = 0;
    remember({ q, ...filters }, { asStep });
    search(asStep ? 0 : TYPING_MILLISECONDS).catch(
      (error) =>
        error.name === "AbortError" ||
        fill(
          results,
          failed(error),
          h(
            "div",
            "",
            button("Try again", () => change()),
          ),
        ),
    );
  }

  /** @param {string} name @param {string} value Empty for none. */
  function toggle(name, value) {
    const others = SINGLE.includes(name) ? [] : filters[name].filter((other) => other !== value);
    filters[name] = filters[name].includes(value) || !value ? others : [...others, value];
    change();
  }

  /** @param {Found} found */
  function showHits(found) {
    const removal = (/** @type {{name: string, value: string}} */ { name, value }) =>
      name !== "type" &&
      button([h("span", "muted", name), h("span", "clip", value), icon("close")], () => toggle(name, value), "small");
    total.textContent = count(found.count, "entry", "entries");
    fill(summary, chosen().map(removal));
    const clear = () => (FILTERS.forEach((name) => (filters[name] = [])), change());
    const nothing = empty(
      "search",
      "Nothing matches",
      "Try other words, or say what you want done.",
      chosen().length > 0 && button("Clear the filters", clear),
    );
    fill(
      results,
      found.hits.length ? hitList(found.hits, entryPage) : h("div", "card", nothing),
      pager(found.count, offset, PAGE_LENGTH, (offset) => withQuery("./", { q, ...filters, offset: offset || null })),
    );
  }

  /** @param {AbortSignal} current */
  async function showFacets(current) {
    const counts = (/** @type {Parameters_} */ more) => get(SEARCH, { ...filters, q, limit: 1, ...more }, current);
    /** @type {[Found, Found | undefined]} */
    const [within, across] = await Promise.all([
      counts({ facet: ["type", ...Object.keys(FACETS)] }),
      filters.type.length ? counts({ type: null, facet: "type" }) : undefined,
    ]);
    const focused = document.activeElement?.getAttribute("data-choice");
    const byType = (across ?? within).facets?.type ?? [];
    // A workflow is an agent too, and is listed among them.
    const [agents, workflows] = ["AGENT_CARD", "WORKFLOW"].map((type) => byType.find(({ value }) => value === type));
    if (agents && workflows) agents.count += workflows.count;
    byType.sort((left, right) => TYPE_NAMES.indexOf(left.value) - TYPE_NAMES.indexOf(right.value));
    fill(
      types,
      choice("type", { value: "", count: (across ?? within).count }, "All"),
      byType.map((bucket) => choice("type", bucket, kindOf(bucket.value).many)),
    );
    fill(
      facets,
      Object.entries(FACETS).map(([name, title]) =>
        facet(
          title,
          (within.facets?.[name] ?? []).map((bucket) => choice(name, bucket)),
        ),
      ),
      facet(
        "Status",
        STANDINGS.map(([name, value, label]) => choice(name, { value }, label)),
      ),
    );
    facets.ariaBusy = "false";
    // The buttons are new, and the keyboard should stay where it was.
    const again = focused && document.querySelector(`[data-choice="${CSS.escape(focused)}"]`);
    if (again instanceof HTMLElement) again.focus();
  }

  /** @param {string} title @param {HTMLElement[]} choices */
  function facet(title, choices) {
    const rest = choices.slice(SHOWN_VALUES);
    const more = h(
      "button",
      { class: "more", onclick: () => (more.replaceWith(...rest), rest[0].focus()) },
      `${rest.length} more`,
    );
    return (
      choices.length > 0 &&
      h(
        "div",
        { class: "facet", role: "group", "aria-label": title },
        h("h2", "", title),
        choices.slice(0, SHOWN_VALUES),
        rest.length > 0 && more,
      )
    );
  }

  /** @param {string} name @param {{value: string, count?: number}} bucket */
  function choice(name, { value, count }, label = value) {
    const isOn = value ? filters[name].includes(value) : !filters[name].length;
    const attributes = { "aria-pressed": isOn, "data-choice": `${name}=${value}`, onclick: () => toggle(name, value) };
    return h("button", attributes, h("span", "clip", label), count !== undefined && h("span", "amount", number(count)));
  }

  if (!(await search()).count && !q && !chosen().length) return welcome();
  const side = h("aside", { class: "facets", "aria-label": "Filters" }, facets);
  const reveal = button(
    [icon("filter"), "Filters"],
    () => (reveal.ariaExpanded = String(side.classList.toggle("open"))),
    "small narrow-only",
  );
  return page(
    "Catalog",
    "Agents, MCP servers, skills, prompts, schemas and workflows.",
    session.may.write && linkButton([icon("plus"), "Publish"], "publish", "primary"),
    h(
      "div",
      { class: "catalog", onkeydown: walkHits },
      searchBox("Search by name or by task", q, (text) => ((q = text), change({ asStep: false }))),
      types,
      h("div", "catalog-bar", total, summary, reveal),
      results,
      side,
    ),
  );
}
