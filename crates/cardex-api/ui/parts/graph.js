// Draws boxes in columns, joined by arrows from left to right. On a phone the whole is turned, and runs downwards.

import { fill, h, svg } from "../lib/dom.js";

/** A box's size along the arrows and across them, and the gaps between boxes in those two directions. */
const SIDEWAYS = { along: 204, across: 60, step: 52, gap: 16 };
const DOWNWARDS = { along: 56, across: 152, step: 40, gap: 12 };
const narrow = matchMedia("(width < 640px)");

/**
 * @typedef {{id: string, column: number, element: HTMLElement}} Box
 * @typedef {{from: string, to: string, kind?: string}} Edge
 * @typedef {{x: number, y: number}} Place
 */

/** @param {string} label @param {Box[]} boxes @param {Edge[]} edges */
export function graph(label, boxes, edges) {
  const numbers = [...new Set(boxes.map((box) => box.column))].sort((left, right) => left - right);
  const columns = numbers.map((number) => boxes.filter((box) => box.column === number));
  const lines = svg("svg", { "aria-hidden": true });

  function draw() {
    const sizes = narrow.matches ? DOWNWARDS : SIDEWAYS;
    const { places, length, breadth } = arranged(columns, edges, sizes);
    /** @type {(element: HTMLElement, numbers: number[]) => void} */
    const put = (element, [x, y, along, across]) => {
      const turned = narrow.matches ? [y, x, across, along] : [x, y, along, across];
      const [left, top, width, height] = turned.map((pixels) => `${pixels}px`);
      Object.assign(element.style, { left, top, width, height });
    };
    put(sheet, [0, 0, length, breadth]);
    const placeOf = (/** @type {string} */ id) => places.get(id) ?? { x: 0, y: 0 };
    boxes.forEach(({ id, element }) => put(element, [placeOf(id).x, placeOf(id).y, sizes.along, sizes.across]));
    const arrows = edges.map(({ from, to, kind = "" }) => arrow(placeOf(from), placeOf(to), kind, sizes));
    fill(lines, svg("g", { transform: narrow.matches ? "matrix(0 1 1 0 0 0)" : null }, arrows));
  }

  const sheet = h(
    "div",
    "graph-sheet",
    lines,
    columns.flat().map((box) => box.element),
  );
  const frame = h("div", { class: "card graph", role: "group", "aria-label": label, tabindex: 0 }, sheet);
  draw();
  narrow.addEventListener("change", function redraw() {
    if (frame.isConnected) draw();
    else narrow.removeEventListener("change", redraw);
  });
  return frame;
}

/** @param {Box[][]} columns @param {Edge[]} edges @param {typeof SIDEWAYS} sizes */
function arranged(columns, edges, { along, across, step, gap }) {
  const extent = (/** @type {Box[]} */ column) => column.length * (across + gap) - gap;
  const breadth = Math.max(...columns.map(extent));
  /** @type {Map<string, Place>} */
  const places = new Map();
  // Next to what leads to them, fewer arrows cross.
  const pull = (/** @type {Box} */ box) => places.get(edges.find((edge) => edge.to === box.id)?.from ?? "")?.y ?? 0;
  for (const [number, column] of columns.entries()) {
    for (const [row, box] of column.toSorted((left, right) => pull(left) - pull(right)).entries()) {
      places.set(box.id, { x: number * (along + step), y: (breadth - extent(column)) / 2 + row * (across + gap) });
    }
  }
  return { places, breadth, length: columns.length * (along + step) - step };
}

/** One that passes a column goes round its boxes. @param {Place} from @param {Place} to @param {string} kind @param {typeof SIDEWAYS} sizes */
function arrow(from, to, kind, { along, across, step, gap }) {
  const [x1, y1, x2, y2] = [from.x + along, from.y + across / 2, to.x - 2, to.y + across / 2];
  /** @type {(x: number, start: number, end: number) => string} */
  const curve = (x, start, end) => `C${x + step / 2} ${start} ${x + step / 4} ${end} ${x + step - 8} ${end}`;
  const [lane, last] = [Math.max(y1, y2) + (across + gap) / 2, to.x - step];
  const course = last === x1 ? curve(x1, y1, y2) : `${curve(x1, y1, lane)}H${last}${curve(last, lane, y2)}`;
  return svg(
    "g",
    `edge ${kind}`,
    svg("path", { d: `M${x1} ${y1}${course}H${x2}` }),
    svg("path", { d: `M${x2 - 4} ${y2 - 4}l4 4-4 4` }),
  );
}
