templateId: sentiment-prompt
name: Sentiment analysis prompt
version: "1.0.0"
template: |
  Judge the sentiment and the urgency of this message from a customer.

  {{message}}

  Answer with a JSON object that has "sentiment" (very_negative, negative, neutral, positive), "urgency" (critical, high, medium, low).
variables:
  message:
    type: string
    required: true
    description: What the agent was sent
metadata:
  outputSchema: urn:apicurio:support/sentiment-output
