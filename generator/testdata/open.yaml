# Open enums wherever one can stand. Few random specs have one where self_report reads it.
envgen: 1
contract: open
version: 1.0.0
kinds:
  turn:
    self_report: state != failed and length(earlier) < 3 and every jobs[].state not in bad and either != 0
    fields:
      state: State | null = "done"
      earlier: State[][] = []
      jobs: Job[] = []
      either?: State | int
      unread?: {type: "enum(a, b)", open: true}
      counts?: map(State, int)
      more?:
        fields: {total: int}
        further: map(State, bool)
      source?:
        match: first
        union:
          known: {fields: {state: State}}
          other: {fields: {state: string, note?: string}}
types:
  State:
    enum: {done: It is finished., failed: It is not.}
    groups: {bad: [failed]}
    open: true
  Job:
    tag: sort
    union:
      run: {fields: {state: State}}
      note: {fields: {state: string}}
      wait: {fields: {}}
