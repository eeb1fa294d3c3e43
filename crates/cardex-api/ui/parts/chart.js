// Plots series over time, as stacked bars or as lines. Pointing at it, or the arrow keys, read a step out.

import { fill, h, svg } from "../lib/dom.js";

const HEIGHT = 100;

/** @typedef {{name: string, tone: Tone, values: (number | null | undefined)[]}} Series */

/** @param {{title: string, kind: "bars" | "lines", times: string[], series: Series[], worded: (value: number) => string}} plot */
export function chart({ title, kind, times, series, worded }) {
  const at = (/** @type {number} */ step) => series.map(({ values }) => values[step] ?? 0);
  const heights = times.map((_, step) =>
    kind === "bars" ? at(step).reduce((sum, value) => sum + value) : Math.max(...at(step)),
  );
  const top = roundedUp(Math.max(...heights, 2));
  const scaled = (/** @type {number} */ value) => (value / top) * HEIGHT;
  const cursor = svg("rect", { class: "chart-cursor", width: 0, height: HEIGHT });
  const legend = h("div", { class: "legend", "aria-live": "polite" });
  let read = times.length;

  /** @param {number} [step] */
  function readOut(step) {
    read = Math.max(0, Math.min(step ?? read, times.length - 1));
    const value = (/** @type {Series} */ { values }) =>
      step !== undefined && h("strong", "", values[read] == null ? "–" : worded(Number(values[read])));
    fill(
      legend,
      step !== undefined && h("span", "", clock(times[read])),
      series.map((one) => h("span", `status ${one.tone}`, one.name, value(one))),
    );
    cursor.setAttribute("x", String(read));
    cursor.setAttribute("width", step === undefined ? "0" : "1");
  }

  const area = svg(
    "svg",
    {
      viewBox: `0 0 ${times.length} ${HEIGHT}`,
      preserveAspectRatio: "none",
      role: "img",
      "aria-label": `${title}, at most ${worded(Math.max(...heights))} in a step. The arrow keys read each step.`,
      tabindex: 0,
      onpointermove: (/** @type {PointerEvent} */ event) => {
        const { left, width } = area.getBoundingClientRect();
        readOut(Math.floor(((event.clientX - left) / width) * times.length));
      },
      onpointerleave: () => readOut(),
      onkeydown: (/** @type {KeyboardEvent} */ { key }) =>
        /^Arrow(Left|Right)$/.test(key) && readOut(read + (key === "ArrowLeft" ? -1 : 1)),
    },
    cursor,
    svg("path", { class: "chart-grid", d: [0, HEIGHT / 2, HEIGHT].map((y) => `M0 ${y}H${times.length}`).join("") }),
    (kind === "bars" ? bars : lines)(series, scaled),
  );
  readOut();
  const scale = h(
    "div",
    "chart-scale",
    [top, top / 2, 0].map((value) => h("span", "", worded(value))),
  );
  const axis = h(
    "div",
    "chart-times",
    [0, times.length >> 1, times.length - 1].map((step) => h("span", "", clock(times[step]))),
  );
  return h(
    "div",
    "card card-body",
    h("div", "section-head", h("h3", "", title), legend),
    h("div", "chart", scale, area, axis),
  );
}

/** @param {Series[]} series @param {(value: number) => number} scaled */
function bars(series, scaled) {
  const floors = series[0].values.map(() => HEIGHT);
  const bar = (/** @type {number} */ value, /** @type {number} */ step) =>
    `M${step + 0.15} ${floors[step]}V${(floors[step] -= scaled(value))}h.7v${scaled(value)}z`;
  return series.map(({ tone, values }) =>
    svg("path", {
      class: `chart-bars ${tone}`,
      d: values.map((value, step) => (value ? bar(value, step) : "")).join(""),
    }),
  );
}

/** A step without a value breaks the line, and a value that stands alone is a dot. @param {Series[]} series @param {(value: number) => number} scaled */
function lines(series, scaled) {
  return series.map(({ tone, values }) => {
    let [line, dots] = ["", ""];
    for (const [step, value] of values.entries()) {
      if (value == null) continue;
      const [point, begins] = [`${step + 0.5} ${HEIGHT - scaled(value)}`, values[step - 1] == null];
      if (begins && values[step + 1] == null) dots += `M${point}h.001`;
      else line += (begins ? "M" : "L") + point;
    }
    return [
      svg("path", { class: `chart-line ${tone}`, d: line }),
      svg("path", { class: `chart-line dots ${tone}`, d: dots }),
    ];
  });
}

/** To a number whose half is round too. @param {number} value */
function roundedUp(value) {
  const unit = 10 ** Math.floor(Math.log10(value));
  return unit * ([1, 2, 4, 6, 8].find((factor) => factor * unit >= value) ?? 10);
}

/** In the reader's own time zone, with the day unless it is today. @param {string} moment */
function clock(moment) {
  const date = new Date(moment);
  const [time, day] = [date.toTimeString().slice(0, 5), date.toDateString()];
  return day === new Date().toDateString() ? time : `${day.slice(4, 10)}, ${time}`;
}
