// Chooses an agent to talk to.

import { entryApi, gatewayApi, get, latestOnly } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { entryPage, go, parseEntry, withQuery } from "../lib/site.js";
import { hitList, searchBox, walkHits } from "../parts/hits.js";
import { icon } from "../parts/icons.js";
import { button, empty, failed, linkButton, page } from "../parts/widgets.js";
import { conversation } from "./conversation.js";

/** Stands for the registry's own agent. No entry's name is without a slash. */
const REGISTRY = "registry";

/** @param {Visit} visit */
export default async function playground(visit) {
  const name = visit.query.get("agent");
  if (!name) return chooser(visit.signal);
  const agent = name === REGISTRY ? await ownAgent(visit) : await listedAgent(name, visit);
  const actions = [linkButton("Other agent", "playground"), button([icon("plus"), "New conversation"], () => go())];
  const element = page(agent.title, agent.lead, actions, conversation(agent, visit));
  element.classList.add("talking");
  return element;
}

/** @param {string} name @param {Visit} visit @returns {Promise<import("./conversation.js").Agent>} */
async function listedAgent(name, { query, signal }) {
  const version = query.get("version");
  /** @type {Entry} */
  const entry = await get(entryApi(parseEntry(name)), { version }, signal);
  return {
    title: entry.name ?? entry.version?.name ?? entry.artifactId,
    lead: [
      h("a", { class: "link mono", href: entryPage(entry, "", { version }) }, name, version && `@${version}`),
      " through the gateway",
    ],
    type: entry.artifactType,
    address: gatewayApi("agents", entry, version),
    streams: entry.artifactType === "WORKFLOW" || Boolean(entry.version?.keys.capability?.includes("streaming")),
    examples: entry.version?.parts.flatMap((part) => part.examples) ?? [],
  };
}

/** @param {Visit} visit @returns {Promise<import("./conversation.js").Agent>} */
async function ownAgent({ signal }) {
  const card = await get(".well-known/agent-card.json", {}, signal);
  const examples = ["Find an agent that translates text", "Which agents can read receipts?"];
  return {
    title: card.name,
    lead: "The registry's own agent",
    type: "AGENT_CARD",
    address: "a2a",
    streams: card.capabilities.streaming,
    examples,
  };
}

/** @param {AbortSignal} signal */
async function chooser(signal) {
  const [results, start] = [h("div"), latestOnly(signal)];
  const address = (/** @type {string} */ agent) => withQuery("playground", { agent });
  async function search(q = "") {
    const current = start();
    /** @type {Found} */
    const { hits } = await get("api/v1/search", { q, type: "AGENT_CARD", limit: 10 }, current);
    const nothing = empty(
      "agent",
      q ? "No agent matches" : "There are no agents yet",
      "The registry is an agent too, and is always here.",
    );
    fill(results, hits.length ? hitList(hits, (hit) => address(hit.entry)) : h("div", "card", nothing));
  }
  await search();
  const box = searchBox("Find an agent", "", (q) =>
    search(q).catch((error) => error.name === "AbortError" || fill(results, failed(error))),
  );
  const own = linkButton([icon("chat"), "Talk to the registry"], address(REGISTRY));
  return page(
    "Playground",
    "Talk to any agent through the gateway, as its callers would.",
    own,
    h("div", { class: "stack", onkeydown: walkHits }, box, results),
  );
}
