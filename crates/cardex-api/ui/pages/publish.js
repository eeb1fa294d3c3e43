// The two ways to publish: a document, or the address of something that runs.

import { fill, h } from "../lib/dom.js";
import { page, switcher } from "../parts/widgets.js";
import { documentForm } from "./publish-document.js";
import { addressForm } from "./publish-url.js";

/** @param {Visit} visit */
export default async function publish(visit) {
  /** Both are kept, so that switching loses nothing that was typed. @type {Record<string, HTMLElement>} */
  const forms = { "Paste or drop": await documentForm(visit), "By URL": addressForm() };
  const ways = Object.keys(forms);
  const first = ways[visit.query.get("by") === "url" ? 1 : 0];
  const shown = h("div", "", forms[first]);
  const lead = "An agent, an MCP server, a skill, a prompt, a schema or a workflow.";
  return page(
    "Publish",
    lead,
    switcher("How to publish", ways, (way) => fill(shown, forms[way]), first),
    shown,
  );
}
