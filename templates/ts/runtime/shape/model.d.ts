// The contract as envgen's Go package "shape" describes it.

import type { Value } from "../json/value.js";

export interface Contract {
  version: string;
  lastJSONFence?: boolean;
  within?: string;
  /** The older stamps to which a migration applies: of one type, or without one of every kind. */
  outdated?: { type?: string; before: string }[];
  kinds: KindShape[];
  types: Type[];
}

export interface KindShape {
  name: string;
  doc?: string;
  type: Type;
  selfReport?: Test;
  /** Holds if selfReport would read a string that an open enum does not list. */
  unlisted?: Test;
}

interface Common {
  goName?: string;
  doc?: string;
  nullable?: boolean;
}

/** Bounds are numbers as they were written. */
export interface Constraints {
  min?: string;
  max?: string;
  exclusiveMin?: boolean;
  exclusiveMax?: boolean;
  multipleOf?: string;
  pattern?: Pattern;
  /** The name of the format that a string's pattern came from. */
  format?: string;
}

interface Tested {
  rules?: Rule[];
  predicates?: { name: string; test: Test }[];
}

export interface RefType extends Common {
  form: "ref";
  ref: string;
  target: Type;
}

export interface ScalarType extends Common, Constraints {
  form: "string" | "int" | "number" | "bool" | "any" | "timestamp" | "version";
}

export interface ConstType extends Common {
  form: "const";
  values: Value[];
}

export interface EnumType extends Common {
  form: "enum";
  members: { value: string }[];
  open?: boolean;
}

export interface ListType extends Common, Constraints {
  form: "list";
  elem: Type;
  unique?: boolean;
}

export interface TupleType extends Common, Constraints {
  form: "tuple";
  items: Type[];
  /** The type of the items that may follow. */
  elem?: Type;
  unique?: boolean;
}

export interface MapType extends Common {
  form: "map";
  key?: Type;
  elem: Type;
}

export interface ObjectType extends Common, Tested {
  form: "object";
  fields: Field[];
  further?: MapType;
  unknown?: "keep" | "reject";
  /** Set on a union's member whose first field is the tag. */
  tag?: string;
}

export interface UnionType extends Common, Tested {
  form: "union";
  tag?: string;
  tagType?: "bool" | "int";
  firstMatch?: boolean;
  members: UnionMember[];
}

export interface UnionMember {
  value: string;
  type: Type;
}

export interface EitherType extends Common {
  form: "either";
  options: Type[];
}

export type Resolved = ScalarType | ConstType | EnumType | ListType | TupleType | MapType | ObjectType | UnionType | EitherType;
export type Type = RefType | Resolved;

export interface Field {
  key: string;
  type: Type;
  doc?: string;
  optional?: boolean;
  default?: Value;
}

export interface Pattern {
  source: string;
  compiled?: RegExp;
}

export interface Rule {
  name: string;
  when?: Test;
  require?: Test;
  otherwise?: Test;
  hint?: string;
}

export interface Join {
  op: "and" | "or";
  not?: boolean;
  tests: Test[];
}

export interface Leaf {
  op: "==" | "<" | "<=" | ">" | ">=" | "empty" | "present" | "matches" | "unlisted";
  not?: boolean;
  quantifier?: "some" | "every";
  path: string;
  /** The path's keys, with null for each []. */
  steps: (string | null)[];
  length?: boolean;
  values: Value[];
  pattern?: Pattern;
}

export type Test = Join | Leaf;
