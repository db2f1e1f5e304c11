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
  nested:
    self_report: >-
      byName is not empty or byState is not empty or length(row) > 0 or tree is present or mixed is present or
      job is present
    fields:
      byName?: map(State[])
      byState?: map(State, int)
      row?: tuple(string, State?, ...Job)
      tree?: Tree
      mixed?: int | State[] | map(State)
      job?: Job
types:
  Tree:
    fields:
      state?: State
      children: Tree[] = []
    further: map(State, State)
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
