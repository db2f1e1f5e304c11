envgen: 1
contract: shop
version: 2.0.0
self_report: status == success
targets: {go: {package: v2}, schema: {}}

protected: [.env]
custom_gates: [house_style]

test_suites:
  unit: {argv: [sh, test.sh], env: {CI: "1"}, timeout: 2m, baseline: true, files: [test.sh, "cases/**"], link: [vendor]}

base:
  stamp: version
  status: enum(success, fail)

kinds:
  task:
    fields:
      summary: string -- What happened, in one sentence.
      changed_files: string[] = []
      changed_tests: ChangedTest[] = []
      new_tests: string[] = []
      unfinished: string[] = []
      passed?: int
      commit: string | null = null
      branch?: string
    writes: [src/, cases/]
    gates:
      - diff_matches_claims: {require_change: true, allow_unchanged: true}
      - no_placeholders: {field: unfinished, patterns: [XXX]}
      - tests_pass: {suite: unit, field: passed}
      - tests_intact: {field: "changed_tests[].name", declare_failing: true}
      - tests_prove_change: {field: new_tests, when: new_tests is not empty}
      - head_matches_claims: {commit: commit, branch: branch, committed: true, pushed: true, allow_rewrite: true, warn: true}
      - command_passes: {argv: [sh, -c, "test -n $CI"], dir: src, env: {CI: "1"}, timeout: 30s}

  review:
    fields:
      verdict: enum(ship, hold)
      reports: string[] = []
      findings: Finding[] = []
    writes: []
    gates:
      - artifacts_exist: {field: reports}
      - files_non_empty: {field: reports}
      - json_parses: {field: reports}
      - citations_exist: {path: "findings[].file", line: "findings[].line", quote: "findings[].quote"}
      - verdict_consistent: {approved: verdict == ship, blocking: "some findings[].blocks == true", findings: none}
      - command_checks: {name: licence, argv: [sh, licence.sh]}
      - house_style: {field: reports}

  shapes:
    fields:
      span: tuple(string, int(1..))
      row?: tuple(enum(low, high), int | null?, ...bool)
      by_line: map(int(1..500), string) = {}
      labels?: Labels
      exit?: Exit
      steps: Step[] = []
      place?: Place

types:
  ChangedTest:
    fields: {name: string, reason: string(1..)}
  Finding:
    fields: {file: string, line: int(1..), quote: string, blocks: bool}
  Slug: {type: string, pattern: "^[a-z]+$"}
  Labels:
    fields: {owner: string}
    further: map(Slug, int)
  Exit:
    tag: {key: code, type: int}
    union:
      0: {go_name: Clean}
      1:
        fields: {stderr: string}
  Step:
    tag: {key: action, default: run}
    union:
      run:
        fields: {argv: "string[1..]"}
      edit:
        fields: {path: string}
  Place:
    match: first
    union:
      line:
        fields:
          path: string
          line: int(1..)
      tag:
        fields:
          path: string

migrations:
  2.0.0:
    task:
      move:
        note: summary
