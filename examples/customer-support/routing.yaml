name: Triage
description: Drafts an apology for an unhappy customer, and only classifies any other message
steps:
  - id: mood
    find: {group: support, skill: sentiment-analysis}
  - id: apology
    when: mood.sentiment in ['negative', 'very_negative']
    find: {group: support, skill: response-generation, capability: streaming, version: ^1}
  - id: filed
    when: apology == null
    agent: support/issue-analyzer
output: "{{apology.response}}{{#if filed}}Filed as {{filed.issue_type}}.{{/if}}"
