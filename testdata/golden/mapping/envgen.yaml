# go_optional, go_type and go_tags.
envgen: 1
contract: mapping
version: 1.0.0
targets: {go: {optional: zero}}

kinds:
  run:
    fields:
      id: RunID
      file?: string
      line?: {type: int, go_type: int, go_tags: {db: line_number, yaml: "line,omitempty"}}
      score?: {type: number, go_optional: pointer, go_type: float32}
      note?: {type: string, go_optional: wrapped}
      owner?: string | null
      parent?: {type: int | null, go_optional: pointer}
      began?: {type: timestamp, go_type: time.Time}
      took?: {type: duration, go_type: time.Duration}
      tries?: {type: "int[]", go_type: uint8}
      level: {type: int, go_type: github.com/envgen/envgen/testdata/golden/mapping/ids.Level, default: 1}
      tags?: {type: "string[]", go_type: github.com/envgen/envgen/testdata/golden/mapping/ids.Tags}
      files?: {type: "string[]", go_optional: pointer}
      extra?: {type: map(any), go_type: any}
      counts?: map(Port, RunID)
      names?: map(Name, bool)
      tier: {type: "enum(cheap, strong)", default: cheap}
      span?: Span
      next?: run
    rules:
      line_needs_file:
        when: line is present
        require: file is present

types:
  RunID: {type: string(1..), go_type: github.com/envgen/envgen/testdata/golden/mapping/ids.RunID}
  Name: {type: string, go_type: github.com/envgen/envgen/testdata/golden/mapping/ids.RunID}
  Port: {type: int, go_type: uint16}
  Span:
    go_type: github.com/envgen/envgen/testdata/golden/mapping/ids.Span
    fields:
      from: {type: int, go_type: int}
      to?: {type: int, go_type: int, go_optional: pointer}
