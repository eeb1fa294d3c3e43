name: Ask everyone
description: Sends one message to every support agent at once, and gathers the answers
steps:
  - id: answers
    find: {group: support, tag: support}
    gather: all # or `first`, or a number of answers
    concurrency: 10
    timeout: 2m
