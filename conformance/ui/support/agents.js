// Mock agents on loopback, which speak A2A 1.0 over JSON-RPC. They are the only agents that these tests call.

import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

const ANSWERS = {
  sentiment: "frustrated",
  "issue-analyzer": "A parcel is nine days late, and tracking has stopped. Priority: high.",
  "policy-finder": "Late deliveries: refund the shipping, and send a replacement after ten days.",
  "reply-writer":
    "We are sorry that your parcel is late. We have refunded the shipping, and a replacement leaves tomorrow.",
};
const TRANSLATION = [
  "Guten Morgen! ",
  "Ihre Bestellung ist **unterwegs**.\n\n",
  "- Register: formal (`Sie`)\n- Source: English",
];

const said = (text) => ({ messageId: randomUUID(), role: "ROLE_AGENT", parts: [{ text }] });

export async function startAgents() {
  const [cards, calls, gates] = [new Map(), [], new Map()];

  /** The translator asks for a language, and then streams. Any other answers at once, or else repeats the message. */
  async function* answer(name, { message }) {
    const ids = { taskId: message.taskId ?? randomUUID(), contextId: message.contextId ?? randomUUID() };
    if (name !== "translator") {
      await gates.get(name);
      return yield { message: { ...said(ANSWERS[name] ?? message.parts[0].text), contextId: ids.contextId } };
    }
    const update = (state, message) => ({
      statusUpdate: { ...ids, status: { state: `TASK_STATE_${state}`, message } },
    });
    yield { task: { id: ids.taskId, contextId: ids.contextId, status: { state: "TASK_STATE_WORKING" } } };
    if (!message.taskId) return yield update("INPUT_REQUIRED", said("Into which language?"));
    for (const [place, text] of TRANSLATION.entries()) {
      yield {
        artifactUpdate: { ...ids, append: place > 0, artifact: { artifactId: "translation", parts: [{ text }] } },
      };
      await gates.get(name);
    }
    yield update("COMPLETED");
  }

  const server = createServer(async (request, response) => {
    const name = request.url.split("/")[1];
    const reply = (body) => response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify(body));
    if (request.method === "GET" && cards.has(name) && request.url.endsWith("/agent-card.json"))
      return reply(cards.get(name));
    if (request.method !== "POST" || !cards.has(name)) return response.writeHead(404).end();
    const { id, method, params } = await json(request);
    calls.push({ name, method, params });
    const wrapped = (result) => ({ jsonrpc: "2.0", id, result });
    if (method === "CancelTask") return reply(wrapped({ id: params.id, status: { state: "TASK_STATE_CANCELED" } }));
    if (!params?.message || params.message.parts[0].text === "Fail") return response.writeHead(500).end();
    if (method === "SendMessage" && params.message.taskId) {
      const { taskId: id, contextId } = params.message;
      const artifacts = [{ artifactId: "translation", parts: [{ text: TRANSLATION.join("") }] }];
      return reply(wrapped({ task: { id, contextId, status: { state: "TASK_STATE_COMPLETED" }, artifacts } }));
    }
    if (method === "SendMessage") return reply(wrapped((await answer(name, params).next()).value));
    response.writeHead(200, { "content-type": "text/event-stream" });
    for await (const event of answer(name, params)) response.write(`data: ${JSON.stringify(wrapped(event))}\n\n`);
    response.end();
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  const url = `http://127.0.0.1:${server.address().port}`;

  return {
    url,
    calls,
    /** A card for an agent that now answers. Each skill is its id, description, tags and an example. */
    card(id, name, description, skills, more = {}) {
      const titled = (id) => id[0].toUpperCase() + id.slice(1).replaceAll("-", " ");
      cards.set(id, {
        name,
        description,
        version: "1.0.0",
        supportedInterfaces: [{ url: `${url}/${id}`, protocolBinding: "JSONRPC", protocolVersion: "1.0" }],
        capabilities: { streaming: id === "translator" },
        defaultInputModes: ["text/plain"],
        defaultOutputModes: ["text/plain"],
        skills: skills.map(([id, description, tags, ...examples]) => ({
          id,
          name: titled(id),
          description,
          tags,
          examples,
        })),
        ...more,
      });
      return cards.get(id);
    },
    /** Makes an agent wait, until the function that this returns is called. */
    hold(name) {
      let release;
      gates.set(name, new Promise((resolve) => (release = resolve)));
      return release;
    },
    stop: () => server.close().closeAllConnections(),
  };
}
