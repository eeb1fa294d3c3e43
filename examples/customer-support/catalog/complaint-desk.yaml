# yaml-language-server: $schema=http://127.0.0.1:8080/.well-known/schemas/workflow/v1
name: Complaint desk
description: Reads a customer's complaint, and drafts a reply in English and Spanish
version: 1.0.0
steps:
  - id: sentiment
    find: {group: support, skill: sentiment-analysis}
    message: "{{original}}"
  - id: analysis
    agent: support/issue-analyzer@1.0.0
    message: "Original: {{original}}\nSentiment: {{sentiment}}"
  - id: reply
    agent: support/response-generator
    message: "Original: {{original}}\nSentiment: {{sentiment}}\nAnalysis: {{analysis}}"
  - id: translation
    find: {group: support, skill: translation}
    message: "{{reply.response}}"
    repeatable: true
    retries: 1
output:
  sentiment: "{{sentiment.sentiment}}"
  priority: "{{analysis.priority}}"
  issue: "{{analysis.issue_type}}"
  response: "{{reply.response}}"
  translated: "{{translation.translated}}"
