# Every key of the format, and each way to write its value.
$schema: ../../docs/envgen.schema.json
envgen: 1
contract: every-key
version: 2.0.0-rc.1
doc: 1.10
reply: last_json_fence
within: data
unknown_fields: reject
self_report: state in good
retries: {envelope: 1}
protected: [.env, "**/*.pem"]
custom_gates: [licence_header, spelling]
release:
  dir: published
  base_url: https://example.com/every-key
targets:
  - docs
  - go: {out: pkg, package: contract}
  - prompt:
  - schema: {dialects: [draft-07, openai, draft-07]}
  - ts: {package: "@example/contract"}

x-sha: &sha
  type: string
  pattern: ^[0-9a-f]{7}$

base:
  state: State

kinds:
  build:
    doc: A turn.
    go_name: Turn
    extends: Stamped
    unknown_fields: keep
    fields:
      head: {<<: *sha, example: 1234567, go_name: Commit}
      files: string[] = []
      sure: {type: bool, key: "sure?", optional: true, deprecated: true}
      step: {type: number, multiple_of: 0.5, default: 1.5}
      tags: {type: "string[]", unique: true, deprecated: Use labels.}
      pr:
        nullable: true
        fields:
          number: int
    rules:
      done_has_files: {when: state == done, require: files is not empty, otherwise: pr == null, hint: List them.}
    predicates:
      has_pr: pr != null
    writes: [src/**]
    retries: {gates: 0}
    gates:
      - licence_header
      - spelling: {field: files}
      - artifacts_exist: {field: files}
      - diff_matches_claims: {field: files, allow_unchanged: true}
      - verdict_consistent: {approved: state == done, blocking: tags, findings: none}
      - command_passes: {argv: [sleep, 1], timeout: 5s}
  step:
    self_report: none
    writes: []
    tag: action
    union:
      wait:
      stamp: Stamped
      run: {doc: Run it., go_name: Command, extends: Stamped, unknown_fields: ignore, fields: {line: string}}
  bare:

types:
  State:
    enum:
      done: It worked.
      stuck: {doc: It did not., action: Call a person., go_name: Stuck}
      skipped:
    groups:
      good: [done]
  Answer:
    enum: [yes, 1.10, true, {maybe: Ask again.}]
  Outcome:
    tag: {key: ok, type: bool, default: true}
    match: first
    union:
      true: {further: map(int)}
      false:
  Stamped:
    fields:
      stamp: version

migrations:
  1.0.0:
    no_migration: Nothing was stored before.
  2.0.0:
    build:
      move: {sha: head}
      fill: {tags: []}
      replace: {state: {ok: done}}
      drop: [legacy]
      no_migration: {pr: It was free text.}
    plan:
      rename: step
    scout:
      no_migration: It is gone.
