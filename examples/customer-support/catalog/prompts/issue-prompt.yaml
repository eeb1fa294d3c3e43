templateId: issue-prompt
name: Issue analysis prompt
version: "1.0.0"
template: |
  Name the issue in this complaint, and give it a priority. P1 is the highest.

  {{message}}

  Answer with a JSON object that has "priority" (P1, P2, P3), "issue_type" (delayed_delivery, damaged_item, billing, other).
variables:
  message:
    type: string
    required: true
    description: What the agent was sent
metadata:
  outputSchema: urn:apicurio:support/issue-output
