version: "2"
linters:
  default: standard
  enable:
    - errorlint
    - misspell
    - revive
    - unconvert
    - unparam
  exclusions:
    # Generated code is held to the same standard as the rest.
    generated: disable
    presets:
      - std-error-handling
formatters:
  enable:
    - gofmt
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
run:
  build-tags: [agents, runners]
  allow-parallel-runners: true
