// What the gateway signs in to agents with. A secret is only ever named here, never entered.

import { fill, h } from "../lib/dom.js";
import { field, input, items, select } from "../parts/forms.js";
import { controlsPage } from "./controls.js";

const GRANT = ["tokenUrl", "clientId", "secret", "scopes", "audience"];

/** The name of each kind, and the members that it takes. @type {Record<string, [string, string[]]>} */
const KINDS = {
  bearer: ["Bearer token", ["secret"]],
  "api-key": ["API key", ["secret", "header"]],
  basic: ["Basic", ["username", "secret"]],
  "client-credentials": ["OAuth 2 client credentials", GRANT],
  "id-token": ["OIDC ID token", GRANT],
  "service-account": ["Service account", ["secret", "audience"]],
  "workload-exchange": ["Exchange of the workload's token", [...GRANT, "subjectToken"]],
  "user-exchange": ["Exchange of the user's token", GRANT],
  "caller-token": ["Signed token that names the caller", ["header", "audience"]],
};

/** The label and the placeholder. @type {Record<string, string[]>} */
const MEMBERS = {
  secret: ["Where the secret is", "env:NAME or file:PATH"],
  header: ["Header", "The usual one"],
  username: ["User name"],
  tokenUrl: ["Token URL"],
  clientId: ["Client id"],
  scopes: ["Scopes", "Separated by commas"],
  audience: ["Audience"],
  subjectToken: ["Where the workload's token is", "file:PATH"],
};

/** @type {import("./controls.js").Kind} */
const CREDENTIALS = {
  plural: "credentials",
  noun: "credential",
  title: "Credentials",
  lead: "Each is tied to a URL prefix and to who may use it, so publishing another URL cannot draw it out.",
  symbol: "lock",
  none: "The gateway calls agents without signing in.",
  condition: "It says who may use the credential; true is everyone.",
  columns: { Kind: ({ auth }) => KINDS[auth.kind]?.[0], "Sent to": ({ prefix }) => h("span", "mono", prefix) },
  editor({ prefix: stored, auth = {} }) {
    const prefix = input({ type: "url", required: true, value: stored, placeholder: "https://agent.example/a2a" });
    const boxes = Object.fromEntries(
      Object.entries(MEMBERS).map(([name, [, placeholder]]) => [
        name,
        input({ placeholder, value: [auth[name]].flat().join(", ") }),
      ]),
    );
    const members = h("div", "pair");
    const show = () =>
      fill(
        members,
        KINDS[kind.value][1].map((name) => field(MEMBERS[name][0], boxes[name])),
      );
    const kind = select(
      Object.entries(KINDS).map(([name, [label]]) => [name, label]),
      auth.kind,
      { onchange: show },
    );
    show();
    const value = (/** @type {string} */ name) =>
      name === "scopes" ? items(boxes[name].value) : boxes[name].value.trim() || undefined;
    const typed = () => Object.fromEntries(KINDS[kind.value][1].map((name) => [name, value(name)]));
    return {
      fields: [h("div", "pair", field("Sent only to", prefix), field("Kind", kind)), members],
      read: () => ({
        prefix: prefix.value,
        auth: { ...(auth.kind === kind.value && auth), kind: kind.value, ...typed() },
      }),
    };
  },
};

/** @param {Visit} visit */
export default function credentials({ signal }) {
  return controlsPage(CREDENTIALS, signal);
}
