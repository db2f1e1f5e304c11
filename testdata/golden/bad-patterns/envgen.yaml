envgen: 1
contract: demo
version: 1.0.0

kinds:
  build:
    fields:
      a:
        type: string
        pattern: '^(?!main)\w+$'
      b:
        type: string
        pattern: '(a)\1'
      c:
        type: string
        pattern: '(?i)abc'
      d:
        type: string
        pattern: '\Aabc'
      e:
        type: string
        pattern: '[[:alpha:]]+'
      f:
        type: string
        pattern: '^(a|b'
      g:
        type: string
        pattern: '^.{1,2000}$'
      h:
        type: string
        pattern: '\p{Greek}'
      i:
        type: string
        pattern: '*.go'
