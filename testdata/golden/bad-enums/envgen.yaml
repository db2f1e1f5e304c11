envgen: 1
contract: demo
version: 1.0.0

kinds:
  build:

types:
  Empty:
    enum: []
  Flat:
    enum: open, closed
  State:
    enum:
      open: Still to do.
      closed: {acton: Nothing., go_name: closed}
    groups:
      done: [clsoed, open, open]
      none: []
      two words: [open]
