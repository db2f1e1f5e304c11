envgen: 1
contract: tasks
version: 2.0.0
self_report: state in proceeding

protected: [.env]

base:
  stamp: version
  state: State
  summary: string(1..200) -- What happened, in one sentence.

kinds:
  build:
    fields:
      changed_files: string[] = [] -- A file you added, edited or deleted.
      head:
        type: string
        pattern: ^[0-9a-f]{7,64}$
      steps: Step[]
      blocker?: string
    rules:
      blocked_says_why:
        when: state == blocked
        require: blocker is not empty
        hint: Say what stops you.
    predicates:
      shell_user: some steps[].action == run
    writes: [src/]
    gates:
      - diff_matches_claims
      - command_passes: {argv: [go, test, ./...], timeout: 5m}

  hotfix:
    extends: build
    fields:
      issue: string | null

  scalars:
    fields:
      ratio: number(0<..<1)
      step:
        type: number
        multiple_of: 0.25
      even:
        type: int(-10..10)
        multiple_of: 2
      code: string(3..3)
      at?: timestamp
      level: const(1, 2, 3)
      mixed: const(1, "one", null)
      nothing: const(null)
      id: string | int
      op: enum("<", "c++", done, Done, "")
      old?:
        type: string
        deprecated: Use code.

  collections:
    fields:
      tags:
        type: string[..3]
        unique: true
      points:
        type: Point[]
        unique: true
      grid: int[][]
      sparse: (string | null)[] | null
      scores: map(number(0..)) = {}
      tree: Tree = []
      origin: 'Point = {"x": 0, "y": 0}'
      note: string | null = "none"
      anything?: any
      open:
        unknown_fields: keep
        fields:
          known: bool = true
    predicates:
      far: some points[].x > 100 or origin.x < -0.5
      tagged: length(tags) >= 1 and every tags[] matches "^[a-z]+$"
      bare: anything is empty and sparse is empty
      one: anything == 1

  outcome:
    doc: A kind that is a union.
    tag: result
    union:
      done:
        fields:
          files: string[1..]
      stuck:
        doc: The work cannot go on.
        fields:
          reason?: string
          retry: bool = false
    rules:
      retry_is_explained:
        when: retry == true
        require: reason is present
        otherwise: result in [done, stuck]
    predicates:
      finished: result == done and files is not empty

types:
  Point:
    fields:
      x: int
      y: int
    rules:
      not_both_negative:
        require: not (x < 0 and y < 0)
  Tree: Tree[]
  State:
    enum:
      done: The work is finished.
      more: {doc: There is more to do., action: Send the next turn.}
      blocked: A person has to step in.
    groups:
      proceeding: [done, more]
  Step:
    tag: action
    union:
      run:
        fields:
          argv: string[1..]
      edit:
        fields:
          path: string

migrations:
  2.0.0:
    hotfix:
      move:
        ticket: issue
