// Builds elements. A string is always text here: nothing in the UI parses markup.

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes The classes, or attributes by name. A function under `onNAME` listens to that event.
 * @param {Child[]} children
 */
export function h(tag, attributes = "", ...children) {
  return dress(document.createElement(tag), attributes, children);
}

/**
 * @template {keyof SVGElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export function svg(tag, attributes = "", ...children) {
  return dress(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** Replaces an element's children. @param {Element} element @param {Child[]} children */
export function fill(element, ...children) {
  element.replaceChildren(gather(children, document.createDocumentFragment()));
}

/** An id that no other element has. */
export const uniqueId = () => `id-${++ids}`;
let ids = 0;

/** @template {HTMLElement | SVGElement} E @param {E} element @param {Attributes} attributes @param {Child} children */
function dress(element, attributes, children) {
  const named = typeof attributes === "string" ? { class: attributes || null } : attributes;
  for (const [name, value] of Object.entries(named)) {
    if (typeof value === "function") element.addEventListener(name.slice(2), value);
    // The content security policy refuses the attribute `style`, and lets properties be set one by one.
    else if (name === "style") Object.assign(element.style, value);
    else if (value != null && (value !== false || name.startsWith("aria-"))) {
      element.setAttribute(name, value === true && !name.startsWith("aria-") ? "" : String(value));
    }
  }
  return gather(children, element);
}

/** @template {ParentNode} Parent @param {Child} child @param {Parent} parent */
function gather(child, parent) {
  if (Array.isArray(child)) child.forEach((each) => gather(each, parent));
  else if (child instanceof Node) parent.append(child);
  else if (child != null && child !== false && child !== "") parent.append(String(child));
  return parent;
}
