// The steps of a workflow as a graph.

import { graph } from "./graph.js";

/** Each stands to the right of all that it waits for. @param {{id: string, needs: string[], element: HTMLElement, kind?: string}[]} steps */
export function stepGraph(steps) {
  const needs = new Map(steps.map((step) => [step.id, step.needs]));
  /** @type {Map<string, number>} */
  const columns = new Map();
  /** @param {string} id @returns {number} */
  function columnOf(id) {
    if (!columns.has(id)) columns.set(id, 0).set(id, Math.max(-1, ...(needs.get(id) ?? []).map(columnOf)) + 1);
    return columns.get(id) ?? 0;
  }
  const nodes = steps.map(({ id, element }) => ({ id, element, column: columnOf(id) }));
  const edges = steps.flatMap(({ id, needs, kind }) => needs.map((from) => ({ from, to: id, kind })));
  return graph("The steps, and which waits for which", nodes, edges);
}
