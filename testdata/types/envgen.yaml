envgen: 1
contract: types
version: 1.0.0
doc: Tuples, maps with typed keys, further keys, formats, and unions that have no plain string for a tag.

kinds:
  report:
    fields:
      span?: tuple(string, int(1..)) -- A file and a line in it
      row?: tuple(string, int | null?, ...bool)
      corner?: {type: "tuple(int, int, Spot?)", unique: true}
      tree?: Tree
      by_name?: map(string(2..5), int)
      by_slug?: map(Slug, string)
      by_line?: map(int(1..500), string)
      by_offset?: map(int, bool)
      by_ratio?: map(number, bool)
      by_level?: map(enum(low, high), int[])
      labels?: Labels
      headers?: Headers
      vendor?: Vendor
      contact?: email
      took?: duration
      result?: Result
      exit?: Exit
      step?: Step
      pet?: Pet
      source?: Source
      place?: Place
      sum?: Sum
    rules:
      failure_has_a_contact:
        when: result.ok == false
        require: contact is present
      links_are_secure:
        when: source.url is present
        require: source.url matches "^https:"
    predicates:
      exited_cleanly: exit.code == 0
      has_line: place.line is present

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

  answer:
    match: one
    self_report: result is present
    union:
      done:
        fields:
          result: string
      failed:
        fields:
          error: string

types:
  Slug: {type: string, pattern: "^[a-z]+(-[a-z]+)*$"}
  Extension: {type: string, pattern: ^x-}
  Spot:
    fields:
      name: string = "here"
  Tree: tuple(string, ...Tree)
  Labels:
    fields:
      owner: string
    further: map(int)
  Headers:
    fields:
      host: string
    further: map(Extension, string[])
  Vendor:
    fields:
      id?: int
    further: map(Extension, Spot)
    unknown_fields: ignore
  Result:
    tag: {key: ok, type: bool}
    union:
      true:
        fields:
          files: string[]
      false:
        fields:
          error: string
  Exit:
    tag: {key: code, type: int}
    union:
      0: {go_name: Clean}
      1:
        fields:
          stderr: string
      -9:
        doc: The process was killed
        fields:
          signal: string = "KILL"
  Step:
    tag: {key: action, default: run}
    union:
      run:
        fields:
          argv: string[1..]
      edit:
        fields:
          path: string
  Pet:
    tag: {key: kind, default: [cat, dog]}
    match: first
    union:
      cat:
        fields:
          lives: int
      dog:
        fields:
          breed: string
  Source:
    match: one
    union:
      file:
        fields:
          path: string
          line?: int
      link:
        fields:
          url: string
  Place:
    match: first
    union:
      line:
        fields:
          path: string
          line: int
      file:
        fields:
          path: string
  Sum:
    match: first
    union:
      whole:
        fields:
          left?: Sum
          value: int
      text:
        fields:
          left?: Sum
          value: string
