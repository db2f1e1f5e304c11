envgen: 1
contract: demo
version: 1.0.0

targets:
  - docs
  - docs
  - ts:
    out: web

kinds:
  build:
