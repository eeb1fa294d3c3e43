// A version's document, or the files of a skill.

import { entryApi, get, versionApi } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { entryPage } from "../lib/site.js";
import { size, spelled } from "../lib/words.js";
import { copyButton, listing } from "../parts/code.js";
import { icon } from "../parts/icons.js";
import { markdown } from "../parts/markdown.js";
import { empty, notice, switcher } from "../parts/widgets.js";
import { asked, contentFrame, loadEntry, pinOf } from "./frame.js";

/** @param {Visit} visit */
export default async function files(visit) {
  const entry = await loadEntry(visit);
  return contentFrame(entry, "files", async (version) => {
    /** @type {Files} */
    const found = await get(
      `${entryApi(entry)}/files`,
      { version: asked(entry, visit), path: visit.query.get("path") },
      visit.signal,
    );
    const address = (/** @type {string} */ path) => entryPage(entry, "files", { version: pinOf(entry), path });
    const links = found.files.map(({ path, size: bytes }) =>
      h(
        "a",
        { href: address(path), "aria-current": path === found.path ? "page" : null },
        icon("file"),
        h("span", "grow", path),
        h("span", "muted", size(bytes)),
      ),
    );
    const findings = found.findings.map(({ severity, path, line, detail }) =>
      h(
        "li",
        "",
        `${spelled(severity)}: ${detail}, in `,
        h("a", { class: "link", href: address(path) }, path),
        `, line ${line}`,
      ),
    );
    return [
      findings.length > 0 && notice("warn", h("strong", "", "The scan found:"), h("ul", "", findings)),
      found.truncated && notice("info", "Only the start of this file is shown. The download has all of it."),
      h(
        "div",
        found.path ? "browser" : "",
        found.path && h("nav", { "aria-label": "Files" }, links),
        viewer(entry, version, found),
      ),
    ];
  });
}

/** @param {Entry} entry @param {Version} version @param {Files} file */
function viewer(entry, version, { path, text, markdown: tree }) {
  const source = () =>
    text === null
      ? empty("file", "This is not text", "Download it to open it.")
      : listing(text, { plain: Boolean(tree) });
  const preview = () => tree && h("div", "card-body", markdown(tree));
  const body = h("div", "", preview() ?? source());
  const download = {
    class: "button quiet square",
    href: `${versionApi(entry, version.id)}/content`,
    download: `${entry.artifactId}-${version.id}${path ? ".zip" : ""}`,
    "aria-label": "Download this version",
    title: "Download this version",
  };
  const head = h(
    "div",
    "card-head",
    h("span", "mono grow clip", path || version.mediaType),
    tree && switcher("View", ["Preview", "Source"], (view) => fill(body, view === "Source" ? source() : preview())),
    text !== null && copyButton(text),
    h("a", download, icon("download")),
  );
  return h("div", "card", head, body);
}
