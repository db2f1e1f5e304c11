envgen: 1
contract: demo
version: 1.0.0

kinds:
  build:
    fields:
      a: string?
      b: int = 1 | null
      c: string The summary.
      d: "null"
      e: string | null[]
      f: '"open" | "closed"'
      g: enum(open | closed)
      h: enum(a, b
      i: enum()
      j: const(open)
      k: map(string, int, bool)
      l: map[string]int
      m: list<string>
      n: bool(1..2)
      o: string(5)
      p: int(1-5)
      q: string = 'text'
      r: string =
      s: int[] = [1, 2
      t: (int
      u: number(0..<)
