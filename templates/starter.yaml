envgen: 1
contract: %s
version: 1.0.0

self_report: status == success

kinds:
  build:
    doc: A builder's turn.
    fields:
      status: enum(success, fail) -- Your own view of how it went.
      summary: string -- What happened, in one sentence.
      changed_files: string[] = [] -- A file you added, edited or deleted.
    gates: [diff_matches_claims]
