envgen: 1
contract: demo
version: 1.0.0

kinds:
  build:
    fields:
      a: int(5..1)
      b: number(1<..1)
      c: int(0.5..)
      d: int(0<..)
      e: string(-1..)
      f: int(..1e30)
      g: {type: int, pattern: ^a}
      h: {type: string, unique: true}
      i: {type: Sha, pattern: ^a}
      j: {type: number, multiple_of: 0}
      k: {type: int, multiple_of: 0.5}
      l: {type: int(1..4), multiple_of: 5}

types:
  Sha: string
