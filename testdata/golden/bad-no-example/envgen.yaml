envgen: 1
contract: demo
version: 1.0.0

kinds:
  build:
    fields:
      word:
        type: string(..2)
        pattern: ^abc$
  review:
    fields:
      count: int
    rules:
      small: {require: count < 1}
      large: {require: count > 5}
