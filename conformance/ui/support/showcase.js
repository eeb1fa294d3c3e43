// A small registry with something on every page. All of its entries were written for these tests.

import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

import { startAgents } from "./agents.js";
import { ADMIN_KEY, V3, startCardex, until } from "./server.js";

export const COMPLAINT = "My parcel is nine days late and nobody answers.";

const WORKFLOW = `name: Complaint desk
description: Reads a complaint, finds the policy that applies, and drafts the reply.
version: 1.0.0
steps:
  - {id: sentiment, agent: support/sentiment, message: "{{original}}"}
  - {id: analysis, agent: support/issue-analyzer@1.0.0, message: "{{original}} The customer is {{sentiment}}."}
  - {id: policy, agent: support/policy-finder, message: "{{original}} The customer is {{sentiment}}."}
  - {id: reply, agent: support/reply-writer, message: "{{analysis}}\\n{{policy}}"}
output: "{{reply}}"
`;

const PROMPT = `templateId: apology
name: Apology
description: Drafts an apology in the house style.
template: |
  Write a {{tone}} apology to a customer about this: {{problem}}
  {{#if words}}Use at most {{words}} words.{{/if}}
variables:
  problem: {required: true, description: What went wrong}
  tone: {enum: [warm, formal], default: warm}
  words: {type: integer, minimum: 10}
`;

const SKILL = {
  "SKILL.md": `---
name: expense-report
description: Turns a folder of receipts into an expense report that follows the travel policy.
license: Apache-2.0
---

# Expense report

Use this when someone comes back from a trip with **receipts** to claim.

## Steps

1. Read each receipt, and note its date, total and currency.
2. Convert with \`scripts/convert.py\`.
3. Flag what is over the limits.

| Kind | Limit per day |
|---|---|
| Meals | 60 EUR |
| Hotel | 180 EUR |
`,
  "scripts/convert.py": 'import sys\n\n# Rates are passed in.\nprint(float(sys.argv[1]) * float(sys.argv[2]), "EUR")\n',
  "references/policy.md": "# Travel policy\n\nTrains come before planes.\n",
};

const tool = (name, description, properties) => ({
  name,
  description,
  inputSchema: { type: "object", properties, required: Object.keys(properties).slice(0, 1) },
});
const text = (description) => ({ type: "string", description });

export async function startShowcase(settings = {}) {
  const [agents, cardex] = await Promise.all([
    startAgents(),
    startCardex({ CARDEX_AUTH_ADMIN_KEY: ADMIN_KEY, ...settings }),
  ]);
  const author = (await cardex.send("POST", "/api/v1/keys", { name: "release-pipeline", role: "developer" })).secret;
  await cardex.send("POST", "/api/v1/keys", {
    name: "portal",
    role: "reader",
    groups: ["support"],
    expiresOn: "2099-01-01T00:00:00Z",
  });
  await publishDocuments(cardex, agents);
  await publishAgents(cardex, agents, author);
  await govern(cardex);
  const run = await cardex.send("POST", "/api/v1/runs", {
    workflow: "support/complaint-desk",
    text: COMPLAINT,
    wait: true,
  });
  for (const text of ["Lovely", "Awful", "Fine", "Fail"])
    await cardex.run("call", "support/sentiment", text).catch(() => {});
  await until(async () => (await cardex.get("/api/v1/calls?outcome=failed")).calls.length);
  return { agents, cardex, author, run, stop: () => (agents.stop(), cardex.stop()) };
}

async function publishDocuments(cardex, agents) {
  await cardex.publish("support/ticket", {
    $schema: "https://json-schema.org/draft/2020-12/schema",
    title: "Support ticket",
    description: "What the help desk keeps of one request.",
    type: "object",
    properties: { subject: text("One line"), priority: text("low, normal or high"), order: { type: "integer" } },
    required: ["subject"],
  });
  await cardex.publish("support/apology", PROMPT, "type=PROMPT_TEMPLATE");
  for (const [path, content] of Object.entries(SKILL)) {
    const file = join(cardex.folder, "expense-report", path);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, content);
  }
  await cardex.run("publish", "expense-report", "--group", "finance");
  await cardex.publish("platform/orders", {
    name: "com.example/orders",
    title: "Orders",
    description: "Looks up orders, tracks parcels and issues refunds.",
    version: "2.3.0",
    remotes: [{ type: "streamable-http", url: `${agents.url}/orders/mcp` }],
    tools: [
      tool("find_order", "Finds an order by its number.", { number: text("As on the receipt") }),
      tool("refund", "Pays an order back, wholly or in part.", {
        number: text("The order"),
        amount: { type: "number" },
      }),
    ],
  });
}

async function publishAgents(cardex, agents, author) {
  const add = (entry, ...about) => cardex.publish(entry, agents.card(entry.split("/")[1], ...about));
  const beat = (id, body) =>
    cardex.send("POST", `/api/v1/groups/support/entries/${id}/heartbeat`, { ttlSeconds: 3600, ...body });
  await add("support/policy-finder", "Policy finder", "Finds the rule in the handbook that applies to a case.", [
    ["policy-lookup", "Quotes the rule.", ["support", "search"]],
  ]);
  await add("support/reply-writer", "Reply writer", "Drafts replies to customers in the house style.", [
    ["drafting", "Writes a reply.", ["support", "writing"]],
  ]);
  const ticket = { outputSchema: "urn:apicurio:support/ticket" };
  await add(
    "support/issue-analyzer",
    "Issue analyzer",
    "Works out what a complaint is about, and how urgent it is.",
    [["triage", "Sets a priority.", ["support"]]],
    { metadata: ticket },
  );
  const reading = [
    "sentiment-analysis",
    "Says how the writer feels.",
    ["support", "text"],
    "This is the third time I ask!",
  ];
  await add("support/sentiment", "Sentiment", "Reads the mood of a message.", [
    reading,
    ["sarcasm", "Spots what is not meant.", ["text"]],
  ]);
  await cardex.publish("support/complaint-desk", WORKFLOW, "type=WORKFLOW");
  await add(
    "support/sentiment",
    "Sentiment",
    "Reads the mood of a message, in twelve languages.",
    [reading, ["urgency", "Says how soon to answer.", ["support"]]],
    { version: "2.0.0" },
  );
  await beat("sentiment", { healthy: false, reason: "its model is loading" });
  await Promise.all([beat("sentiment"), beat("issue-analyzer"), beat("reply-writer")]);

  const receipts = ["receipts", "Receipt reader", "Reads totals, dates and taxes from photos of receipts."];
  const extraction = ["receipt-extraction", "Gives the fields as data.", ["finance", "vision"]];
  await cardex.publish("finance/receipts", agents.card(...receipts, [extraction]));
  await cardex.send("POST", "/api/v1/groups/finance/entries/receipts/heartbeat", {
    healthy: false,
    reason: "the connection was refused",
    ttlSeconds: 3600,
  });
  await cardex.send("PUT", "/api/v1/groups/finance/grants", {
    users: { "release-pipeline": "developer" },
    teams: { accounting: "reader" },
  });
  await cardex.send("PUT", "/api/v1/groups/finance/requirements", { approval: true });
  const next = agents.card(...receipts, [extraction, ["mileage", "Reads fuel receipts.", ["finance"]]], {
    version: "1.1.0",
  });
  await cardex.publish("finance/receipts", next, "", author);

  const translator = agents.card(
    "translator",
    "Translator",
    "Translates text between more than forty languages, and keeps its tone and formatting.",
    [
      [
        "translation",
        "Translates a text, and asks for the language if none is named.",
        ["language", "text"],
        "Good morning! Your order is on its way.",
      ],
      ["language-detection", "Says which language a text is written in.", ["language"], "What language is this?"],
    ],
    {
      version: "1.4.0",
      provider: { organization: "Language platform", url: "https://language.example" },
      securitySchemes: { key: { apiKeySecurityScheme: { name: "X-API-Key", location: "header" } } },
    },
  );
  Object.assign(translator, await signed(cardex, translator));
  await cardex.send("POST", "/api/v1/groups/platform/registrations", {
    url: `${agents.url}/translator`,
    labels: { tier: "gold" },
  });
}

async function signed(cardex, card) {
  const write = (name, content) => writeFileSync(join(cardex.folder, name), content);
  write("keys.json", (await cardex.run("sign", "--new-key", "--key", "key.pem")).stdout);
  await cardex.run("trust", "add", "platform-team", "--keys", "keys.json");
  write("card.json", JSON.stringify(card));
  return JSON.parse((await cardex.run("sign", "card.json", "--key", "key.pem")).stdout);
}

async function govern(cardex) {
  const set = (path, terms) => cardex.send("PUT", `/api/v1/${path}`, terms);
  await cardex.send("POST", `${V3}/admin/rules`, { ruleType: "VALIDITY", config: "SYNTAX_ONLY" });
  await set("policies/finance-only", {
    description: "Receipts hold personal data",
    effect: "deny",
    targets: ["finance/*"],
    when: '!("accounting" in caller.teams)',
  });
  await set("policies/no-refunds", {
    description: "Being tried out",
    effect: "deny",
    targets: ["platform/orders"],
    when: 'tool == "refund"',
    dryRun: true,
  });
  await set("quotas/fair-share", { description: "So that no caller crowds out the rest", calls: 600, concurrent: 20 });
  await set("inspections/no-secrets", {
    description: "Keys must not reach agents",
    detect: ["secrets"],
    action: "redact",
    targets: ["finance/*"],
  });
  await set("credentials/orders", {
    prefix: "https://orders.example/mcp",
    when: "true",
    auth: { kind: "caller-token" },
  });
}
