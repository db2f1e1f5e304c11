envgen: 1
contract: demo
version: 1.0.0

kinds:
  build:
    fields:
      tree: Tree
      loop: Loop = {}

types:
  Tree:
    fields:
      children: Branch[1..]
  Branch:
    fields:
      tree: Tree
  Loop:
    fields:
      next: Loop = {}
  A: B
  B: A | int
