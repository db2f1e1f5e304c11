// Which member of a union an object is.

import { int64 } from "../json/number.js";
import { get } from "../json/value.js";
import { admits, admitsKey, isRequired, objectsOf, resolve } from "./type.js";

/** @import { Value } from "../json/value.js" */
/** @import { ConstType, ObjectType, UnionMember, UnionType } from "./model.js" */

/** @param {UnionMember} member */
export function objectOf(member) {
  return objectsOf(member.type)[0];
}

/**
 * Returns the values of a tagged union's tag.
 * @param {UnionType} t
 */
export function tagValues(t) {
  return t.members.map((m) => /** @type {ConstType} */ (resolve(objectOf(m).fields[0].type)).values[0]);
}

/**
 * Returns the members that an object without a tag can be.
 * @param {UnionType} t
 */
export function membersWithoutTag(t) {
  return t.members.filter((m) => !t.tag || !isRequired(objectOf(m).fields[0]));
}

/**
 * Returns the member whose tag has the given value.
 * @param {UnionType} t
 * @param {Value} tag
 */
export function tagged(t, tag) {
  if (tag.type !== { bool: "boolean", int: "number", string: "string" }[t.tagType ?? "string"]) return undefined;
  const spelling = tag.type === "number" ? String(int64(tag.text)) : tag.text;
  return t.members.find((m) => m.value === spelling);
}

/**
 * Returns the members whose required keys an object without a tag has.
 * @param {UnionType} t
 * @param {Value} v
 * @param {(key: string) => string} spell Makes keys that count as the same equal.
 */
export function candidates(t, v, spell = (key) => key) {
  const present = new Set(v.members.map((m) => spell(m.key)));
  return membersWithoutTag(t).filter((m) => objectOf(m).fields.every((f) => !isRequired(f) || present.has(spell(f.key))));
}

/**
 * Returns the object of the member that a valid value is.
 * @param {UnionType} t
 * @param {Value | undefined} v
 */
export function memberObject(t, v) {
  if (v?.type !== "object") return undefined;
  const tag = t.tag ? get(v, t.tag) : undefined;
  const known = tag ? tagged(t, tag) : t.members[v.choice ?? -1];
  if (tag || known) return known && objectOf(known);
  // A default has not been through the interpreter.
  const objects = candidates(t, v).map(objectOf);
  return objects.find((object) => hasPlacesFor(object, v)) ?? objects[0];
}

/**
 * Reports whether an object type keeps each key of v, and admits the JSON type of its value.
 * @param {ObjectType} t
 * @param {Value} v
 */
function hasPlacesFor(t, v) {
  return v.members.every(({ key, value }) => {
    const place = t.fields.find((f) => f.key === key)?.type ?? (t.further && admitsKey(t.further, key) ? t.further.elem : undefined);
    return place ? admits(place, value.type) : t.unknown === "keep";
  });
}
