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
      a: state = open
      b: state == open && count > 1
      c: note == two words
      d: not state == open
      e: findings[0].met == true
      f: len(note) > 1
      g: note is null
      h: note matches abc
      i: count
      j: state in (open, closed)
      k: (count > 1
      l: count >
      m: count > 1 and
      n: count === 1
      o: note contains x

types:
  State:
    enum: [open, closed]
    groups: {done: [closed]}
  Finding:
    fields: {met: bool}
