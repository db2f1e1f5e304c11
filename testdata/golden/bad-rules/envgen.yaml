envgen: 1
contract: demo
version: 1.0.0

self_report: status == success

kinds:
  build:
    fields:
      count: int
    rules:
      flat: count > 1
      idle:
        when: count > 1
      lonely:
        require: count > 1
        otherwise: count < 1
      foreign:
        if: count > 1
        then: count < 5
    predicates:
      two words: count > 1
