envgen: 1
contract: demo
version: 1.0.0

kinds:
  build:
    fields:
      user_id: enum(a, b)
      userId: enum(c, d)
      validate: bool
      state: enum(open, closed)
      is_done: bool
      lower: {type: int, go_name: lower_case}
    predicates:
      done: state == closed
  code-review:
    fields:
      verdict: enum(ship, hold)
  code_review:
    fields:
      verdict: enum(ship, hold)
  kinds:

types:
  BuildState: string
  ParseBuild: string
  Level:
    enum: [low, high]
    groups:
      valid: [low]
  LevelLow: int
