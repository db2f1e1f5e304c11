envgen: 1
contract: demo
version: 1.0.0

kinds:
  build:

types:
  NoTag:
    union:
      a:
  NoMembers:
    tag: type
  Nested:
    tag: type
    union:
      inner: Step
      missing: Edti
  Step:
    tag: action
    union:
      run:
        fields:
          action: int
      edit: Edit
  Edit:
    fields:
      path: string
