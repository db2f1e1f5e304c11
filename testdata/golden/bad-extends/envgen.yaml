envgen: 1
contract: demo
version: 1.0.0

kinds:
  build:
    extends: review
    gates: [artifacts_exist]
  review:
    extends: build
  plan:
    extends: biuld
    rules:
      any: {require: inherited == 1}
  scout:
    extends: Count

types:
  Count: int(0..)
