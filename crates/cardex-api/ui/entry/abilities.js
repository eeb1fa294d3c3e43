// The sections of an overview that a document gives: skills or tools, interfaces, security, and a schema's outline.

import { h } from "../lib/dom.js";
import { list, members, object, objects, text } from "../lib/loose.js";
import { entryName, entryPage, withQuery } from "../lib/site.js";
import { count, spelled } from "../lib/words.js";
import { copyButton } from "../parts/code.js";
import { icon } from "../parts/icons.js";
import { badge, disclosure, linkButton, section, table, tags } from "../parts/widgets.js";
import { pinOf } from "./frame.js";

/** By the `type` of A2A 0.3, or the wrapper of 1.0. @type {[RegExp, string][]} */
const SCHEMES = [
  [/apikey/i, "API key"],
  [/oauth2/i, "OAuth 2"],
  [/openid/i, "OpenID Connect"],
  [/m(utual)?tls/i, "Mutual TLS"],
  [/http/i, "HTTP"],
];

/** @param {string} title @param {Entry} entry @param {Version} version */
export function parts(title, entry, version) {
  const { document } = version;
  const tools = objects(
    [object(document).tools, object(object(document).result).tools, document, [document]].find(Array.isArray),
  );
  const schemas = new Map(tools.map((tool) => [tool.name, object(tool.inputSchema)]));
  const example = (/** @type {string} */ message) => {
    const href = withQuery("playground", {
      agent: entryName(entry),
      version: pinOf(entry),
      message: message.slice(0, 1000),
    });
    return entry.mayCall ? h("a", { class: "example", href }, icon("play"), message) : h("span", "example", message);
  };
  const part = (/** @type {Part} */ part) =>
    h(
      "li",
      "",
      h(
        "div",
        "part-title",
        h("h3", part.name ? "" : "mono", part.name || part.id),
        part.name && h("span", "mono muted", part.id),
      ),
      part.description && h("p", "", part.description),
      tags(part.tags),
      part.examples.length > 0 && h("div", "examples", part.examples.slice(0, 4).map(example)),
      parameters(schemas.get(part.id)),
    );
  const left = version.partCount - version.parts.length;
  return (
    version.partCount > 0 &&
    section(
      [title, h("span", "amount", version.partCount)],
      null,
      h(
        "ul",
        "card rows parts",
        version.parts.map(part),
        left > 0 && h("li", "muted", `The document has ${left} more.`),
      ),
    )
  );
}

/** @param {Record<string, any>} schema */
function parameters(schema = {}) {
  const amount = members(schema.properties).length;
  return amount > 0 && disclosure(count(amount, "parameter"), () => properties(schema));
}

/** @param {Record<string, any>} schema */
function properties(schema) {
  const rows = members(schema.properties).map(([name, property]) => [
    [h("span", "mono", name), " ", list(schema.required).includes(name) && badge("Required", "info")],
    h("span", "mono muted", list(property.type).map(text).join(" | ") || text(property.type ?? property.$ref)),
    text(property.description),
  ]);
  return rows.length > 0 && table(["Name", "Type", "Description"], rows.slice(0, 200));
}

/** @param {Version} version */
export function interfaces(version) {
  const rows = version.interfaces.map(({ url, protocolBinding, protocolVersion }) =>
    h(
      "li",
      "line",
      badge([protocolBinding, protocolVersion && ` ${protocolVersion}`]),
      h("span", "mono grow", url),
      copyButton(url, "Copy the address"),
    ),
  );
  return rows.length > 0 && section("Interfaces", null, h("ul", "card rows", rows.slice(0, 50)));
}

/** @param {Version} version */
export function security(version) {
  const card = object(version.document);
  const rows = members(card.securitySchemes ?? card.security_schemes).map(([name, stated]) => {
    const [kind, scheme] = text(stated.type) ? [text(stated.type), stated] : (members(stated)[0] ?? ["", {}]);
    const place = text(scheme.name) && `${text(scheme.name)} in the ${text(scheme.in ?? scheme.location)}`;
    const detail =
      place || text(scheme.scheme ?? scheme.openIdConnectUrl) || Object.keys(object(scheme.flows)).join(", ");
    return [SCHEMES.find(([pattern]) => pattern.test(kind))?.[1] ?? kind, name, detail];
  });
  // Cards from before 0.2 only name their schemes.
  rows.push(...list(object(card.authentication).schemes).map((scheme) => [text(scheme), "", ""]));
  const line = (/** @type {string[]} */ [kind, name, detail]) =>
    h(
      "li",
      "line",
      icon("lock"),
      h("strong", "", kind),
      h("span", "muted grow", detail),
      name && h("span", "tag", name),
    );
  const none = h(
    "li",
    "line muted",
    version.document ? "The card asks for no credentials." : "See the document, which is too large to sum up.",
  );
  return section("Security", null, h("ul", "card rows", rows.length ? rows.map(line) : none));
}

/** What a schema or an API description defines. @param {Entry} entry @param {Version} version */
export function outline(entry, version) {
  const fields = properties(object(version.document));
  const kinds = Object.entries(version.keys).filter(([kind]) => !(fields && kind === "property"));
  const rows = kinds.map(([kind, values = []]) => h("li", "", h("h3", "", spelled(kind)), tags(values)));
  const open = linkButton("Open the document", entryPage(entry, "files", { version: pinOf(entry) }), "small");
  return [
    fields && section("Properties", open, fields),
    (rows.length > 0 || !fields) &&
      section(
        "Defines",
        !fields && open,
        h("ul", "card rows parts", rows.length ? rows : h("li", "muted", "Nothing in it is indexed.")),
      ),
  ];
}
