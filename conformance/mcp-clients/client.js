// Drives an official TypeScript client through the plan on standard input, and prints what it saw.

import { json } from "node:stream/consumers";

const { sdk, mode, url, command, credentials, calls, prompt } = await json(process.stdin);

const modules = {
  1: ["sdk/client/index.js", "sdk/client/streamableHttp.js", "sdk/client/stdio.js"],
  2: ["client", "client/stdio"],
}[sdk];
const loaded = await Promise.all(modules.map((name) => import(`@modelcontextprotocol/${name}`)));
const library = Object.assign({}, ...loaded);
const { Client, ClientCredentialsProvider, StdioClientTransport, StreamableHTTPClientTransport } = library;
const authProvider = credentials && new ClientCredentialsProvider(credentials);

const client = new Client({ name: "conformance", version: "1" }, { versionNegotiation: { mode } });
await client.connect(
  command
    ? new StdioClientTransport({ command, args: ["mcp", "--server", url] })
    : new StreamableHTTPClientTransport(new URL(`${url}/mcp`), { authProvider }),
);

const seen = { version: client.getNegotiatedProtocolVersion?.(), tools: await client.listTools(), calls: [] };
for (const call of calls) {
  seen.calls.push(await client.callTool(call));
}
seen.prompts = await client.listPrompts();
seen.prompt = await client.getPrompt(prompt);
await client.close();
console.log(JSON.stringify(seen));
