// Draws boxes in columns, joined by arrows from left to right.

import { h, svg } from "../lib/dom.js";

const [WIDTH, HEIGHT, COLUMN_GAP, ROW_GAP] = [204, 60, 52, 16];

/**
 * @param {string} label
 * @param {{id: string, column: number, element: HTMLElement}[]} nodes
 * @param {{from: string, to: string, kind?: string}[]} edges
 */
export function graph(label, nodes, edges) {
  const numbers = [...new Set(nodes.map((node) => node.column))].sort((left, right) => left - right);
  const columns = numbers.map((number) => nodes.filter((node) => node.column === number));
  const extent = (/** @type {number} */ boxes) => boxes * (HEIGHT + ROW_GAP) - ROW_GAP;
  const height = extent(Math.max(...columns.map((column) => column.length)));
  const width = columns.length * (WIDTH + COLUMN_GAP) - COLUMN_GAP;

  /** @type {Map<string, {x: number, y: number}>} */
  const places = new Map();
  for (const [across, column] of columns.entries()) {
    // Next to what leads to them, fewer arrows cross.
    const pull = (/** @type {{id: string}} */ node) =>
      places.get(edges.find((edge) => edge.to === node.id)?.from ?? "")?.y ?? 0;
    for (const [down, node] of column.sort((left, right) => pull(left) - pull(right)).entries()) {
      const [x, y] = [across * (WIDTH + COLUMN_GAP), (height - extent(column.length)) / 2 + down * (HEIGHT + ROW_GAP)];
      places.set(node.id, { x, y });
      Object.assign(node.element.style, { left: `${x}px`, top: `${y}px`, width: `${WIDTH}px`, height: `${HEIGHT}px` });
    }
  }

  const arrows = edges.map(({ from, to, kind = "" }) => {
    const [start, end] = [places.get(from), places.get(to)];
    return start && end && arrow(start.x + WIDTH, start.y + HEIGHT / 2, end.x - 2, end.y + HEIGHT / 2, kind);
  });
  const boxes = columns.flat().map((node) => node.element);
  const style = { width: `${width}px`, height: `${height}px` };
  const sheet = h(
    "div",
    { class: "graph-sheet", style },
    svg("svg", { width, height, "aria-hidden": true }, arrows),
    boxes,
  );
  return h("div", { class: "card graph", role: "group", "aria-label": label, tabindex: 0 }, sheet);
}

/** One that passes a column bows below it. @param {number} x1 @param {number} y1 @param {number} x2 @param {number} y2 @param {string} kind */
function arrow(x1, y1, x2, y2, kind) {
  const bend = COLUMN_GAP / 2;
  const curve = (/** @type {number} */ x, /** @type {number} */ from, /** @type {number} */ to) =>
    `C${x + bend} ${from} ${x + bend} ${to} ${x + 2 * bend - 2} ${to}`;
  const lane = Math.max(y1, y2) + (HEIGHT + ROW_GAP) / 2;
  const isNext = x2 > x1 && x2 - x1 <= COLUMN_GAP;
  const course = isNext
    ? curve(x1, y1, y2)
    : `${curve(x1, y1, lane)}H${x2 - COLUMN_GAP + 2}${curve(x2 - COLUMN_GAP + 2, lane, y2)}`;
  return svg(
    "g",
    `edge ${kind}`,
    svg("path", { d: `M${x1} ${y1}${course}` }),
    svg("path", { d: `M${x2 - 5} ${y2 - 4}l5 4-5 4` }),
  );
}
