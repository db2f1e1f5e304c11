# Tests whose schemas are easy to get wrong, and that random specs seldom reach.
envgen: 1
contract: corners
version: 120.0.0

kinds:
  nullable_parent:
    fields:
      flag: bool = true
      parent?: Parent | null
    rules:
      absent_fails: {when: flag == true, require: parent.size > 1}
      absent_passes: {when: flag == false, require: parent.size != 2, otherwise: parent.name is empty}

  defaulted_parent:
    fields:
      flag: bool
      parent: 'Parent = {"size": 1}'
    rules:
      sees_the_default: {when: flag == true, require: parent.size == 2}

  quantifiers:
    fields:
      mode: enum(some, every, none)
      rows?: (Parent | null)[][] | null
    rules:
      some: {when: mode == some, require: "some rows[][].size != 2"}
      every: {when: mode == every, require: "every rows[][].size <= 2"}
      none: {when: mode == none, require: "not (some rows[][].name is present)"}

  through_union:
    fields:
      step: Step | null
      stamp?: version
    rules:
      differs_by_member: {when: step.size == 2, require: stamp is present, otherwise: step.action != edit}

  emptiness:
    fields:
      flag: bool
      value?: string | int | Loose | int[] | null
      free?: any
    rules:
      either: {when: flag == true, require: value is empty, otherwise: free is not empty}

  whole_values:
    fields:
      mode: enum(object, list, map, union, kept)
      parent?: Parent | null
      list?: Parent[]
      map?: map(Parent)
      step?: Step
      kept?:
        unknown_fields: keep
        fields:
          size: int(1..3) = 2
    rules:
      object: {when: mode == object, require: 'parent in [{"size": 2}, {"name": ""}, null]'}
      list: {when: mode == list, require: 'list in [[], [{"size": 2}]]'}
      map: {when: mode == map, require: 'map != {"a b": {"size": 2}}'}
      union: {when: mode == union, require: 'step == {"action": "run", "size": 2}'}
      kept: {when: mode == kept, require: 'kept in [{"size": 2}, {"size": 2, "7": true}]'}

types:
  Parent:
    fields:
      size: int(1..3) = 2
      name?: string

  Loose:
    fields:
      name?: string

  Step:
    tag: action
    union:
      run:
        fields:
          size: int(1..3) = 2
      edit:
        fields:
          size?: int(1..3)
      stop:
        fields:
          why: string
