// Reads published documents and agents' replies, whose members may be missing or of any type.

/** @param {unknown} value @returns {Record<string, any>} */
export const object = (value) => (value && typeof value === "object" && !Array.isArray(value) ? value : {});

/** @param {unknown} value @returns {any[]} */
export const list = (value) => (Array.isArray(value) ? value : []);

/** @param {unknown} value */
export const objects = (value) => list(value).map(object);

/** @param {unknown} value */
export const text = (value) => (value == null || typeof value === "object" ? "" : String(value));

/** The members of an object whose values are objects too. @param {unknown} value @returns {[string, Record<string, any>][]} */
export const members = (value) => Object.entries(object(value)).map(([name, member]) => [name, object(member)]);
