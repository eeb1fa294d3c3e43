// A2A 1.0 over JSON-RPC, to the gateway or to the registry's own agent.

import { Refusal, asJson, request } from "./api.js";

/** `crypto.randomUUID` is missing from pages that came over plain HTTP. */
export const newId = () =>
  [...crypto.getRandomValues(new Uint32Array(4))].map((word) => word.toString(16).padStart(8, "0")).join("");

/** @param {string} method @param {unknown} params */
export const rpc = (method, params) => ({ jsonrpc: "2.0", id: 1, method, params });

/** Gives each JSON-RPC reply as it arrives, or the only one. @param {string} address @param {unknown} call @param {AbortSignal} [signal] @returns {AsyncGenerator<any, void, void>} */
export async function* replies(address, call, signal) {
  const response = await request(address, {
    method: "POST",
    body: asJson(call),
    headers: { "A2A-Version": "1.0" },
    signal,
  });
  if (!response.body || !response.headers.get("content-type")?.startsWith("text/event-stream"))
    return yield await response.json();
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  const broken = (/** @type {Error} */ error) =>
    Promise.reject(signal?.aborted ? error : new Refusal(0, "the stream broke off"));
  for (let rest = "", chunk; !(chunk = await reader.read().catch(broken)).done;) {
    const events = (rest + chunk.value).split(/\r?\n\r?\n/);
    rest = events.pop() ?? "";
    for (const event of events) {
      const data = event.split(/\r?\n/).filter((line) => line.startsWith("data:"));
      if (data.length) yield JSON.parse(data.map((line) => line.slice("data:".length)).join("\n"));
    }
  }
}

/** @param {any} reply @returns {unknown} */
export function resultOf(reply) {
  if (reply.error) throw new Refusal(502, String(reply.error.message));
  return reply.result;
}

/** @param {File} file */
export async function filePart(file) {
  const reader = new FileReader();
  await new Promise((resolve, reject) =>
    Object.assign(reader, { onload: resolve, onerror: () => reject(reader.error) }).readAsDataURL(file),
  );
  return {
    raw: String(reader.result).split(",").pop(),
    filename: file.name,
    mediaType: file.type || "application/octet-stream",
  };
}
