// Requests to the registry's HTTP APIs, which are the same that every other client uses.

import { answers, path, withQuery } from "./site.js";

export const V3 = "apis/registry/v3";
const REVISION = "cardex-revision";
const CATCH_UP_MILLISECONDS = 5000;

/** Sent back for a while after a change, so that any replica shows it. */
let written = { revision: "", until: 0 };

export class Refusal extends Error {
  /** @param {number} status 0 if there was no reply. @param {string} message @param {Problem[]} problems */
  constructor(status, message, problems = []) {
    super(message);
    this.status = status;
    this.problems = problems;
  }
}

/** An entry in our own API. @param {Named} entry */
export const entryApi = (entry) => path`api/v1/groups/${entry.groupId}/entries/${entry.artifactId}`;

/** An entry in Apicurio's API. @param {Named} entry */
export const artifactApi = (entry) => V3 + path`/groups/${entry.groupId}/artifacts/${entry.artifactId}`;

/** @param {Named} entry @param {string} version */
export const versionApi = (entry, version) => artifactApi(entry) + path`/versions/${version}`;

/** @param {"agents" | "mcp"} kind @param {Named} entry @param {string | null} [version] */
export function gatewayApi(kind, { groupId, artifactId }, version) {
  return path`gateway/${kind}/${groupId}/${artifactId}` + (version ? path`/versions/${version}` : "");
}

/** @param {string} address @param {Parameters_} [parameters] @param {AbortSignal} [signal] @returns {Promise<any>} */
export async function get(address, parameters, signal) {
  const whole = withQuery(address, parameters);
  const answer = answers.get(whole);
  return answer ? JSON.parse(answer) : (await request(whole, { signal })).json();
}

/**
 * @param {string} method @param {string} address
 * @param {unknown} [body] A blob is sent as it is, and anything else as JSON.
 * @param {AbortSignal} [signal]
 * @returns {Promise<any>}
 */
export async function send(method, address, body, signal) {
  const reply = await request(address, { method, body: body instanceof Blob ? body : asJson(body), signal });
  written = { revision: reply.headers.get(REVISION) ?? "", until: Date.now() + CATCH_UP_MILLISECONDS };
  return reply.status === 204 ? null : reply.json();
}

/** @param {unknown} value */
export function asJson(value) {
  return value === undefined ? undefined : new Blob([JSON.stringify(value)], { type: "application/json" });
}

/** Fetches, and throws a `Refusal` that names the cause. @param {string} address @param {RequestInit} options */
export async function request(address, options) {
  const headers = new Headers(options.headers);
  if (written.revision && Date.now() < written.until) headers.set(REVISION, written.revision);
  const reply = await fetch(address, { ...options, headers }).catch((error) => {
    throw options.signal?.aborted ? error : new Refusal(0, "the registry cannot be reached");
  });
  if (reply.ok || reply.type === "opaqueredirect") return reply;
  const body = await reply.json().catch(() => ({}));
  // Apicurio's errors have a `name`, A2A's an `error`, and ours a `detail`.
  const message = (body.name ? body.title : body.detail) ?? body.error?.message;
  const causes = body.causes?.map((/** @type {any} */ cause) => ({ path: cause.context, message: cause.description }));
  throw new Refusal(reply.status, message ?? `the registry answered ${reply.status}`, body.problems ?? causes);
}

/** Starts requests of which only the last counts: each call cancels the one before. @param {AbortSignal} page */
export function latestOnly(page) {
  let current = new AbortController();
  return () => {
    current.abort();
    current = new AbortController();
    return AbortSignal.any([page, current.signal]);
  };
}

/** Waits, and throws once the signal is aborted. @param {number} milliseconds @param {AbortSignal} signal */
export async function pause(milliseconds, signal) {
  await new Promise((resolve) => setTimeout(resolve, milliseconds));
  signal.throwIfAborted();
}
