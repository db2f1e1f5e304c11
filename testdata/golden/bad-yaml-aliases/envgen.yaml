envgen: 1
contract: demo
version: 1.0.0

kinds:
  build:
    fields:
      tree: &tree
        fields:
          child: *tree
      first: &typo strnig
      second: *typo
      merged:
        <<: string
        type: int
      [a, b]: int
