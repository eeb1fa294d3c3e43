// How types, times and amounts are put into words.

/** The singular, the plural, and the icon, whose name also picks the colour. @type {Record<string, string[]>} */
const TYPES = {
  AGENT_CARD: ["Agent", "Agents", "agent"],
  MCP_SERVER: ["MCP server", "MCP servers", "server"],
  AGENT_SKILL: ["Skill", "Skills", "skill"],
  PROMPT_TEMPLATE: ["Prompt", "Prompts", "prompt"],
  WORKFLOW: ["Workflow", "Workflows", "workflow"],
  MCP_TOOL: ["MCP tool", "MCP tools", "server"],
  ENDPOINT: ["Endpoint", "Endpoints", "globe"],
  MODEL_SCHEMA: ["Model schema", "Model schemas"],
  JSON: ["JSON Schema"],
  OPENAPI: ["OpenAPI"],
  ASYNCAPI: ["AsyncAPI"],
  AVRO: ["Avro"],
  PROTOBUF: ["Protobuf"],
  GRAPHQL: ["GraphQL"],
  THRIFT: ["Thrift"],
  OPENRPC: ["OpenRPC"],
  WSDL: ["WSDL"],
  XSD: ["XSD"],
  XML: ["XML"],
  KCONNECT: ["Kafka Connect"],
  ICEBERG_TABLE: ["Iceberg table", "Iceberg tables"],
  ICEBERG_VIEW: ["Iceberg view", "Iceberg views"],
  ODCS_CONTRACT: ["Data contract", "Data contracts"],
};

export const TYPE_NAMES = Object.keys(TYPES);

export const ROLES = [
  ["reader", "Reader"],
  ["developer", "Developer"],
  ["admin", "Admin"],
];

/** @param {string} type */
export function kindOf(type) {
  const [one = type, many = one, icon = "schema"] = TYPES[type] ?? [];
  return { one, many, icon };
}

/** Whether a message can be sent to an entry of this type. @param {string} type */
export const isCallable = (type) => type === "AGENT_CARD" || type === "WORKFLOW";

/** Digits in threes. `Intl` would take longer to start than a page takes to draw. @param {number} amount */
export const number = (amount) => String(amount).replace(/\B(?=(\d{3})+$)/g, ",");

/** @param {number} amount @param {string} one */
export const count = (amount, one, many = `${one}s`) => `${number(amount)} ${amount === 1 ? one : many}`;

/** @param {string} text */
export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** `INPUT_REQUIRED` as "Input required". @param {string} name */
export const spelled = (name) => capital(name.toLowerCase().replace(/[_-]/g, " "));

/** A message of the API as a sentence. @param {string} text */
export const sentence = (text) => (/^[a-z]+[ ,]/.test(text) ? capital(text) : text).replace(/(?<![.?!])$/, ".");

/** `1.0` as "v1.0". @param {string} version */
export const versionName = (version) => version.replace(/^\d/, "v$&");

/** @param {number} bytes */
export function size(bytes) {
  if (bytes < 1024) return `${bytes} B`;
  return bytes < 1 << 20 ? `${(bytes / 1024).toFixed(1)} KiB` : `${(bytes / (1 << 20)).toFixed(1)} MiB`;
}

/** @param {number} milliseconds */
export function duration(milliseconds) {
  if (milliseconds < 1000) return `${Number(milliseconds.toFixed(milliseconds < 10 ? 1 : 0))} ms`;
  return milliseconds < 120_000 ? `${(milliseconds / 1000).toFixed(1)} s` : `${Math.round(milliseconds / 60_000)} min`;
}

/** @param {Date} time */
export function relative(time) {
  const minutes = Math.abs(Date.now() - time.getTime()) / 60_000;
  if (minutes < 1) return time.getTime() > Date.now() + 2000 ? "in a moment" : "just now";
  if (minutes > 60 * 24 * 45) return time.toISOString().slice(0, 10);
  const [length, unit] = minutes < 60 ? [1, "minute"] : minutes < 60 * 24 ? [60, "hour"] : [60 * 24, "day"];
  const span = count(Math.round(minutes / length), unit);
  return time.getTime() < Date.now() ? `${span} ago` : `in ${span}`;
}
