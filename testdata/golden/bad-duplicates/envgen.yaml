envgen: 1
contract: demo
version: 1.0.0

kinds:
  build:
    fields:
      summary: string
      summary: int
      state: enum(open, closed, open)
      state?: enum(a, b)
      other: {type: int, key: summary}
  build:
    doc: Again.
