// Small documents to start from.

const card = {
  name: "Greeter",
  description: "Greets people in their own language.",
  version: "1.0.0",
  supportedInterfaces: [{ url: "http://127.0.0.1:9000", protocolBinding: "JSONRPC", protocolVersion: "1.0" }],
  capabilities: { streaming: true },
  defaultInputModes: ["text/plain"],
  defaultOutputModes: ["text/plain"],
  skills: [
    {
      id: "greeting",
      name: "Greeting",
      description: "Says hello.",
      tags: ["language"],
      examples: ["Greet me in Welsh"],
    },
  ],
};

/** @type {Record<string, string>} */
export const EXAMPLES = {
  agent: JSON.stringify(card, null, 2),
  skill: `---
name: release-notes
description: Writes release notes from merged changes. Use it when a release is prepared.
---

# Release notes

1. List the changes since the last tag.
2. Group them by what they mean for users.
`,
  prompt: `templateId: summary
description: Summarises a text.
template: |
  Summarise this{{#if words}} in {{words}} words{{/if}}: {{text}}
variables:
  text: {required: true}
  words: {type: integer, minimum: 10}
`,
};
