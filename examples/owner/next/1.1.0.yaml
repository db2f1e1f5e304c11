envgen: 1
contract: audit
version: 1.1.0
self_report: blockers is empty
kinds:
  audit:
    fields:
      stamp: version
      blockers: string[] = [] -- What has to be fixed first.
      note?: string -- Anything else worth knowing.
    gates:
      - command_passes: {argv: [go, vet, ./...]}
