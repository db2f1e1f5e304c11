envgen: 1
contract: odd
version: 0.1.0
unknown_fields: keep

kinds:
  odd:
    fields:
      id: int
      ratio?: number
      free?: any
      at?: timestamp
      counts: map(int) = {}
      child?: Node
      result?: Result
      size?: Size
      rank?: Rank
    predicates:
      busy: counts is not empty
  odder:
    extends: odd

types:
  Node:
    fields:
      id: int
      child?: Node
  Result:
    fields:
      outcome: enum(won, lost)
  Size:
    enum: [s, l]
    groups:
      last: [l]
  Rank:
    enum: [a, z]
    groups:
      last: [z]
