// One message of a conversation and the answer to it, which grows as events arrive.

import { send } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { object, objects, text } from "../lib/loose.js";
import { count, duration } from "../lib/words.js";
import { valueBlock } from "./code.js";
import { icon } from "./icons.js";
import { markdown } from "./markdown.js";
import { stateMark } from "./marks.js";
import { button, disclosure, failed, webLink } from "./widgets.js";

const KEPT_EVENTS = 500;

export class Turn {
  taskId = "";
  contextId = "";
  state = "";
  /** How many replies have come. */
  events = 0;
  /** The agent's latest message, and its artifacts by id. @type {Map<string, Record<string, any>[]>} */
  #said = new Map();
  #began = performance.now();
  #frame = 0;
  #answer = h(
    "div",
    "answer",
    h("span", { class: "typing", role: "img", "aria-label": "Waiting for the agent" }, h("i"), h("i"), h("i")),
  );
  #facts = h("span", "turn-facts");
  #raw = h("div", { class: "raw", hidden: true });

  /** @param {Record<string, any>[]} parts @param {unknown} call @param {Child} speaker */
  constructor(parts, call, speaker) {
    const toggle = button(
      "Raw messages",
      () => (toggle.ariaExpanded = String(!this.#raw.toggleAttribute("hidden"))),
      "small quiet",
    );
    toggle.ariaExpanded = "false";
    this.#raw.append(disclosure("Request", () => valueBlock(call)));
    const reply = h(
      "div",
      "reply",
      speaker,
      h("div", "grow", this.#answer, h("div", "turn-foot", this.#facts, toggle), this.#raw),
    );
    this.element = h(
      "div",
      "turn",
      h(
        "div",
        "asked",
        parts.map((part) => shown(part)),
      ),
      reply,
    );
  }

  get isWaiting() {
    return this.state.endsWith("required");
  }

  /** @param {any} reply */
  record(reply) {
    const kind = Object.keys(object(reply.result))[0] ?? "error";
    if (++this.events <= KEPT_EVENTS)
      this.#raw.append(disclosure([`Reply ${this.events}`, h("span", "tag", kind)], () => valueBlock(reply)));
  }

  /** @param {unknown} result */
  apply(result) {
    const { task, message, statusUpdate, artifactUpdate } = object(result);
    const event = object(task ?? message ?? statusUpdate ?? artifactUpdate);
    this.taskId = text(task ? event.id : event.taskId) || this.taskId;
    this.contextId = text(event.contextId) || this.contextId;
    if (event.status) {
      this.state = text(event.status.state).replace("TASK_STATE_", "").replaceAll("_", "-").toLowerCase();
      this.#said.delete("");
    }
    const words = message ?? object(event.status).message;
    if (words) this.#said.set("", objects(words.parts));
    for (const artifact of objects(task ? event.artifacts : event.artifact && [event.artifact])) {
      const id = `artifact ${text(artifact.artifactId)}`;
      this.#said.set(
        id,
        event.append ? joined(this.#said.get(id) ?? [], objects(artifact.parts)) : objects(artifact.parts),
      );
    }
    this.#frame ||= requestAnimationFrame(() => this.#draw());
  }

  /** Text is shown as it comes, and as Markdown once it is whole. @param {unknown} [error] */
  async finish(error) {
    cancelAnimationFrame(this.#frame);
    this.#draw();
    const took = duration(performance.now() - this.#began);
    this.#facts.append(h("span", "", took), h("span", "", count(this.events, "event")));
    if (!this.#said.size) fill(this.#answer, !error && h("p", "muted", "It gave no content."));
    if (error) this.#answer.append(failed(error));
    for (const plain of [...this.#answer.querySelectorAll(":scope > .said")].slice(0, 20)) {
      const tree = await send("POST", "api/v1/markdown", new Blob([plain.textContent])).catch(() => null);
      if (tree) plain.replaceWith(markdown(tree));
    }
  }

  #draw() {
    this.#frame = 0;
    const parts = [...this.#said.values()].flat();
    const hasText = parts.some((part) => "text" in part);
    if (parts.length)
      fill(
        this.#answer,
        parts.map((part) => shown(part, hasText)),
      );
    fill(this.#facts, this.state && stateMark(this.state));
  }
}

/** Text that is streamed in pieces is one text. @param {Record<string, any>[]} earlier @param {Record<string, any>[]} later */
function joined(earlier, later) {
  const [last, [first, ...rest]] = [earlier.at(-1), later];
  if (typeof last?.text !== "string" || typeof first?.text !== "string") return [...earlier, ...later];
  return [...earlier.slice(0, -1), { text: last.text + first.text }, ...rest];
}

/** A file is never shown or fetched, only offered. @param {Record<string, any>} part */
function shown(part, foldsData = false) {
  if ("text" in part) return h("p", "said", text(part.text));
  if ("data" in part) return foldsData ? disclosure("Data", () => valueBlock(part.data)) : valueBlock(part.data);
  const name = text(part.filename) || "file";
  if ("url" in part)
    return h("p", "line", icon("clip"), webLink(text(part.url), text(part.filename) || text(part.url)));
  const href = `data:application/octet-stream;base64,${text(part.raw)}`;
  return h("p", "line", icon("clip"), h("a", { class: "link", href, download: name }, name));
}
