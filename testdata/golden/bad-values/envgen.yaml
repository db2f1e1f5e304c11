envgen: 1
contract: demo
version: 1.0.0

kinds:
  build:
    fields:
      risk: int(1..5) = 9
      state: enum(open, closed) = "opne"
      word: enum(open, closed) = open
      note: string = null
      rollback?: string = ""
      twice: {type: int = 1, default: 2}
      head:
        type: string
        pattern: ^[0-9a-f]{7}$
        example: HEAD
      files: {type: "string[]", example: main.go}
      unit: {type: Unit, default: {id: 1, nmae: x}}
      other: {type: Unit, default: {name: x}}

types:
  Unit:
    fields:
      id: int
      name?: string
  Count:
    type: int(0..)
    example: -1
