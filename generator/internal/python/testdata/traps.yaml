# Names and patterns that mean something else to Python or to pydantic.
envgen: 1
contract: traps
version: 1.2.0-rc.1
doc: "Ends a docstring \"\"\" and a line \\"

kinds:
  names:
    unknown_fields: keep
    fields:
      class: string
      from?: int | null
      schema: string = "s"
      json?: bool
      model_config: string = ""
      model_dump_json?: string
      model_name?: string
      str: string = ""
      list: string[] = []
      self?: string
      typing?: int
      l?: int
      _private?: string
      __class__:
        type: string
        optional: true
        go_name: Dunder
      head-sha?: string
      batchId?: string
      2fa?: bool
      "ﬁn?": string
      Field?: Field
    predicates:
      late: from > 3

  import:
    unknown_fields: reject
    fields:
      in?: None
      refusal?: Refusal
      any?: Any

  patterns:
    fields:
      ascii_only?: {type: string, pattern: '^\d\w\s?$', example: 1a}
      at_the_end?: {type: string, pattern: '^a$'}
      word?: {type: string, pattern: '\bgo\B', example: good}
      either_case?: {type: string, pattern: '^[Kk][&~-]$', example: k&}
      letters?: {type: string, pattern: '^\p{L}{1,40}$', example: é}
      many_letters?: {type: string, pattern: '^\p{L}{1,500}$', example: é}

  amount:
    match: first
    union:
      whole: {fields: {value: int}}
      any: {fields: {value: number}}

types:
  Field:
    fields:
      Literal: enum(a, b) = "a"
  None:
    fields:
      None: bool = false
  Refusal:
    fields:
      copy: int = 0
  Any: any
