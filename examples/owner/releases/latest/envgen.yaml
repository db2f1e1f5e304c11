# The owner of a contract. It publishes the folder releases, which ../consumer depends on.
# The folder next has the two versions that the manual goes on to release.
envgen: 1
contract: audit
version: 1.0.0
self_report: blockers is empty
kinds:
  audit:
    fields:
      stamp: version
      blockers: string[] = [] -- What has to be fixed first.
    gates:
      - command_passes: {argv: [go, vet, ./...]}
