# examples/quickstart/envgen.yaml
envgen: 1
contract: report
version: 1.0.0
self_report: status == success
kinds:
  build:
    fields:
      status: enum(success, fail)
      changed_files: string[] -- A file you added, edited or deleted.
    gates: [diff_matches_claims]
