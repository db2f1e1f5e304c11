envgen: 1
contract: code
version: 1.1.0
doc: How an agent reports on one coding task, and how another reviews it.

self_report: status == success

test_suites:
  unit:
    # Any command will do that reports in go test -json, JUnit XML or TAP.
    argv: [go, test, -json, ./...]

base:
  status: enum(success, fail) -- Whether you finished. It is fine to report failure.
  summary: string -- What happened, in one sentence.

kinds:
  task:
    doc: A change to the code.
    fields:
      type: ChangeType
      changed_files: string[] = [] -- A file you added, edited or deleted. List every one.
      changed_tests: ChangedTest[] = [] -- An existing test that you changed, skipped or removed.
      unfinished: string[] = [] -- A file in which you left a stub.
      commit: string | null = null -- The hash of HEAD if you committed the work, and otherwise null.
    gates:
      - diff_matches_claims: {require_change: true}
      - head_matches_claims: {commit: commit}
      - no_placeholders: {field: unfinished}
      - no_shortcuts
      - tests_pass
      - tests_intact: {field: "changed_tests[].name"}
      - tests_prove_change: {when: type == fix}

  review:
    doc: A verdict on a change, by an agent that may only read.
    fields:
      approved: bool -- Whether the change may ship.
      findings: Finding[] = [] -- Something that you found in the code.
    writes: []
    gates:
      - citations_exist: {path: "findings[].file", line: "findings[].line", quote: "findings[].quote"}
      - verdict_consistent:
          blocking: some findings[].severity == blocking
          findings: none

types:
  ChangeType:
    doc: The sort of change.
    enum:
      fix: It corrects a bug, and a test shows that.
      feature: It adds or changes behavior.
      chore: It leaves the behavior as it was.

  ChangedTest:
    fields:
      name: string -- The test's name, as the runner prints it.
      reason: string(1..) -- Why the task called for the change.

  Finding:
    fields:
      severity: Severity
      file: string(1..) -- The file, from the top of the worktree.
      line: int(1..) -- The line that the finding is about.
      quote: string(1..) -- Text from that line, word for word.
      comment: string -- What is wrong there, or worth knowing.

  Severity:
    doc: What the finding means for the verdict.
    enum:
      note: The change may ship as it is.
      blocking: This has to be fixed first.
