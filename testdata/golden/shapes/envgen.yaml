# The Go that tuples, typed keys, further keys and unions without a string for a tag become.
envgen: 1
contract: shapes
version: 1.0.0

kinds:
  report:
    fields:
      span: tuple(string, int(1..)) -- A file and a line in it.
      row?: tuple(enum(low, high), int | null?, ...bool)
      origin: Pair | null = [0, 0.5]
      chain?: Chain
      by_line: map(int(1..500), string) = {}
      by_level?: map(enum(low, high), Pair[]) | null
      by_slug?: map(Slug, number)
      labels?: Labels
      exit?: Exit
      steps: Step[] = []
      places: 'Place[] = [{"path": "a", "line": 1}, {"path": "b"}]'
    rules:
      rows_are_short:
        require: row is empty or length(row) <= 4
    predicates:
      clean: exit.code == 0
      placed: some places[].line is present
      bare: origin is empty

  outcome:
    tag: {key: ok, type: bool}
    self_report: ok == true
    union:
      true:
        fields:
          files: string[]
      false:
        fields:
          error: string

types:
  Slug: {type: string, pattern: "^[a-z]+$"}
  Pair: {type: "tuple(int, number)", unique: true}
  Chain: tuple(string, Chain?)
  Labels:
    fields:
      owner: string
    further: map(Slug, int)
  Exit:
    tag: {key: code, type: int}
    union:
      0: {go_name: Clean}
      1:
        fields:
          stderr: string
      -1: {}
  Step:
    tag: {key: action, default: run}
    union:
      run:
        fields:
          argv: string[1..]
      edit:
        fields:
          path: string
  Place:
    match: first
    union:
      line:
        fields:
          path: string
          line: int(1..)
      tag:
        fields:
          path: string
