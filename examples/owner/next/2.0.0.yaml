envgen: 1
contract: audit
version: 2.0.0
self_report: problems is empty
kinds:
  audit:
    fields:
      stamp: version
      problems: string[] = [] -- What has to be fixed first.
      note?: string -- Anything else worth knowing.
    gates:
      - command_passes: {argv: [go, vet, ./...]}
migrations:
  2.0.0:
    audit:
      move: {blockers: problems}
