# Below 1.0.0 a break moves the minor, so the major alone does not tell an outdated stamp.
envgen: 1
contract: outdated
version: 0.11.2
kinds:
  review:
    fields:
      stamp: version
      issues: string[] = []
migrations:
  0.10.0:
    review:
      move: {findings: issues}
