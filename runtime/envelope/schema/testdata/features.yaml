envgen: 1
contract: features
version: 2.1.0

kinds:
  report:
    doc: One of everything that all dialects can say.
    unknown_fields: reject
    fields:
      stamp: version
      note?: string(1..80) -- For a <person> & not a program.
      state: State -- Where the work stands.
      head:
        type: string
        pattern: ^[0-9a-f]{7,64}$
        example: 9f2c1e7
      word:
        type: string
        pattern: \bgo\b
        example: go
      risk: int(1..5) = 1
      share:
        type: number(0<..1)
        multiple_of: 0.25
      at: timestamp | null
      ok: const(true)
      code: const(1, 2, "x")
      id: string | int
      tags:
        type: string[2..4]
        unique: true
        deprecated: Use steps.
      steps: Step[] = []
      limits:
        unknown_fields: keep
        nullable: true
        fields:
          minutes: int
    rules:
      failure_has_a_note:
        when: state == failed
        require: note is not empty
        otherwise: some steps[].action == run
        hint: Say what went wrong.

types:
  State:
    enum:
      done:
        doc: Nothing is left.
      failed:
        doc: It cannot be done.

  Step:
    tag: action
    union:
      run:
        doc: Run a command.
        fields:
          argv: string[1..]
      edit:
        fields:
          path: string
