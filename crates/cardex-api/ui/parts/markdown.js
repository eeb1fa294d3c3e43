// Shows the tree that the server makes of Markdown.

import { h } from "../lib/dom.js";
import { webLink } from "./widgets.js";

/** @param {MarkdownNode[]} nodes */
export const markdown = (nodes) => h("div", "prose", nodes.map(build));

/** @param {MarkdownNode} node @returns {Child} */
function build(node) {
  if (typeof node === "string") return node;
  const children = node.children.map(build);
  if (node.tag === "a") return webLink(node.href ?? "", children.length ? children : node.href);
  // What scrolls has to be reachable by keyboard.
  return h(node.tag, { start: node.start, tabindex: node.tag === "pre" || node.tag === "table" ? 0 : null }, children);
}
