# The contract of loop.py and loop.mjs. docs/clients.md says how to run them.
envgen: 1
contract: tasks
version: 1.0.0
self_report: status == success
targets: [python, ts]

kinds:
  build:
    fields:
      status: enum(success, fail)
      summary: string -- What happened, in one sentence.
      changed_files: string[] = [] -- A file you added, edited or deleted.
    gates: [diff_matches_claims]
