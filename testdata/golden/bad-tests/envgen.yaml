envgen: 1
contract: demo
version: 1.0.0

kinds:
  build:
    fields:
      state: State
      count: int
      note: string
      title: string
      rollback?: string
      unit:
        fields: {id: int}
      findings: Finding[]
      detail: any
    predicates:
      a: stat == open
      b: unit.ids == 1
      c: findings.met == true
      d: findings[].met == true
      e: some findings is empty
      f: some count == 1
      g: some count[] == 1
      h: detail.x == 1
      i: state == opne
      j: state == done
      k: state in dnoe
      l: count == many
      m: rollback != null
      n: note > 1
      o: count > note
      p: count is empty
      q: count matches "a"
      r: note matches "(?=a)"
      s: length(count) > 1
      t: length(note) is empty
      u: length(note) == -1
      v: note == title
      w: findings == x

types:
  State:
    enum: [open, closed]
    groups: {done: [closed]}
  Finding:
    fields: {met: bool}
