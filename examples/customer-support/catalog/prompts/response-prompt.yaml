templateId: response-prompt
name: Response generation prompt
version: "1.0.0"
template: |
  You work in customer support. Write a reply of two sentences to this customer.

  {{message}}

  Answer with a JSON object that has "response".
variables:
  message:
    type: string
    required: true
    description: What the agent was sent
metadata:
  outputSchema: urn:apicurio:support/response-output
