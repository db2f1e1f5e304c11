envgen: 1
contract: demo
version: 1.0.0

protected: ["", /etc/passwd, ../up, "!keep", 'src\main.go', "src/[a"]

kinds:
  build:
    writes:
  review:
    writes:
      - src/**
        - docs/**
