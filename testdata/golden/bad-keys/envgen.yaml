envgen: 1
contract: demo
version: 1.0.0

base:
  fields:
    summary: string

kinds:
  build:
    feilds:
      status: enum(success, fail)
    self_report: status == success
  review:
    approved: bool
    gates: [verdict_consistent]
  plan:
    fields:
      title: {type: string, maxLength: 72}
      steps: {type: "string[]", required: true}
      unit:
        id: string
      empty:
      note:
        doc: Only a doc.
      files: [string]
      nested:
        type: {a: int}
      flag: {type: bool, optional: maybe}
      both:
        type: object
        fields: {a: int}
      sorts:
        enum: [a, b]
        pattern: ^a
      grouped:
        type: string
        groups: {a: [b]}
      twice:
        type: string -- One doc.
        doc: Another.
      more:
        type: Unit
        unknown_fields: keep
  scout:
    fields:
      - summary: string
  audit:
    fields:
      summary:string

types:
  Unit:
    fields: {id: string}
