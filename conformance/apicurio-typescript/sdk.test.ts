// Apicurio's TypeScript SDK, which gzips what it sends, registers and finds an agent.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { test, type TestContext } from "node:test";

import { RegistryClientFactory } from "@apicurio/apicurio-registry-sdk";

const CARD = JSON.stringify({
  name: "Translator",
  supportedInterfaces: [{ url: "https://translator.example", protocolBinding: "JSONRPC", protocolVersion: "1.0" }],
  skills: [{ id: "translation", name: "Translation" }],
});

async function connect(context: TestContext) {
  const folder = mkdtempSync(join(tmpdir(), "cardex-"));
  const server = spawn(process.env.CONFORMANCE_BINARY ?? "", ["serve", "--listen", "127.0.0.1:0"], {
    cwd: folder,
    env: { CARDEX_SEARCH_MODEL: "off" },
    stdio: ["ignore", "pipe", "ignore"],
  });
  context.after(async () => {
    server.kill("SIGKILL");
    await once(server, "exit");
    rmSync(folder, { recursive: true });
  });
  const [greeting] = await once(createInterface(server.stdout), "line");
  return RegistryClientFactory.createRegistryClient(`${greeting.split(" ").pop()}/apis/registry/v3`);
}

test("an agent is registered once, and found by its skill", async (context) => {
  const client = await connect(context);
  const firstVersion = { version: "1.0.0", content: { contentType: "application/json", content: CARD } };
  const register = () =>
    client.groups
      .byGroupId("ai-agents")
      .artifacts.post(
        { artifactId: "my-agent", artifactType: "AGENT_CARD", firstVersion },
        { queryParameters: { ifExists: "FIND_OR_CREATE_VERSION" } },
      );
  const [created, again] = [await register(), await register()];
  assert.deepEqual([created?.version?.globalId, again?.version?.globalId], [1, 1]);

  const found = await client.wellKnown.agents.get({ queryParameters: { skill: ["translation"], limit: 10 } });
  assert.deepEqual(
    found?.agents?.map((agent) => [agent.name, agent.supportedInterfaces?.[0].url]),
    [["Translator", "https://translator.example"]],
  );
  const stored = await client.wellKnown.agents.byGroupId("ai-agents").byArtifactId("my-agent").get();
  assert.equal(new TextDecoder().decode(stored), CARD);
});

test("the registry's own card and its errors are understood", async (context) => {
  const client = await connect(context);
  assert.equal((await client.wellKnown.agentJson.get())?.skills?.length, 5);
  await assert.rejects(client.groups.byGroupId("absent").get(), { nameEscaped: "GroupNotFoundException", status: 404 });
});
