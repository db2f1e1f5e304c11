# Text that tries to break out of comments, strings and struct tags.
envgen: 1
contract: hostile
version: 1.0.0
doc: "*/ func init() { panic(1) } /*"

kinds:
  report:
    doc: "First line.\r\n+build ignore\n//go:generate false\n\0\uFEFF"
    fields:
      build_line:
        type: string
        doc: "+build ignore"
      slashes:
        type: string
        doc: "// a comment, a `raw string` and \u202E a bidi mark"
      tag:
        key: "a,b\" `x` json:\"y"
        type: string
      dash:
        key: "-"
        type: int
      2fa: bool
      状態: string
      choice:
        enum:
          "\"; panic(1); \"":
            doc: "*/"
            action: "`\n\\"
          "```": {}
