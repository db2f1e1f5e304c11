envgen: 1
contract: demo
version: 1.0.0

kinds:
  build:
    fields:
      a: strnig
      b: Fnding[]
      c: float
      d: Whatever | null
      e: int | number
      f: Finding | map(int)
      g: string | Note
      h: const("\u0061") | enum(b, c)
      i: 'const({"a": 1, "a": 2})'
      j: >-
        map(
          Findng)
      größe: "map(\u0073trng)"
      名前: strig

types:
  Finding:
    fields:
      met: bool
  Note: int | null
  string: int
  Count: int = 0
