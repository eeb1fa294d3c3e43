// A conversation with one agent, over several turns.

import { filePart, newId, replies, resultOf, rpc } from "../lib/a2a.js";
import { fill, h } from "../lib/dom.js";
import { checkbox, input, textarea } from "../parts/forms.js";
import { icon } from "../parts/icons.js";
import { Turn } from "../parts/turn.js";
import { button, empty, iconButton, toast, typeTile } from "../parts/widgets.js";

/** @typedef {{title: string, lead: Child, type: string, address: string, streams: boolean, examples: string[]}} Agent */
/** @typedef {{turn: Turn, abort: AbortController}} Running */

/** @param {Agent} agent @param {Visit} visit */
export function conversation(agent, { query, signal }) {
  const box = textarea(
    { rows: 1, "aria-label": "Message", placeholder: "Send a message…", "data-focus": true, onkeydown },
    query.get("message") ?? "",
  );
  const asData = input();
  const chooser = input({
    type: "file",
    multiple: true,
    hidden: true,
    onchange: () => attach([...files, ...(chooser.files ?? [])]),
  });
  const attached = h("div", "tags grow");
  const sender = h("button", { class: "button primary square", "aria-label": "Send" }, icon("send"));
  const stopper = Object.assign(iconButton("stop", "Stop", stop), { hidden: true });
  const suggestion = (/** @type {string} */ example) =>
    button(example, () => ((box.value = example), box.focus()), "suggestion");
  const opening = empty(
    "chat",
    "Start the conversation",
    "Each message goes to the real agent, under your name.",
    agent.examples.slice(0, 4).map(suggestion),
  );
  const log = h("div", { class: "turns", role: "log", "aria-label": "Conversation" }, opening);
  const composer = h(
    "form",
    { class: "composer", onsubmit: (/** @type {Event} */ event) => (event.preventDefault(), submit().catch(toast)) },
    box,
    h(
      "div",
      "line",
      iconButton("clip", "Attach a file", () => chooser.click()),
      chooser,
      checkbox("Send as JSON data", asData),
      attached,
      stopper,
      sender,
    ),
  );
  /** @type {File[]} */
  let files = [];
  /** The last turn that the agent answered. @type {Turn | undefined} */
  let last;
  /** @type {Running | undefined} */
  let running;

  async function submit() {
    const [typed, sent] = [box.value, files];
    const written = typed.trim() ? [asData.checked ? { data: JSON.parse(typed) } : { text: typed }] : [];
    const parts = [...written, ...(await Promise.all(sent.map(filePart)))];
    if (running || !parts.length) return;
    const ids = { contextId: last?.contextId || undefined, taskId: last?.isWaiting ? last.taskId : undefined };
    const message = { messageId: newId(), role: "ROLE_USER", parts, ...ids };
    const call = rpc(agent.streams ? "SendStreamingMessage" : "SendMessage", { message });
    const turn = new Turn(parts, call, typeTile(agent.type));
    box.value = "";
    attach([]);
    opening.remove();
    log.append(turn.element);
    scrollTo(0, document.body.scrollHeight);
    const error = await follow(turn, call);
    if (turn.contextId || turn.taskId) last = turn;
    if (error && !box.value) {
      box.value = typed;
      attach(sent);
    }
    await turn.finish(error);
  }

  /** Returns what went wrong, if anything. @param {Turn} turn @param {unknown} call */
  async function follow(turn, call) {
    const abort = new AbortController();
    setRunning({ turn, abort });
    try {
      for await (const reply of replies(agent.address, call, AbortSignal.any([signal, abort.signal]))) {
        turn.record(reply);
        turn.apply(resultOf(reply));
      }
    } catch (error) {
      return abort.signal.aborted ? undefined : error;
    } finally {
      setRunning(undefined);
    }
  }

  /** Closing a stream does not stop a task, so the agent is asked to. */
  async function stop() {
    if (!running) return;
    const { turn, abort } = running;
    try {
      for await (const reply of turn.taskId
        ? replies(agent.address, rpc("CancelTask", { id: turn.taskId }), AbortSignal.timeout(10_000))
        : []) {
        turn.record(reply);
        turn.apply({ task: resultOf(reply) });
      }
    } catch (error) {
      toast(/** @type {Error} */ (error));
    }
    abort.abort();
    box.focus();
  }

  /** @param {Running | undefined} now */
  function setRunning(now) {
    running = now;
    [sender.hidden, stopper.hidden] = [Boolean(now), !now];
  }

  /** @param {File[]} chosen */
  function attach(chosen) {
    files = chosen;
    chooser.value = "";
    const remove = (/** @type {File} */ file) => attach(files.filter((other) => other !== file));
    fill(
      attached,
      files.map((file) => button([h("span", "clip", file.name), icon("close")], () => remove(file), "small")),
    );
  }

  /** @param {KeyboardEvent} event */
  function onkeydown(event) {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    composer.requestSubmit();
  }

  // It follows an answer that grows, unless the reader has scrolled up.
  let height = 0;
  const growth = new ResizeObserver(() => {
    if (height && scrollY + innerHeight >= height - 80) scrollTo(0, document.body.scrollHeight);
    height = document.body.scrollHeight;
  });
  growth.observe(log);
  signal.addEventListener("abort", () => growth.disconnect());
  return [log, h("div", "composer-dock", composer)];
}
