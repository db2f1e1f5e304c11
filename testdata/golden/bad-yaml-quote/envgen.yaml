envgen: 1
contract: demo
version: 1.0.0

kinds:
  build:
    fields:
      summary: "string
      count: int
