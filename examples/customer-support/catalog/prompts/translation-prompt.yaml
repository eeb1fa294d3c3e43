templateId: translation-prompt
name: Translation prompt
version: "1.0.0"
template: |
  Translate this text into Spanish.

  {{message}}

  Answer with a JSON object that has "translated".
variables:
  message:
    type: string
    required: true
    description: What the agent was sent
metadata:
  outputSchema: urn:apicurio:support/translation-output
