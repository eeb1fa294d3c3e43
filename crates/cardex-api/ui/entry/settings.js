// Changes what is said about an entry, who sees it, its state and its rules.

import { artifactApi, entryApi, send, versionApi } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { entryName, go } from "../lib/site.js";
import { spelled } from "../lib/words.js";
import { confirm, field, form, input, rowsEditor, select, textarea } from "../parts/forms.js";
import { rulesForm } from "../parts/rules.js";
import { button, notice, section, toast } from "../parts/widgets.js";
import { VISIBILITY_LABEL, frame, loadEntry } from "./frame.js";

const VISIBILITIES = [
  ["public", "Public: anyone, without signing in"],
  ["entitled", "Entitled: whoever may read its group"],
  ["private", "Private: its owner and admins"],
];
const STATES =
  "A deprecated version is served with a warning. A sunset one is served only by its number, and a disabled one not at all.";

/** @param {Visit} visit */
export default async function settings(visit) {
  const entry = await loadEntry(visit);
  if (!entry.mayChange)
    return frame(
      entry,
      "settings",
      notice("info", "Only its owner, those who run its group and admins can change this entry."),
    );
  const sections = [
    section("Details", null, details(entry)),
    entry.version && section(`State of version ${entry.version.id}`, null, state(entry, entry.version)),
    section("Rules", null, rulesForm(`${artifactApi(entry)}/rules`, entry.rules, entry.rulesInForce)),
    !entry.retired && section("Delete", null, deletion(entry)),
  ];
  return frame(entry, "settings", h("div", "sections settings", sections));
}

/** @param {Entry} entry */
function details(entry) {
  // The API can replace these two, and cannot unset them.
  const name = input({ value: entry.name, placeholder: entry.version?.name, required: Boolean(entry.name) });
  const description = textarea(
    { placeholder: "The document's own", maxlength: 1024, required: Boolean(entry.description) },
    entry.description ?? "",
  );
  const visibility = select(VISIBILITIES, entry.visibility);
  const own = Object.entries(entry.labels).filter(([key]) => key !== VISIBILITY_LABEL);
  const labels = rowsEditor("label", own, ([key, value]) => [
    input({ value: key, placeholder: "Key", "aria-label": "Key of a label", required: true }),
    input({ value, placeholder: "Value", "aria-label": "Value of a label" }),
  ]);
  async function run() {
    const changed = (/** @type {string} */ typed, /** @type {string | null} */ stored) =>
      typed === (stored ?? "") ? undefined : typed;
    const shown = visibility.value === entry.visibility ? entry.labels[VISIBILITY_LABEL] : visibility.value;
    await send("PUT", artifactApi(entry), {
      name: changed(name.value, entry.name),
      description: changed(description.value, entry.description),
      labels: { ...Object.fromEntries(labels.values()), [VISIBILITY_LABEL]: shown },
    });
    toast("The details are saved.");
    go();
  }
  const labelled = h("fieldset", "", h("legend", "", "Labels"), labels.element);
  const pair = h("div", "pair", field("Name", name), field("Visibility", visibility));
  return h("div", "card", form({ submit: "Save details", run }, pair, field("Description", description), labelled));
}

/** @param {Entry} entry @param {Version} version */
function state(entry, version) {
  const states = new Set(["ENABLED", "DEPRECATED", "SUNSET", "DISABLED", version.state]);
  const choice = select(
    [...states].map((state) => [state, spelled(state)]),
    version.state,
  );
  async function run() {
    await send("PUT", `${versionApi(entry, version.id)}/state`, { state: choice.value });
    toast(`Version ${version.id} is ${choice.value.toLowerCase()}.`);
    go();
  }
  return h("div", "card", form({ submit: "Save state", run }, field("State", choice, STATES)));
}

/** @param {Entry} entry */
function deletion(entry) {
  const consequence =
    "It leaves search and discovery, and can no longer be called. Its history stays, unless this registry is set to erase.";
  async function run() {
    const { outcome } = await send("DELETE", entryApi(entry));
    toast(`${entryName(entry)} is ${outcome}.`);
    go("./");
  }
  const trigger = button(
    "Delete this entry",
    () => confirm(`Delete ${entryName(entry)}?`, consequence, "Delete", run),
    "risky",
  );
  return h("div", "card card-body line", h("p", "muted grow", consequence), trigger);
}
