// What the server said when it sent the page, and the addresses within the UI. All are relative to the root.

/** @type {{pages: {path: string, module: string}[], session: Session, answers: Record<string, string>}} */
const boot = JSON.parse(document.getElementById("boot")?.textContent ?? "");
export const pages = boot.pages;
export const session = boot.session;
/** The API's answers to what the first page asks, by address. */
export const answers = new Map(Object.entries(boot.answers));

export const root = new URL(document.baseURI);

/** A tag for templates that encodes each value as one segment. @param {TemplateStringsArray} texts @param {unknown[]} values */
export function path(texts, ...values) {
  return String.raw({ raw: texts }, ...values.map((value) => encodeURIComponent(String(value))));
}

/** Adds the parameters that have a value; a list is repeated. @param {string} address @param {Parameters_} parameters */
export function withQuery(address, parameters = {}) {
  const pairs = Object.entries(parameters).flatMap(([name, values]) =>
    [values].flat().flatMap((value) => (value || value === 0 ? [[name, String(value)]] : [])),
  );
  return pairs.length ? `${address}?${new URLSearchParams(pairs)}` : address;
}

/** Where in its list a page starts. @param {URLSearchParams} query */
export const offsetIn = (query) => Math.max(0, Math.floor(Number(query.get("offset"))) || 0);

/** @param {Named} entry @param {string} [tab] @param {Parameters_} [parameters] */
export function entryPage({ groupId, artifactId }, tab, parameters) {
  return withQuery(path`entries/${groupId}/${artifactId}` + (tab ? `/${tab}` : ""), parameters);
}

/** Reads `GROUP/ID[@VERSION]`. @param {string} name @returns {Named & {version?: string}} */
export function parseEntry(name) {
  const [, groupId = "default", artifactId = name, version] = /^([^/]*)\/(.*?)(?:@([^@]*))?$/s.exec(name) ?? [];
  return { groupId, artifactId, version };
}

/** @param {Named} entry */
export const entryName = (entry) => `${entry.groupId}/${entry.artifactId}`;

/** The page that is shown, from the root on. */
export const here = () => `/${location.pathname.slice(root.pathname.length)}`;

export const signInPage = () => withQuery("sign-in", { return: here() + location.search });

/** Shows another page, or without an address the same one with fresh data. @param {string} [address] */
export function go(address) {
  dispatchEvent(new CustomEvent("cardex:go", { detail: address }));
}

/** Puts a page's state in the address, without showing the page anew. @param {Parameters_} parameters */
export function remember(parameters, { asStep = false } = {}) {
  history[asStep ? "pushState" : "replaceState"](null, "", withQuery(location.pathname, parameters));
}
