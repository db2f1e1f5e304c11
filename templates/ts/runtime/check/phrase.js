// The words of a problem's message: what came, and what a type allows.

import { clip, printable } from "../json/text.js";
import { pathKey } from "../json/trail.js";
import { write, writeAll, writeString } from "../json/value.js";
import { admits, isRequired, memberValues, resolve } from "../shape/type.js";
import { objectOf, tagValues } from "../shape/union.js";

/** @import { JsonType, Value } from "../json/value.js" */
/** @import { Constraints, Field, MapType, ObjectType, Resolved, Type, UnionMember } from "../shape/model.js" */

const maxChoices = 30;

/** @type {Record<string, { phrase: string, example: string }>} */
const formats = {
  email: { phrase: "an email address", example: "name@example.com" },
  duration: { phrase: "an ISO 8601 duration", example: "PT1H30M" },
};

/**
 * @param {Type} declared
 * @param {string} version The contract's.
 * @param {number} depth How far to go into lists and maps, which may be recursive.
 * @returns {string}
 */
export function phrase(declared, version, depth = 3) {
  const t = resolve(declared);
  const saysNull = t.form === "any" || (t.form === "const" && t.values.some((v) => v.type === "null"));
  return nonNull(t, version, depth) + (admits(declared, "null") && !saysNull ? ", or null" : "");
}

/**
 * @param {Resolved} t
 * @param {string} version
 * @param {number} depth
 */
function nonNull(t, version, depth) {
  /** @type {(lead: string, elem: Type) => string} */
  const element = (lead, elem) => {
    if (depth === 0) return "";
    const text = phrase(elem, version, depth - 1);
    return lead + (admits(elem, "null") ? `(${text})` : text);
  };
  switch (t.form) {
    case "string":
      if (t.format) return formats[t.format].phrase + lengthPhrase(t, "character") + ` such as "${formats[t.format].example}"`;
      return "a string" + lengthPhrase(t, "character") + patternPhrase(t);
    case "int":
      return "a whole number" + rangePhrase(t);
    case "number":
      return "a number" + rangePhrase(t);
    case "bool":
      return "true or false";
    case "timestamp":
      return 'an RFC 3339 time such as "2026-01-31T09:30:00Z"' + patternPhrase(t);
    case "version":
      return `the contract's version, "${version}"`;
    case "const":
      return choices(t.values);
    case "enum":
      return choices(memberValues(t));
    case "list":
      return "a list" + lengthPhrase(t, "item") + (t.unique ? " without repeats" : "") + element(", each item ", t.elem);
    case "tuple": {
      const text = "a list" + lengthPhrase(t, "item") + (t.unique ? " without repeats" : "");
      if (depth === 0) return text;
      const items = [...t.items.map((item) => element("", item)), ...(t.elem ? [element("each further item ", t.elem)] : [])];
      return `${text}, in this order: [${items.join("; ")}]`;
    }
    case "map":
      if (t.key) return "an object, each key " + keyPhrase(t) + element(", each value ", t.elem);
      return "an object with keys of your choice" + element(", each value ", t.elem);
    case "either":
      return "either " + t.options.map((option) => phrase(option, version, depth)).join("; or ");
    case "union":
      if (!t.tag) return "an object that is " + memberList(t.members, " or ");
      return `an object whose ${pathKey(t.tag)} is ${choices(tagValues(t))}`;
    case "object":
      return t.fields.length > 0 ? "an object with " + keyList(t.fields) : "an object";
  }
  return "any JSON value";
}

/**
 * Says what the keys of a map may be.
 * @param {MapType} t
 * @returns {string}
 */
export function keyPhrase({ key = { form: "string" } }) {
  return (resolve(key).form === "int" ? "the plain digits of " : "") + phrase(resolve(key), "");
}

/**
 * Says which keys an object that rejects unknown ones may have.
 * @param {ObjectType} t
 */
export function allowedKeys(t) {
  if (!t.further) return keyList(t.fields);
  return (t.fields.length > 0 ? keyList(t.fields) + ", and further " : "") + "keys that are each " + keyPhrase(t.further);
}

/**
 * Names members with their required keys, as in: file (with "path") or link (with "url").
 * @param {UnionMember[]} members
 * @param {string} separator
 */
export function memberList(members, separator) {
  const names = members.slice(0, maxChoices).map((m) => {
    const keys = objectOf(m).fields.filter(isRequired).slice(0, maxChoices).map((f) => writeString(f.key));
    return printable(pathKey(m.value) + (keys.length > 0 ? ` (with ${keys.join(", ")})` : ""));
  });
  if (members.length > maxChoices) names.push(counted(members.length - maxChoices, "other"));
  return names.join(separator);
}

/** @param {Value[]} values */
function choices(values) {
  if (values.length === 1) return "exactly " + writeAll(values);
  const more = values.length > maxChoices ? ` and ${values.length - maxChoices} more` : "";
  return "one of " + writeAll(values.slice(0, maxChoices)) + more;
}

/**
 * @param {Constraints} t
 * @param {string} unit
 */
function lengthPhrase({ min = "0", max }, unit) {
  if (min === max) return " of exactly " + counted(min, unit);
  if (max === undefined) return min === "0" ? "" : " of at least " + counted(min, unit);
  return min === "0" ? " of at most " + counted(max, unit) : ` of ${min} to ${counted(max, unit)}`;
}

/** @param {Constraints} t */
function rangePhrase(t) {
  const parts = [
    t.min && (t.exclusiveMin ? "above " : "at least ") + t.min,
    t.max && (t.exclusiveMax ? "below " : "at most ") + t.max,
    t.multipleOf && "a multiple of " + t.multipleOf,
  ].filter(Boolean);
  return parts.length > 0 ? " that is " + parts.join(" and ") : "";
}

/** @param {Constraints} t */
function patternPhrase(t) {
  return t.pattern ? ` that matches /${printable(t.pattern.source)}/` : "";
}

/** @type {JsonType[]} */
const jsonTypes = ["string", "number", "boolean", "array", "object", "null"];

/**
 * Gives an object's shape, as in: "met" (boolean), "evidence" (string, optional).
 * @param {Field[]} fields
 */
export function keyList(fields) {
  if (fields.length === 0) return "an empty object";
  const keys = fields.slice(0, maxChoices).map((f) => {
    const types = resolve(f.type).form === "any" ? "any" : jsonTypes.filter((jsonType) => admits(f.type, jsonType)).join(" or ");
    return `${writeString(f.key)} (${types}${isRequired(f) ? "" : ", optional"})`;
  });
  if (fields.length > maxChoices) keys.push(`and ${fields.length - maxChoices} more`);
  return keys.join(", ");
}

/**
 * @param {number | string} n
 * @param {string} unit
 */
export function counted(n, unit) {
  return `${n} ${unit}${Number(n) === 1 ? "" : "s"}`;
}

/**
 * Shows what came, briefly and on one line.
 * @param {Value | undefined} v
 */
export function quote(v) {
  const room = 80;
  if (!v) return "absent";
  return printable(v.type === "string" ? writeString(clip(v.text, room)) : clip(write(v, 4 * room), room));
}

/** @param {(Value | undefined)[]} values */
export function quoteAll(values) {
  if (values.length === 0) return "absent";
  return values.slice(0, 5).map(quote).join(", ") + (values.length > 5 ? ", …" : "");
}
