// The head and the tabs that all pages of an entry share.

import { entryApi, get } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { entryName, entryPage, withQuery } from "../lib/site.js";
import { isCallable, kindOf, spelled, versionName } from "../lib/words.js";
import { icon } from "../parts/icons.js";
import { healthMark, signatureMark } from "../parts/marks.js";
import { badge, empty, linkButton, notice, typeTile } from "../parts/widgets.js";

export const VISIBILITY_LABEL = "apicurio.agent.visibility";

/** @type {Record<string, Tone>} */
const STATE_TONES = { ENABLED: "good", DRAFT: "info", DEPRECATED: "warn", SUNSET: "bad", DISABLED: "bad" };

/** @param {string} state */
export const stateBadge = (state) => badge(spelled(state), STATE_TONES[state]);

/** @param {Visit} visit @returns {Named} */
export const named = ({ params }) => ({ groupId: params.groupId, artifactId: params.artifactId });

/** @param {Entry} entry */
const titleOf = (entry) => entry.name ?? entry.version?.name ?? entry.artifactId;

/** @param {Visit} visit @returns {Promise<Entry>} */
export const loadEntry = (visit) => get(entryApi(named(visit)), { version: visit.query.get("version") }, visit.signal);

/**
 * How to ask for the version that is shown. The latest goes unnamed, as in the answers that the shell holds.
 * @param {Entry} entry
 * @param {Visit} visit
 */
export const asked = (entry, visit) => (entry.latest ? visit.query.get("version") : entry.version?.id);

/** The version that links should keep to, unless it is the latest. @param {Entry} entry */
export const pinOf = (entry) => (entry.version?.id === entry.latest ? undefined : entry.version?.id);

/** For a tab that shows a version's content. @param {Entry} entry @param {string} tab @param {(version: Version) => Child | Promise<Child>} content */
export async function contentFrame(entry, tab, content) {
  const { version } = entry;
  if (version && version.state !== "DISABLED") return frame(entry, tab, await content(version));
  const why = version ? "The content of a disabled version is not served." : "This entry has no version yet.";
  return frame(entry, tab, h("div", "card", empty("file", "Nothing to show", why)));
}

/** @param {Entry} entry @param {string} current @param {Child[]} content */
export function frame(entry, current, ...content) {
  const { artifactType: type, version } = entry;
  const pin = { version: pinOf(entry) };
  /** @type {[string, Child, boolean][]} */
  const tabs = [
    ["", "Overview", true],
    ["use", "Use", true],
    ["files", type === "AGENT_SKILL" ? "Files" : "Document", true],
    ["versions", ["Versions", h("span", "amount", entry.versionCount)], true],
    ["references", "References", true],
    ["activity", "Activity", isCallable(type) || type === "MCP_SERVER"],
    ["settings", "Settings", entry.mayChange],
  ];
  const links = tabs
    .filter(([, , shown]) => shown)
    .map(([tab, label]) =>
      h("a", { href: entryPage(entry, tab, pin), "aria-current": tab === current ? "page" : null }, label),
    );
  // On a phone the tabs scroll.
  const bar = h("nav", { class: "tabs", "aria-label": "This entry" }, links);
  new ResizeObserver(() => (bar.scrollLeft = (links.find((link) => link.ariaCurrent)?.offsetLeft ?? 0) - 140)).observe(
    bar,
  );
  const talk = withQuery("playground", { agent: entryName(entry), ...pin });
  return h(
    "div",
    "page",
    h(
      "nav",
      { class: "crumbs", "aria-label": "Where this is" },
      h("a", { href: "./" }, "Catalog"),
      h("a", { href: withQuery("./", { group: entry.groupId }) }, entry.groupId),
      h("span", "clip", entry.artifactId),
    ),
    h(
      "div",
      "page-head entry-head",
      typeTile(type),
      h(
        "div",
        "",
        h("h1", "", titleOf(entry)),
        h(
          "div",
          "marks",
          h("span", "muted", kindOf(type).one),
          version && h("span", "tag", versionName(version.id)),
          version && version.state !== "ENABLED" && stateBadge(version.state),
          entry.health && healthMark(entry.health.state),
          version && signatureMark(version.signature.state),
          entry.visibility !== "entitled" &&
            badge([icon(entry.visibility === "public" ? "globe" : "lock"), spelled(entry.visibility)]),
        ),
      ),
      h(
        "div",
        "actions",
        entry.mayChange && linkButton("New version", withQuery("publish", { entry: entryName(entry) })),
        isCallable(type) && entry.mayCall && !entry.retired && linkButton([icon("play"), "Try it"], talk, "primary"),
      ),
    ),
    bar,
    entry.retired &&
      notice("warn", "This entry was deleted. It is kept as history, and publishing it again revives it."),
    pin.version &&
      entry.latest &&
      notice(
        "info",
        `This is version ${pin.version}. `,
        h("a", { class: "link", href: entryPage(entry, current) }, `The latest is ${entry.latest}.`),
      ),
    content,
  );
}
