// Sends the messages that it reads, a line each, with the official JavaScript SDK, and prints each answer.

import { randomUUID } from "node:crypto";
import { createInterface } from "node:readline";

import { Role, TaskState } from "@a2a-js/sdk";
import { ClientFactory, JsonRpcTransportFactory, RestTransportFactory } from "@a2a-js/sdk/client";
import { GrpcTransportFactory } from "@a2a-js/sdk/client/grpc";

const transports = { JSONRPC: JsonRpcTransportFactory, "HTTP+JSON": RestTransportFactory, GRPC: GrpcTransportFactory };
const clients = {};

function content(part) {
  if (Array.isArray(part)) return { $case: "raw", value: Buffer.from(part) };
  return { $case: typeof part === "string" ? "text" : "data", value: part };
}

async function streamed(client, request) {
  let result;
  for await (const { payload } of client.sendMessageStream(request)) {
    if (payload.$case === "statusUpdate") result.status = payload.value.status;
    else if (payload.$case === "artifactUpdate") result.artifacts.push(payload.value.artifact);
    else result = payload.value;
  }
  return result;
}

function answer(result) {
  const values = (said) => said.parts.map((part) => part.content.value);
  if (!result.status) return { state: "message", parts: values(result) };
  return {
    state: TaskState[result.status.state].replace("TASK_STATE_", "").toLowerCase().replace("_", "-"),
    parts: values(result.artifacts[0] ?? result.status.message),
    task: result.id,
    context: result.contextId,
  };
}

for await (const line of createInterface({ input: process.stdin })) {
  const [binding, streaming, parts, skill, earlier] = JSON.parse(line);
  clients[binding] ??= await new ClientFactory({ transports: [new transports[binding]()] }).createFromUrl(process.argv[2]);
  const message = {
    messageId: randomUUID(),
    role: Role.ROLE_USER,
    parts: parts.map((part) => ({ content: content(part), filename: "", mediaType: "" })),
    metadata: { skill },
    taskId: earlier?.task ?? "",
    contextId: earlier?.context ?? "",
    extensions: [],
    referenceTaskIds: [],
  };
  const [client, request] = [clients[binding], { tenant: "", message }];
  console.log(JSON.stringify(answer(await (streaming ? streamed(client, request) : client.sendMessage(request)))));
}
