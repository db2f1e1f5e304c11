envgen: 1
contract: demo
version: 1.0.0

protected: [.env, .github/

kinds:
  build:
