// Runs the Cardex binary. `cargo xtask conformance` sets the two variables.

import assert from "node:assert/strict";
import { execFile, spawn } from "node:child_process";
import { mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout } from "node:timers/promises";
import { promisify } from "node:util";

export const ADMIN_KEY = "the-admin-key";
export const V3 = "/apis/registry/v3";

const { CONFORMANCE_BINARY: BINARY, CONFORMANCE_SHARED: SHARED } = process.env;
const isSetting = (name) => /^(CARDEX|APICURIO|QUARKUS|OTEL)_/.test(name);
const environment = Object.fromEntries(Object.entries(process.env).filter(([name]) => !isSetting(name)));

/** What a program prints after a greeting. */
export async function greeting(child, words) {
  for await (const line of createInterface({ input: child.stdout })) {
    if (line.startsWith(words)) return (child.stdout.resume(), line.slice(words.length).trim());
  }
  throw new Error(`${child.spawnfile} did not start`);
}

/** A server on a free loopback port. Its own requests carry the admin key, if the settings have it. */
export async function startCardex(settings = {}) {
  const cwd = mkdtempSync(join(tmpdir(), "cardex-ui-"));
  const env = { ...environment, CARDEX_SEARCH_MODEL: "off", ...settings };
  const child = spawn(BINARY, ["serve", "--listen", "127.0.0.1:0"], { cwd, env, stdio: ["ignore", "pipe", "ignore"] });
  const stop = () => (child.kill("SIGKILL"), rmSync(cwd, { recursive: true, force: true, maxRetries: 3 }));
  process.on("exit", stop);
  const url = await greeting(child, "Cardex is listening on ");

  async function send(method, path, body, key = settings.CARDEX_AUTH_ADMIN_KEY) {
    const isRaw = typeof body === "string" || body instanceof Blob;
    const type = isRaw ? "text/plain" : "application/json";
    const headers = { "content-type": type, ...(key && { "x-api-key": key }) };
    const reply = await fetch(url + path, { method, headers, body: isRaw ? body : JSON.stringify(body) });
    const text = await reply.text();
    assert(reply.ok, `${method} ${path}: ${reply.status} ${text}`);
    return text && JSON.parse(text);
  }

  function publish(entry, document, query = "", key = undefined) {
    const [group, id] = entry.split("/");
    const body = document.constructor === Object ? new Blob([JSON.stringify(document, null, 2)]) : document;
    return send("POST", `/api/v1/groups/${group}/entries?id=${id}&${query}`, body, key);
  }

  function run(...words) {
    const client = { CARDEX_SERVER: url, CARDEX_TOKEN: settings.CARDEX_AUTH_ADMIN_KEY, XDG_CONFIG_HOME: cwd };
    return promisify(execFile)(BINARY, words, { cwd, env: { ...environment, ...client } });
  }

  /** Nothing contacts the addresses in these: they are neither probed nor called. */
  async function loadCorpus() {
    for (const folder of ["agent-cards", "mcp-servers", "mcp-tools", "skills"]) {
      const path = join(SHARED, "corpus", folder);
      // Some files are flawed on purpose, so the command fails after it has published the rest.
      await run("publish", ...readdirSync(path).map((name) => join(path, name)), "--group", folder).catch(() => {});
    }
  }

  return { url, folder: cwd, send, get: (path) => send("GET", path), publish, run, loadCorpus, stop };
}

/** Asks until the answer is true. */
export async function until(ask) {
  for (const deadline = Date.now() + 60_000; !(await ask()); await setTimeout(100)) {
    assert(Date.now() < deadline, `it never came true: ${ask}`);
  }
}
