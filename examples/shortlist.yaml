# Two steps side by side. Both ask the registry itself, so no other agent has to be running.
name: Shortlist
description: Finds the best agent for a task, and one that can translate its answer.
steps:
  - id: workers
    agent: demo/cardex
    message: "{{original}}"
  - id: translators
    agent: demo/cardex
    message: translate text
output: "Ask {{workers.hits.0.entry}}.{{#if translators.count}} {{translators.hits.0.entry}} can translate the answer.{{/if}}"
