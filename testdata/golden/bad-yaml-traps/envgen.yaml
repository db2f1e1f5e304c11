envgen: 1
contract: demo
version: 1.0.0

protected: [*.env]

kinds:
  build:
    fields:
      unit:
        fields: {files: string[], id: int}
      pr:
        fields: {state: enum(open, merged), id: int}
      phase:
        fields: {total: int -- Counted, not guessed}
      files: []string
      note: string -- Example: a sentence.
      issue: int -- The issue, such as #12.
      colour: string = "a #fff"
      counts: map(int) = {"a": 1}
      head:
        type: string
        pattern: [0-9a-f]+
      digits:
        type: string
        pattern: "\d+"
      command:
        type: string
        doc: `go test` or the like.
      range: {type: string, doc: Short, plain words}
      typo: strnig
    writes:
      - !vendor/
