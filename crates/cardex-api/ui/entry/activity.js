// An entry's health over time, and its calls through the gateway.

import { artifactApi, entryApi, get, send } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { entryPage, go, session } from "../lib/site.js";
import { duration, number, relative, sentence, spelled } from "../lib/words.js";
import { chart } from "../parts/chart.js";
import { stateMark, toneOf } from "../parts/marks.js";
import { button, empty, notice, section, switcher, table, time, toast } from "../parts/widgets.js";
import { frame, loadEntry, named } from "./frame.js";

/** In minutes. @type {Record<string, number>} */
const RANGES = { Hour: 60, Day: 24 * 60, Week: 7 * 24 * 60 };
const STEPS = 60;

/** @param {Visit} visit */
export default async function activity(visit) {
  const range = Object.keys(RANGES).find((name) => name.toLowerCase() === visit.query.get("range")) ?? "Hour";
  const api = entryApi(named(visit));
  /** @type {[Entry, {last: Health | null, history: Health[]}]} */
  const [entry, health] = await Promise.all([loadEntry(visit), get(`${api}/health`, {}, visit.signal)]);
  const traffic =
    entry.mayCall &&
    session.may.read &&
    (await get(`${api}/traffic`, { minutes: RANGES[range], points: STEPS }, visit.signal));
  const ranges = switcher(
    "Over the last",
    Object.keys(RANGES),
    (name) => go(entryPage(entry, "activity", { range: name.toLowerCase() })),
    range,
  );
  const sections = [
    section(
      "Calls",
      ranges,
      traffic
        ? calls(traffic.points, range)
        : notice("info", "Calls are shown to those who have a role in the registry."),
    ),
    section("Health", null, health.last ? healthOver(health.last, health.history, RANGES[range]) : unchecked(entry)),
  ];
  return frame(entry, "activity", h("div", "sections", sections));
}

/** @param {TrafficPoint[]} points @param {string} range */
function calls(points, range) {
  const sum = (/** @type {"calls" | "errors" | "refused"} */ name) =>
    points.reduce((total, point) => total + point[name], 0);
  if (!sum("calls"))
    return h(
      "div",
      "card",
      empty(
        "chart",
        `No calls in the last ${range.toLowerCase()}`,
        "Calls through the gateway, from workflows and from the playground are counted here.",
      ),
    );
  const figure = (/** @type {string} */ name, /** @type {string} */ value) =>
    h("div", "", h("dt", "", name), h("dd", "", value));
  const times = points.map((point) => point.time);
  const slowest = Math.max(...points.map((point) => point.p95Ms ?? 0));
  return h(
    "div",
    "stack",
    h(
      "dl",
      "card figures",
      figure("Calls", number(sum("calls"))),
      figure("Errors", `${Number(((100 * sum("errors")) / sum("calls")).toFixed(1))}%`),
      figure("Refused", number(sum("refused"))),
      figure("Worst p95 latency", duration(slowest)),
    ),
    h(
      "div",
      "charts",
      chart({
        title: "Calls",
        kind: "bars",
        times,
        worded: number,
        series: [
          { name: "Answered", tone: "info", values: points.map((point) => point.calls - point.errors - point.refused) },
          { name: "Errors", tone: "bad", values: points.map((point) => point.errors) },
          { name: "Refused", tone: "warn", values: points.map((point) => point.refused) },
        ],
      }),
      chart({
        title: "Latency",
        kind: "lines",
        times,
        worded: duration,
        series: [
          { name: "95th percentile", tone: "warn", values: points.map((point) => point.p95Ms) },
          { name: "Median", tone: "info", values: points.map((point) => point.medianMs) },
        ],
      }),
    ),
  );
}

/** @param {Health} last @param {Health[]} history Newest first. @param {number} minutes */
function healthOver(last, history, minutes) {
  const [length, changes] = [
    (minutes * 60_000) / STEPS,
    [last, ...history.filter((change) => change.since < last.since)],
  ];
  const start = Date.now() - STEPS * length;
  // A step shows the worst that it saw.
  const steps = Array.from({ length: STEPS }, (_, step) => {
    const [from, to] = [start + step * length, start + (step + 1) * length];
    const seen = changes
      .filter((change, at) => change.since <= to && (changes[at - 1]?.since ?? Infinity) > from)
      .map((change) => change.state);
    const state = ["down", "needs-credentials", "healthy"].find((state) => seen.includes(state)) ?? "unknown";
    const isMixed = state === "down" && seen.includes("healthy");
    return h("i", {
      class: isMixed ? "warn" : toneOf(state),
      title: `${isMixed ? "Partly down" : spelled(state)}, ${relative(new Date(from))}`,
    });
  });
  const latest = [
    "Checked ",
    time(last.checkedAt),
    ` by ${last.by}`,
    last.latencyMs != null && `, in ${duration(last.latencyMs)}`,
  ];
  const strip = h(
    "div",
    "card card-body",
    h("div", "section-head", h("strong", "", stateMark(last.state)), h("span", "muted", latest)),
    h("div", { class: "strip", "aria-hidden": true }, steps),
    h("div", "chart-times", h("span", "", relative(new Date(start))), h("span", "", "Now")),
  );
  const rows = changes
    .slice(0, 20)
    .map((change) => [stateMark(change.state), time(change.since), change.reason && sentence(change.reason)]);
  return h("div", "stack", strip, table(["State", "Since", "Why"], rows));
}

/** @param {Entry} entry */
function unchecked(entry) {
  const isProbed = entry.labels["cardex.health"] === "probe";
  const optIn = () =>
    send("PUT", artifactApi(entry), { labels: { ...entry.labels, "cardex.health": "probe" } }).then(() => go(), toast);
  const why = isProbed
    ? "Probes are on, and the first result is not in yet."
    : "Cardex contacts an entry's address only if it was registered by URL, or probes are switched on.";
  return h(
    "div",
    "card",
    empty("gauge", "Its health is not known", why, entry.mayChange && !isProbed && button("Switch probes on", optIn)),
  );
}
