// One run, live: its graph lights up step by step, and each step shows its input, output and time.

import { get, send } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { path } from "../lib/site.js";
import { count, duration, sentence, spelled } from "../lib/words.js";
import { valueBlock } from "../parts/code.js";
import { field, form, textarea } from "../parts/forms.js";
import { icon } from "../parts/icons.js";
import { stateMark, toneOf } from "../parts/marks.js";
import { stepGraph } from "../parts/steps.js";
import { button, entryLink, notice, page, section, table, time, toast } from "../parts/widgets.js";

/** @type {Record<string, string>} */
const SYMBOLS = {
  completed: "check",
  failed: "close",
  working: "sync",
  pending: "clock",
  skipped: "arrow",
  canceled: "stop",
};

/** @param {Timed} timed */
const took = ({ startedAt, endedAt }) => startedAt && endedAt && duration(endedAt - startedAt);

/** @param {Visit} visit */
export default async function runPage({ params, signal }) {
  const api = path`api/v1/runs/${params.runId}`;
  /** @type {Run} */
  let run = await get(api, {}, signal);
  /** The step that the reader picked. Until then, the one that matters most is shown. @type {string | undefined} */
  let picked;
  const [marks, picture, step, result, trouble] = [
    h("span", { class: "marks", role: "status" }),
    h("div"),
    h("div"),
    h("div", "pair"),
    h("div", "outcome"),
  ];
  const cancel = button("Cancel the run", () => send("POST", `${api}/cancel`).catch(toast), "risky");
  const [question, answer] = [h("span"), textarea({ required: true, rows: 2 })];
  const reply = () => send("POST", `${api}/answer`, { text: answer.value }).then(() => (answer.value = ""));
  const asking = h(
    "div",
    "card",
    form({ submit: "Answer", run: reply }, notice("warn", question), field("Your answer", answer)),
  );

  function draw() {
    const urgent = run.steps.find(({ state }) => /failed|working|required/.test(state));
    const shown =
      run.steps.find(({ id }) => id === picked) ??
      urgent ??
      run.steps.findLast(({ startedAt }) => startedAt) ??
      run.steps[0];
    const [left, hadFocus] = [picture.firstElementChild?.scrollLeft ?? 0, picture.contains(document.activeElement)];
    const boxes = run.steps.map((one) => ({
      ...one,
      kind: edgeKind(one),
      element: box(one, one === shown, () => ((picked = one.id), draw())),
    }));
    fill(picture, stepGraph(boxes));
    picture.children[0].scrollLeft = left;
    if (hadFocus) boxes[run.steps.indexOf(shown)].element.focus({ preventScroll: true });
    fill(
      marks,
      stateMark(run.state),
      run.workflow && entryLink(run.workflow),
      h("span", "", time(run.startedAt), run.caller && ` by ${run.caller}`),
      took(run),
    );
    fill(trouble, run.error && notice("bad", sentence(run.error)));
    fill(step, details(shown));
    fill(result, labelled("Input", run.input), labelled("Output", run.output));
    question.textContent = run.question;
    asking.hidden = !run.state.endsWith("required");
    cancel.hidden = Boolean(run.endedAt);
  }

  draw();
  if (!run.endedAt) {
    // It connects again by itself if the stream breaks.
    const events = new EventSource(`${api}/events`);
    signal.addEventListener("abort", () => events.close());
    events.onmessage = ({ data }) => {
      run = JSON.parse(data);
      if (run.endedAt) events.close();
      draw();
    };
    events.onerror = () => fill(trouble, notice("warn", "The connection was lost, so this may be behind."));
  }
  return page(
    run.name,
    marks,
    cancel,
    trouble,
    asking,
    h("div", "sections", picture, step, section("The whole run", null, result)),
  );
}

/** @param {StepRun} step */
const edgeKind = ({ state }) => (state === "pending" || state === "skipped" ? "dashed" : `${toneOf(state)} ${state}`);

/** @param {StepRun} step @param {boolean} isShown @param {() => void} onclick */
function box(step, isShown, onclick) {
  const text = h(
    "div",
    "",
    h("strong", "clip", step.id),
    h(
      "span",
      "clip muted",
      step.state === "completed" ? [h("span", "unseen", "Completed in "), took(step)] : spelled(step.state),
    ),
  );
  const tile = h("span", `tile ${toneOf(step.state)} ${step.state}`, icon(SYMBOLS[step.state] ?? "chat"));
  return h("button", { class: "node", "aria-pressed": isShown, onclick }, tile, text);
}

/** @param {StepRun} step */
function details(step) {
  const attempts = step.calls.flatMap((call) => [
    ...(call.failures ?? []).map(({ agent, error }) => [entryLink(agent), stateMark("failed"), sentence(error)]),
    ...(call.state === "failed" ? [] : [[entryLink(call.agent), stateMark(call.state), took(call)]]),
  ]);
  const agent = step.agent
    ? entryLink(step.agent)
    : step.calls.length > 0 && h("span", "muted", count(step.calls.length, "agent"));
  return section(
    `Step ${step.id}`,
    h("div", "marks", agent, stateMark(step.state), took(step) && h("span", "muted", took(step))),
    h(
      "div",
      "stack",
      step.error && notice("bad", sentence(step.error)),
      h("div", "pair", labelled("Input", step.input), labelled("Output", step.output)),
      attempts.length > 1 && table(["Agent", "State", "Result"], attempts),
    ),
  );
}

/** @param {string} name @param {unknown} value */
function labelled(name, value) {
  return h(
    "div",
    "field",
    h("h3", "hint", name),
    value == null ? h("div", "code", h("pre", "muted", "None")) : valueBlock(value),
  );
}
