envgen: 1
contract: rare
version: 0.3.0
doc: What the workflow contract does not use.
within: data
unknown_fields: reject
protected: [.env, .github/]
custom_gates: [ticket_is_open]

kinds:
  build:
    fields:
      changed_files: string[1..]
      artifacts: string[] = []
      head: Hash
      share?: number(0<..<1) -- Either a|b or <b>*c*</b>.
      id: string | int | null
      old:
        type: const(1, "x")
        deprecated: Use id.
      steps: Step[]
      counts: map(int(0..))
    writes: [src/**, go.sum]
    gates:
      - artifacts_exist
      - files_non_empty
      - json_parses
      - diff_matches_claims
      - ticket_is_open
      - command_passes:
          argv: [sh, -c, go test ./... | tail]
          timeout: 5m

  review:
    doc: A verdict.
    fields:
      approved: bool
      blocking: string[] = []
      findings: Finding[] = []
    writes: []
    gates: [verdict_consistent]

types:
  Hash:
    doc: A commit.
    type: string
    pattern: ^([0-9a-f]{7}|HEAD)$
    example: 9f2c1e7

  Finding:
    unknown_fields: keep
    fields:
      met: bool

  Step:
    tag: action
    union:
      run:
        doc: Run a command.
        fields:
          argv: string[]
        rules:
          has_a_command:
            require: argv is not empty
      edit:
        fields:
          path: string
