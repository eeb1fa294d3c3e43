// A picture of what uses an entry, on the left, and of what it uses, on the right.

import { entryApi, get } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { entryName, entryPage, parseEntry } from "../lib/site.js";
import { count } from "../lib/words.js";
import { graph } from "../parts/graph.js";
import { icon } from "../parts/icons.js";
import { empty, notice, section, typeTile } from "../parts/widgets.js";
import { asked, contentFrame, loadEntry } from "./frame.js";

const LIMIT = 40;

/** @param {Visit} visit */
export default async function references(visit) {
  const entry = await loadEntry(visit);
  return contentFrame(entry, "references", async (version) => {
    const which = { version: asked(entry, visit), limit: LIMIT };
    /** @type {[Dependants, Dependencies]} */
    const [users, used] = await Promise.all([
      get(`${entryApi(entry)}/dependants`, which, visit.signal),
      get(`${entryApi(entry)}/dependencies`, which, visit.signal),
    ]);
    if (!users.count && !used.dependencies.length) {
      const how =
        "Entries are joined by references, by urn:apicurio: links in their documents, and by the steps of workflows.";
      return h("div", "card", empty("workflow", "It uses nothing, and nothing uses it", how));
    }
    const legend = h("div", "legend", h("span", "solid", "Pinned"), h("span", "dashed", "Follows the latest"));
    const title = `Used by ${count(users.count, "entry", "entries")}, and uses ${used.dependencies.length}`;
    const isCut = users.count > LIMIT || used.truncated;
    return [
      section(title, legend, picture(entry, version, users.dependants, used.dependencies)),
      isCut && notice("info", `The nearest ${LIMIT} on each side are shown.`),
    ];
  });
}

/** @param {Entry} entry @param {Version} version @param {Dependant[]} users @param {Dependencies["dependencies"]} used */
function picture(entry, version, users, used) {
  const centre = `${entryName(entry)}@${version.id}`;
  const nodes = new Map([[centre, { id: centre, column: 0, element: box(centre, entry.artifactType, true) }]]);
  // A user may name any version of this entry.
  const known = (/** @type {string} */ name) => (nodes.has(name) ? name : centre);
  const add = (
    /** @type {string} */ id,
    /** @type {string | null} */ type,
    /** @type {string} */ beside,
    /** @type {number} */ step,
  ) => {
    if (!nodes.has(id))
      nodes.set(id, { id, column: (nodes.get(known(beside))?.column ?? 0) + step, element: box(id, type) });
  };
  users.forEach((user) => add(user.entry, user.artifactType, user.uses, -1));
  used.forEach((target) => add(target.entry, target.artifactType, target.usedBy, 1));
  const edges = [
    ...users.map((user) => ({ from: user.entry, to: known(user.uses), kind: user.pinned ? "" : "dashed" })),
    ...used.map((target) => ({ from: target.usedBy, to: target.entry, kind: target.pinned ? "" : "dashed" })),
  ];
  return graph("What uses this entry, and what it uses", [...nodes.values()], edges);
}

/** @param {string} name @param {string | null} type */
function box(name, type, isCentre = false) {
  const target = parseEntry(name);
  const detail = type ? `${target.groupId} · ${target.version}` : "Cannot be found";
  const text = h("div", "", h("strong", "clip", target.artifactId), h("span", "clip muted", detail));
  if (!type) return h("div", { class: "node missing", title: name }, h("span", "tile", icon("alert")), text);
  const href = entryPage(target, isCentre ? "" : "references", { version: target.version });
  return h("a", { class: isCentre ? "node current" : "node", href, title: name }, typeTile(type), text);
}
