// The text of the snippets. Whatever comes from an entry is quoted for the language that it lands in.

import { gatewayApi, versionApi } from "../lib/api.js";
import { object, text } from "../lib/loose.js";
import { entryName, session } from "../lib/site.js";
import { isCallable } from "../lib/words.js";
import { pinOf } from "./frame.js";

/** @typedef {{title: string, lead: string, code: Record<string, string>}} Snippets */

const { address, guarded } = session;
/** A JSON string is a string in Python and JavaScript too. */
const quoted = JSON.stringify;
const shell = (/** @type {string} */ text) =>
  /^\w[\w@+=:./-]*$/.test(text) ? text : `'${text.replaceAll("'", String.raw`'\''`)}'`;
const curl = (/** @type {string} */ url, /** @type {string[]} */ ...options) =>
  [`curl ${shell(url)}`, ...(guarded ? ['-H "Authorization: Bearer $CARDEX_TOKEN"'] : []), ...options].join(" \\\n  ");
/** Without `--`, a group named `--file=..` would be an option. @param {string} command @param {string[]} words */
function cardex(command, ...words) {
  const [server, operands] = [`--server ${shell(address)}`, words.map(shell).join(" ")];
  const hasDash = words.some((word) => word.startsWith("-"));
  return `cardex ${command} ${hasDash ? `${server} -- ${operands}` : `${operands} ${server}`}`;
}
const PYTHON_CLIENT = `httpx.AsyncClient(timeout=300${guarded ? `, headers={"Authorization": f"Bearer {os.environ['CARDEX_TOKEN']}"}` : ""})`;

/** @param {Entry} entry @param {Version} version @returns {Snippets[]} */
export function snippetsFor(entry, version) {
  const pin = pinOf(entry);
  const name = entryName(entry) + (pin ? `@${pin}` : "");
  const stored = `${address}/${versionApi(entry, pin ?? "branch=latest").replace("%3D", "=")}`;
  const type = entry.artifactType;
  const fetching = {
    title: type === "AGENT_SKILL" ? "Install it" : "Fetch its document",
    lead: "It comes byte for byte as it was published.",
    code:
      type === "AGENT_SKILL"
        ? {
            cardex: cardex("pull --to .agents/skills", name),
            curl: curl(`${stored}/content`, "--output skill.zip"),
          }
        : { curl: curl(`${stored}/content`), cardex: cardex("get", name) },
  };
  const own = isCallable(type)
    ? calling(entry, version, name)
    : type === "MCP_SERVER"
      ? connecting(entry, version)
      : type === "PROMPT_TEMPLATE"
        ? rendering(version, stored)
        : null;
  const finding = {
    title: "Let an assistant find it",
    lead: "The registry is an MCP server, with tools to search and read every entry.",
    code: mcpClients("cardex", `${address}/mcp`),
  };
  return /** @type {Snippets[]} */ ([own ?? [], fetching, finding].flat());
}

/** @param {Entry} entry @param {Version} version @param {string} name */
function calling(entry, version, name) {
  const url = `${address}/${gatewayApi("agents", entry, pinOf(entry))}`;
  const example =
    version.parts.flatMap((part) => part.examples).find((text) => /^\w[^\p{C}]{0,200}$/u.test(text)) ?? "Hello";
  const body = { message: { messageId: "1", role: "ROLE_USER", parts: [{ text: example }] } };
  const imports = guarded ? "import os\n" : "";
  const code = {
    curl: curl(`${url}/message:send`, "-H 'A2A-Version: 1.0'", `--json ${shell(quoted(body))}`),
    Python: `# pip install a2a-sdk
import asyncio
${imports}
import httpx
from a2a.client import ClientConfig, create_client
from a2a.helpers import new_text_message
from a2a.types import Role, SendMessageRequest


async def main():
    async with ${PYTHON_CLIENT} as http:
        client = await create_client(${quoted(url)}, ClientConfig(httpx_client=http))
        message = new_text_message(${quoted(example)}, role=Role.ROLE_USER)
        async for event in client.send_message(SendMessageRequest(message=message)):
            print(event)


asyncio.run(main())`,
    JavaScript: `// npm install @a2a-js/sdk
import { Message } from "@a2a-js/sdk";
import { ClientFactory, DefaultAgentCardResolver, JsonRpcTransportFactory } from "@a2a-js/sdk/client";

${
  guarded
    ? `const fetchImpl = (url, init = {}) => {
  const headers = new Headers(init.headers);
  headers.set("Authorization", \`Bearer \${process.env.CARDEX_TOKEN}\`);
  return fetch(url, { ...init, headers });
};`
    : "const fetchImpl = fetch;"
}
const factory = new ClientFactory({
  cardResolver: new DefaultAgentCardResolver({ fetchImpl }),
  transports: [new JsonRpcTransportFactory({ fetchImpl })],
});
const client = await factory.createFromUrl(${quoted(`${url}/`)});
const message = Message.fromJSON({
  messageId: crypto.randomUUID(),
  role: "ROLE_USER",
  parts: [{ text: ${quoted(example)} }],
});
for await (const event of client.sendMessageStream({ message })) console.log(JSON.stringify(event));`,
    // ADK refuses a fetched card that lists a gRPC address, as the gateway's do.
    ADK: `# pip install 'google-adk[a2a]' 'a2a-sdk>=1'
${imports}import httpx
from a2a.types import AgentCard, AgentInterface
from google.adk.agents.remote_a2a_agent import RemoteA2aAgent

gateway = AgentInterface(
    url=${quoted(url)},
    protocol_binding="JSONRPC",
    protocol_version="1.0",
)
# Give it to another agent in sub_agents, or run it as it is.
root_agent = RemoteA2aAgent(
    name=${quoted(entry.artifactId.replace(/\W/g, "_").replace(/^(?=\d|user$)/, "agent_"))},
    description=${quoted(entry.description ?? text(object(version.document).description))},
    agent_card=AgentCard(supported_interfaces=[gateway]),
    httpx_client=${PYTHON_CLIENT},
)`,
    cardex: cardex("call", name, example),
  };
  return {
    title: "Call it",
    lead: "The gateway speaks A2A 1.0 and 0.3 for it, whatever it speaks itself, and applies the registry's policies.",
    code,
  };
}

/** @param {Entry} entry @param {Version} version */
function connecting(entry, version) {
  if (!version.interfaces.length) return null;
  const url = `${address}/${gatewayApi("mcp", entry, pinOf(entry))}`;
  const lead = "The gateway passes each tool call on, under the registry's policies.";
  return {
    title: "Connect to it",
    lead,
    code: mcpClients(entry.artifactId.replace(/\W+/g, "-").replace(/^-/, ""), url),
  };
}

/** @param {Version} version @param {string} stored */
function rendering(version, stored) {
  const variables = Object.fromEntries((version.keys.variable ?? []).map((name) => [name, "…"]));
  const code = { curl: curl(`${stored}/render`, `--json ${shell(quoted({ variables }))}`) };
  return { title: "Render it", lead: "The reply has the text, and what is wrong with the values.", code };
}

/** @param {string} name @param {string} url */
function mcpClients(name, url) {
  const headers = guarded ? { Authorization: "Bearer YOUR_API_KEY" } : undefined;
  const json = (/** @type {unknown} */ value) => JSON.stringify(value, null, 2);
  return {
    "Claude Code": `claude mcp add --transport http ${shell(name)} ${shell(url)}${guarded ? ' \\\n  --header "Authorization: Bearer $CARDEX_TOKEN"' : ""}`,
    Cursor: json({ mcpServers: { [name]: { url, headers } } }),
    "VS Code": json({ servers: { [name]: { type: "http", url, headers } } }),
    "Gemini CLI": json({ mcpServers: { [name]: { httpUrl: url, headers } } }),
  };
}
