envgen: 1
contract: migrated
version: 1.0.0
base: {stamp: version}
kinds:
  review: {fields: {findings: "string[] = []"}}
  note: {fields: {text?: string}}
