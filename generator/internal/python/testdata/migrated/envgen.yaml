# Only a release of first.yaml tells that the migration leaves the kind note alone.
envgen: 1
contract: migrated
version: 2.0.0
targets: [python]
base: {stamp: version}
kinds:
  review: {fields: {issues: "string[] = []"}}
  note: {fields: {text?: string}}
migrations:
  2.0.0:
    review: {move: {findings: issues}}
