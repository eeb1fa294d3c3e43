// An agent on the official JavaScript SDK. It prints its JSON-RPC, HTTP+JSON and gRPC addresses.

import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { promisify } from "node:util";

import { AgentCard, Message, Task, TaskArtifactUpdateEvent, TaskStatusUpdateEvent } from "@a2a-js/sdk";
import { AgentEvent, DefaultRequestHandler, InMemoryTaskStore } from "@a2a-js/sdk/server";
import { UserBuilder, agentCardHandler, jsonRpcHandler, restHandler } from "@a2a-js/sdk/server/express";
import { A2AService, grpcService } from "@a2a-js/sdk/server/grpc";
import { Server, ServerCredentials } from "@grpc/grpc-js";
import express from "express";

const said = (text) => ({ messageId: randomUUID(), role: "ROLE_AGENT", parts: [{ text }] });

const greeter = {
  async execute({ taskId, contextId, task, userMessage }, bus) {
    const { value } = userMessage.parts[0].content;
    if (value === "echo") return bus.publish(AgentEvent.message(Message.fromJSON(said(value))));
    const update = (status) =>
      bus.publish(AgentEvent.statusUpdate(TaskStatusUpdateEvent.fromJSON({ taskId, contextId, status })));
    bus.publish(AgentEvent.task(Task.fromJSON({ id: taskId, contextId, status: { state: "TASK_STATE_WORKING" } })));
    if (!task) return update({ state: "TASK_STATE_INPUT_REQUIRED", message: said("Whom?") });
    for (const [text, append] of [["Hello, ", false], [Buffer.from(value).toString(), true]]) {
      const artifact = { artifactId: "greeting", parts: [{ text }] };
      bus.publish(AgentEvent.artifactUpdate(TaskArtifactUpdateEvent.fromJSON({ taskId, contextId, artifact, append })));
    }
    update({ state: "TASK_STATE_COMPLETED" });
  },
};

const [app, grpc] = [express(), new Server()];
const listener = app.listen(0, "127.0.0.1");
// Closing an idle connection could cross the next request on it.
listener.keepAliveTimeout = 0;
await once(listener, "listening");
const url = `http://127.0.0.1:${listener.address().port}`;
const grpcPort = await promisify(grpc.bindAsync.bind(grpc))("127.0.0.1:0", ServerCredentials.createInsecure());
const addresses = { JSONRPC: `${url}/rpc`, "HTTP+JSON": `${url}/rest`, GRPC: `127.0.0.1:${grpcPort}` };

const supportedInterfaces = Object.entries(addresses).map(([protocolBinding, url]) => ({
  url,
  protocolBinding,
  protocolVersion: "1.0",
}));
const card = AgentCard.fromJSON({ name: "Greeter", capabilities: { streaming: true }, supportedInterfaces });
const requestHandler = new DefaultRequestHandler(card, new InMemoryTaskStore(), greeter);
const options = { requestHandler, userBuilder: UserBuilder.noAuthentication };
app.use("/.well-known/agent-card.json", agentCardHandler({ agentCardProvider: requestHandler }));
app.use("/rpc", jsonRpcHandler(options));
app.use("/rest", restHandler(options));
grpc.addService(A2AService, grpcService(options));
console.log(...Object.values(addresses));
