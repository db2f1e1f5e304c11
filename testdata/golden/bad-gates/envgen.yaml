envgen: 1
contract: demo
version: 1.0.0

kinds:
  build:
    fields:
      artifact: string[]
      changed_files: int[]
      files: File[]
    gates:
      - artifact_exists
      - lint
      - artifacts_exist
      - diff_matches_claims
      - files_non_empty: {field: "files[].pth"}
      - json_parses: {field: "files[0]"}
      - json_parses: {field: "files[].size"}
      - command_passes
      - command_passes: go test
      - command_passes: {argv: go test ./..., timeout: 30}
      - command_passes:
        argv: [make]
  review:
    fields:
      approved: string
    gates: [verdict_consistent]
  audit:
    fields:
      verdict: enum(ship, hold)
      checks: File[]
    gates:
      - verdict_consistent: {approved: verdict == shipp, blocking: none, findings: none}
      - verdict_consistent:
          approved: none
          findings: every checks[].size > 0
          unmet: none
  plan:
    gates: artifacts_exist

types:
  File:
    fields: {path: string, size: int}
