// Publishes a document that is typed, pasted or dropped. It is checked as it changes, under the rules that will apply.

import { latestOnly, pause, request, send, versionApi } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { entryPage, go, parseEntry, path, withQuery } from "../lib/site.js";
import { TYPE_NAMES, capital, count, kindOf, sentence, size } from "../lib/words.js";
import { editor } from "../parts/editor.js";
import { checkbox, field, form, input, select } from "../parts/forms.js";
import { icon } from "../parts/icons.js";
import { button, empty, failed, notice, toast } from "../parts/widgets.js";
import { EXAMPLES } from "./examples.js";

const TYPING_MILLISECONDS = 200;
const EDITED_BYTES = 1 << 20;
/** @type {Record<string, string>} */
const OUTCOMES = {
  created: "Ready to publish as",
  updated: "Ready to add the version",
  revived: "Ready to revive",
  unchanged: "The same is already published as",
};

/** @param {Visit} visit */
export async function documentForm({ query, signal }) {
  const target = query.has("entry") ? parseEntry(query.get("entry") ?? "") : null;
  const base = target && (await startingPoint(target, signal));
  const group = input({ value: target?.groupId ?? query.get("group"), placeholder: "default" });
  const id = input({ value: target?.artifactId, placeholder: "From its name" });
  const version = input({ placeholder: "Its own" });
  const type = select([["", "Detect"], ...TYPE_NAMES.map((name) => [name, kindOf(name).one])]);
  const draft = input();
  const text = editor(
    "Document",
    "Paste JSON, YAML, a SKILL.md or a schema, or drop a file here.",
    () => ((file = null), check()),
  );
  const [body, verdict, start] = [
    h("div", "", text.element),
    h("div", { class: "stack", "aria-live": "polite" }),
    latestOnly(signal),
  ];
  /** Until it is edited, a file is sent byte for byte. @type {Blob | null} */
  let file = null;
  let fallbackName = "";

  const address = (/** @type {string} */ action) =>
    withQuery(path`api/v1/groups/${group.value.trim() || "default"}/${action}`, {
      id: id.value.trim(),
      version: version.value.trim(),
      type: type.value,
      draft: draft.checked,
      fallbackName,
      reference: base?.references,
    });
  const content = () => file ?? new Blob([text.text()], { type: mediaTypeOf(text.text()) });

  async function check() {
    const current = start();
    // One must not replace the reader's own work.
    examples.hidden = content().size > 0 && !Object.values(EXAMPLES).includes(text.text());
    if (!content().size)
      return fill(verdict, notice("plain", "Problems show here as you type. Nothing is saved until you publish."));
    try {
      await pause(TYPING_MILLISECONDS, current);
      /** @type {Rehearsal} */
      const rehearsal = await send("POST", address("check"), content(), current);
      text.mark(rehearsal.problems, rehearsal.refusal ? "bad" : "warn");
      fill(verdict, outcome(rehearsal), problemList(rehearsal, text.jumpTo));
    } catch (error) {
      if (!current.aborted) fill(verdict, failed(error));
    }
  }

  /** @param {Blob} given */
  async function take(given, name = "") {
    const decoded = given.size <= EDITED_BYTES ? decode(await given.arrayBuffer()) : null;
    file = new Blob([given], { type: decoded === null ? given.type : mediaTypeOf(decoded) });
    fallbackName = name.replace(/\.[^.]*$/, "");
    text.set(decoded ?? "");
    const back = button("Type instead", () => take(new Blob()));
    fill(
      body,
      decoded === null
        ? empty("file", name || "The latest version", `${size(given.size)}. It is sent as it is.`, back)
        : text.element,
    );
    check();
  }

  async function run() {
    if (!content().size) throw new Error("there is no document yet");
    /** @type {Published} */
    const published = await send("POST", address("entries"), content());
    toast(
      published.outcome === "unchanged" ? `${published.entry} was there already.` : `${published.entry} is published.`,
    );
    go(entryPage(published, "", { version: published.version }));
  }

  const takeFirst = (/** @type {FileList | null | undefined} */ files) =>
    files?.[0] && take(files[0], files[0].name).catch(toast);
  const chooser = input({ type: "file", hidden: true, onchange: () => takeFirst(chooser.files) });
  const example = (/** @type {string} */ name) =>
    button(capital(name), () => take(new Blob([EXAMPLES[name]])), "small quiet");
  const examples = h(
    "div",
    "examples-bar",
    h("span", "muted wide-only", "Examples"),
    Object.keys(EXAMPLES).map(example),
  );
  const sheet = h(
    "div",
    {
      class: "card drop",
      ondragover: (/** @type {DragEvent} */ event) =>
        event.dataTransfer?.types.includes("Files") && (event.preventDefault(), sheet.classList.add("over")),
      ondragleave: () => sheet.classList.remove("over"),
      ondrop: (/** @type {DragEvent} */ event) => (
        sheet.classList.remove("over"),
        takeFirst(event.dataTransfer?.files) && event.preventDefault()
      ),
    },
    h(
      "div",
      "card-head",
      button([icon("upload"), "Choose a file"], () => chooser.click(), "small"),
      chooser,
      h("span", "grow"),
      examples,
    ),
    body,
  );
  await take(base?.content ?? new Blob([EXAMPLES[query.get("example") ?? ""] ?? ""]));
  const fields = h(
    "div",
    { class: "pair", oninput: check },
    field("Group", group),
    field("Id", id),
    field("Version", version),
    field("Type", type),
  );
  const side = h(
    "div",
    "stack",
    h("div", "card", form({ submit: "Publish", run, beside: checkbox("As a draft", draft) }, fields)),
    verdict,
  );
  return h("div", "publishing", sheet, side);
}

/** The latest version of an entry, to make the next one from. @param {Named} entry @param {AbortSignal} signal */
async function startingPoint(entry, signal) {
  const read = (/** @type {string} */ part) => request(`${versionApi(entry, "branch=latest")}/${part}`, { signal });
  const replies = await Promise.all([read("content"), read("references")]).catch((error) => {
    if (error.status !== 404) throw error;
  });
  if (!replies) return null;
  const spelled = (/** @type {Named & {name: string, version?: string}} */ { name, groupId, artifactId, version }) =>
    `${name}=${groupId ?? "default"}/${artifactId}${version ? `@${version}` : ""}`;
  return {
    content: await replies[0].blob(),
    references: /** @type {string[]} */ ((await replies[1].json()).map(spelled)),
  };
}

/** @param {Rehearsal} rehearsal */
function outcome({ accepted, refusal, problems }) {
  if (!accepted) return notice("bad", h("strong", "", "It would be refused. "), sentence(refusal ?? ""));
  const warnings = problems.length > 0 && `, with ${count(problems.length, "warning")}`;
  const detail = h("p", "muted", kindOf(accepted.artifactType).one, warnings);
  return notice(warnings ? "warn" : "good", OUTCOMES[accepted.outcome], " ", h("span", "mono", accepted.entry), detail);
}

/** @param {Rehearsal} rehearsal @param {(position: NonNullable<Problem["position"]>) => void} jumpTo */
function problemList({ problems }, jumpTo) {
  const line = (/** @type {Problem} */ { path, message, position }) =>
    h(
      "li",
      "",
      position && button(`Line ${position.line}`, () => jumpTo(position), "small"),
      h("div", "grow", sentence(message), h("p", "mono muted", path)),
    );
  return (
    problems.length > 0 &&
    h("ul", { class: "card rows problems", "aria-label": "Problems" }, problems.slice(0, 50).map(line))
  );
}

/** Null if it is not text. @param {ArrayBuffer} bytes */
function decode(bytes) {
  const [first, second] = new Uint8Array(bytes);
  const encoding =
    first === 0xff && second === 0xfe ? "utf-16le" : first === 0xfe && second === 0xff ? "utf-16be" : "utf-8";
  try {
    const text = new TextDecoder(encoding, { fatal: true }).decode(bytes);
    return text.includes("\0") ? null : text;
  } catch {
    return null;
  }
}

/** @param {string} text */
function mediaTypeOf(text) {
  if (/^\s*[{[]/.test(text)) return "application/json";
  if (/^\s*</.test(text)) return "application/xml";
  if (/^---\r?\n[^]*\n---/.test(text)) return "text/markdown";
  return /^[\w$-]+:(\s|$)/m.test(text) ? "application/x-yaml" : "text/plain";
}
