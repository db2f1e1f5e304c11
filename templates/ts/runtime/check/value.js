// The interpreter: it holds a tree against a type, lists every problem, and returns the tree in its
// normal form. What it returns for a value with a problem is of no use.

import { array, fingerprint, object } from "../json/value.js";
import { admits, admitsKey, isRequired, isUnlisted, lengthRange, resolve } from "../shape/type.js";
import { objectOf } from "../shape/union.js";
import { allowedKeys, counted, keyPhrase, quote } from "./phrase.js";
import { sortKeys, unquote } from "./repair.js";
import { checkRules } from "./rules.js";
import { checkScalar } from "./scalar.js";
import { chooseMember } from "./union.js";

/** @import { Member, Value } from "../json/value.js" */
/** @import { Field, ListType, MapType, ObjectType, TupleType, Type, UnionType } from "../shape/model.js" */
/** @import { Findings } from "./findings.js" */

/**
 * @param {Findings} c
 * @param {Type} declared
 * @param {Value} given
 * @param {Field} [field] The field whose value this is, or in whose lists and maps it lies.
 * @returns {Value}
 */
export function checkValue(c, declared, given, field) {
  if (given.type === "null" && admits(declared, "null")) return given;
  const t = resolve(declared);
  const v = admits(declared, given.type) ? given : unquote(c, declared, given);
  if (!admits(declared, v.type)) {
    c.mismatch(t.form === "const" || t.form === "enum" ? t.form : "type", declared, v);
    return v;
  }
  switch (t.form) {
    case "either":
      return checkValue(c, t.options.filter((option) => admits(option, v.type))[0], v, field);
    case "list":
    case "tuple":
      return checkList(c, t, v, field);
    case "map":
      return checkMap(c, t, v, field);
    case "object":
      return checkObject(c, t, v).checked;
    case "union":
      return checkUnion(c, t, v);
  }
  return checkScalar(c, declared, v, field);
}

/**
 * @param {Findings} c
 * @param {ListType | TupleType} t
 * @param {Value} v
 * @param {Field | undefined} field
 */
function checkList(c, t, v, field) {
  const [least, most] = lengthRange(t);
  if (v.items.length < least || v.items.length > most) c.problem("length", () => `got ${counted(v.items.length, "item")}; ${c.expected(t)}`);
  /** @type {Map<string, number>} */
  const first = new Map();
  /** @type {(item: Value, i: number) => void} */
  const checkUnique = (item, i) => {
    const print = fingerprint(item);
    if (!first.has(print)) first.set(print, i);
    else c.problem("unique", () => `got ${quote(item)}, the same as item ${first.get(print)}; expected every item to differ`);
  };
  return array(
    v.items.map((written, i) => {
      const itemType = (t.form === "tuple" && t.items[i]) || t.elem;
      if (!itemType) return written; // The length has been reported.
      c.trail.push(i);
      const item = checkValue(c, itemType, written, field);
      // The schema compares what was written. A reply's items must also differ once read.
      if (t.unique) checkUnique(c.reply ? item : written, i);
      c.trail.pop();
      return item;
    }),
  );
}

/**
 * @param {Findings} c
 * @param {MapType} t
 * @param {Value} v
 * @param {Field | undefined} field
 */
function checkMap(c, t, v, field) {
  /** @type {(m: Member) => Member} */
  const checkEntry = ({ key, value }) => {
    if (!takesKey(c, t, key)) c.problem("key", () => `this key is not allowed; expected ${keyPhrase(t)}`);
    return { key, value: checkValue(c, t.elem, value, field) };
  };
  return object(v.members.map((m) => c.at(m.key, () => checkEntry(m))));
}

/**
 * @param {Findings} c
 * @param {MapType} t
 * @param {string} key
 */
function takesKey(c, t, key) {
  return admitsKey(t, key) && !(c.holdsToMembers && isUnlisted(t.key, key));
}

/**
 * Also returns the keys of the fields that have a problem.
 * @param {Findings} c
 * @param {ObjectType} t
 * @param {Value} v
 */
function checkObject(c, t, v) {
  const { given, unknown } = sortKeys(c, t, v);
  /** @type {Member[]} */
  const members = [];
  /** @type {Set<string | null>} */
  const faulty = new Set();
  for (const f of t.fields) {
    const before = c.count;
    c.trail.push(f.key);
    const value = checkField(c, f, given.get(f));
    c.trail.pop();
    if (value) members.push({ key: f.key, value });
    if (c.count > before) faulty.add(f.key);
  }
  for (const m of unknown) {
    c.trail.push(m.key);
    if (t.further && takesKey(c, t.further, m.key)) members.push({ key: m.key, value: checkValue(c, t.further.elem, m.value) });
    else if (t.unknown === "keep") members.push(m);
    else if (t.unknown === "reject") c.problem("unknown_key", () => `this key is not allowed; expected only ${allowedKeys(t)}`);
    c.trail.pop();
  }
  const checked = object(members);
  checkRules(c, t, checked, faulty);
  return { checked, faulty };
}

/**
 * Returns the field's value, or undefined if it stays absent.
 * @param {Findings} c
 * @param {Field} f
 * @param {Value | undefined} given
 */
function checkField(c, f, given) {
  const standsIn = given?.type === "null" && !isRequired(f) && !admits(f.type, "null") && c.repaired("null_for_absent", "read null as absent");
  if (given && !standsIn) return checkValue(c, f.type, given, f);
  if (isRequired(f)) c.missing(f.type);
  return f.default;
}

/**
 * @param {Findings} c
 * @param {UnionType} t
 * @param {Value} v
 */
function checkUnion(c, t, v) {
  const member = chooseMember(c, t, v, checkObject);
  if (!member) return v;
  const { checked, faulty } = checkObject(c, objectOf(member), v);
  if (!t.tag) checked.choice = t.members.indexOf(member);
  checkRules(c, t, checked, faulty);
  return checked;
}
