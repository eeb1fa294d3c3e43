// What an entry is and does, beside the facts about it.

import { h } from "../lib/dom.js";
import { object, text } from "../lib/loose.js";
import { withQuery } from "../lib/site.js";
import { size, spelled } from "../lib/words.js";
import { markdown } from "../parts/markdown.js";
import { facts, section, tags, time, webLink } from "../parts/widgets.js";
import { interfaces, outline, parts, security } from "./abilities.js";
import { VISIBILITY_LABEL, contentFrame, loadEntry } from "./frame.js";
import { prompt } from "./prompt.js";
import { standing } from "./standing.js";
import { workflow } from "./workflow.js";

/** @param {Visit} visit */
export default async function overview(visit) {
  const entry = await loadEntry(visit);
  return contentFrame(entry, "", async (version) => {
    const about = entry.about.length > 0 && h("div", "about", markdown(entry.about));
    const body = h("div", "sections", about, await ofType(entry, version, visit));
    // A graph takes the whole width.
    return h(
      "div",
      entry.artifactType === "WORKFLOW" ? "columns single" : "columns",
      body,
      h("aside", { "aria-label": "Facts" }, details(entry, version)),
    );
  });
}

/** @param {Entry} entry @param {Version} version @param {Visit} visit @returns {Promise<Child>} */
async function ofType(entry, version, visit) {
  switch (entry.artifactType) {
    case "AGENT_CARD":
      return [parts("Skills", entry, version), interfaces(version), security(version)];
    case "MCP_SERVER":
    case "MCP_TOOL":
    case "ENDPOINT":
      return [parts("Tools", entry, version), interfaces(version)];
    case "AGENT_SKILL":
      return (
        version.instructions &&
        section("Instructions", null, h("div", "card card-body", markdown(version.instructions)))
      );
    case "PROMPT_TEMPLATE":
      return prompt(entry, version, visit.signal);
    case "WORKFLOW":
      return workflow(entry, version, visit.signal);
    default:
      return outline(entry, version);
  }
}

/** @param {Entry} entry @param {Version} version */
function details(entry, version) {
  const document = object(version.document);
  const provider = object(document.provider);
  const filters = (/** @type {string} */ key, /** @type {string} */ filter) => {
    const link = (/** @type {string} */ value) =>
      h("a", { class: "tag", href: withQuery("./", { [filter]: value }) }, value);
    return version.keys[key] && h("div", "tags", version.keys[key].slice(0, 24).map(link));
  };
  const website = text(document.documentationUrl ?? document.websiteUrl ?? object(document.repository).url);
  const labels = Object.entries(entry.labels).filter(([key]) => key !== VISIBILITY_LABEL);
  const rules = Object.entries(entry.rulesInForce).map(
    ([rule, level]) => `${spelled(rule)}: ${spelled(level).toLowerCase()}`,
  );
  return facts([
    ...standing(entry, version),
    ["Published", [time(version.createdOn), version.createdBy && ` by ${version.createdBy}`]],
    ["Owner", entry.owner],
    ["Provider", text(provider.organization) && webLink(text(provider.url), text(provider.organization))],
    ["Documentation", website && webLink(website)],
    ["Capabilities", filters("capability", "capability")],
    ["Takes", filters("inputmode", "inputMode")],
    ["Gives", filters("outputmode", "outputMode")],
    ["Tags", entry.artifactType !== "AGENT_CARD" && filters("tag", "tag")],
    ["Licence", version.keys.license?.join(", ")],
    ["Labels", tags(labels.map(([key, value]) => (value ? `${key}=${value}` : key)))],
    ["Rules", rules.length > 0 && rules.map((rule) => h("div", "", rule))],
    ["Document", [version.dialect && `Dialect ${version.dialect} · `, size(version.size)]],
  ]);
}
