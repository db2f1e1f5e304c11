envgen: 0.1
contract: my/contract
version: v1.2
description: A demo.
reply: last_fence
unknown_fields: rejct
within: [data]
retries: {envelope: -1, gate: 2}
colour: blue
custom_gates: [lint, lint, json_parses, two words]
targets:
  typescript: {}
  go: {package: my-package}
  schema: {dialects: [open-ai], dialect: gemini}

kinds:
  build:
    retries: 3
