envgen: 1
contract: bad
version: 1.0.0
targets: {go: {optional: omitempty}}
kinds:
  k:
    fields:
      a: {type: string, go_type: int}
      b: {type: int(0..1000), go_type: int8}
      c: {type: int(-1..), go_type: uint}
      d: {type: number, go_type: int}
      e: {type: string, go_type: time.Time}
      f: {type: int, go_type: "*int"}
      g: {type: "int[]", go_type: "[]int32"}
      h: {type: int, go_type: integer}
      i: {type: Names, go_type: string}
      j: {type: any, go_type: app/ids.Blob}
      k: {type: int, go_type: int8, default: 300}
      l: {type: string, go_optional: zero}
      m: {type: string, default: "", go_optional: zero}
      n?: {type: string, go_optional: ptr}
      o: {type: string, go_tags: {json: o, "a b": c}}
      p: map(Span, int)
types:
  Names: string[]
  Span: {type: duration, go_type: time.Duration}
