import { int64 } from "../json/number.js";
import { codePointCount, collapseSpaces, head } from "../json/text.js";
import { scalar } from "../json/value.js";

/** @import { JsonType } from "../json/value.js" */
/** @import { Constraints, EnumType, Field, MapType, ObjectType, Pattern, Resolved, Type } from "./model.js" */

/**
 * Follows references to the type that says what the values are.
 * @param {Type} t
 * @returns {Resolved}
 */
export function resolve(t) {
  return t.form === "ref" ? resolve(t.target) : t;
}

/**
 * Reports whether some of t's values are of the given JSON type.
 * @param {Type} t
 * @param {JsonType} jsonType
 * @returns {boolean}
 */
export function admits(t, jsonType) {
  if (t.nullable && jsonType === "null") return true;
  switch (t.form) {
    case "ref":
      return admits(t.target, jsonType);
    case "any":
      return true;
    case "const":
      return t.values.some((v) => v.type === jsonType);
    case "either":
      return t.options.some((option) => admits(option, jsonType));
    case "bool":
      return jsonType === "boolean";
    case "int":
    case "number":
      return jsonType === "number";
    case "list":
    case "tuple":
      return jsonType === "array";
    case "map":
    case "object":
    case "union":
      return jsonType === "object";
  }
  return jsonType === "string";
}

/**
 * Returns an object itself, or the object of each of a union's members.
 * @param {Type} declared
 * @returns {ObjectType[]}
 */
export function objectsOf(declared) {
  const t = resolve(declared);
  if (t.form === "union") return t.members.flatMap((m) => objectsOf(m.type));
  return t.form === "object" ? [t] : [];
}

/** @param {EnumType} t */
export function memberValues(t) {
  return t.members.map((m) => scalar("string", m.value));
}

/**
 * Reports whether a string is valid as a type only because an enum is open.
 * @param {Type | undefined} declared
 * @param {string} text
 * @returns {boolean}
 */
export function isUnlisted(declared, text) {
  const t = declared && resolve(declared);
  if (t?.form === "either") return t.options.some((option) => isUnlisted(option, text));
  return t?.form === "enum" && t.open === true && !t.members.some((m) => m.value === text);
}

/**
 * Reports whether a map may have the key.
 * @param {MapType} t
 * @param {string} key
 */
export function admitsKey(t, key) {
  const keys = t.key && resolve(t.key);
  if (keys?.form === "enum") return keys.open === true || keys.members.some((m) => m.value === key);
  if (keys?.form === "int") {
    const n = /^(?:0|-?[1-9][0-9]{0,18})$/.test(key) ? int64(key) : undefined;
    return n !== undefined && !(keys.min && n < BigInt(keys.min)) && !(keys.max && n > BigInt(keys.max));
  }
  if (keys?.form !== "string") return true;
  const [least, most] = lengthRange(keys);
  const length = codePointCount(key);
  return least <= length && length <= most && (!keys.pattern || matches(keys.pattern, key));
}

/** @param {Field} f */
export function isRequired(f) {
  return !f.optional && !f.default;
}

/**
 * Returns the inclusive bounds of a string's or a list's length.
 * @param {Constraints} t
 */
export function lengthRange(t) {
  return [Number(t.min ?? 0), Number(t.max ?? Infinity)];
}

/**
 * @param {Pattern} pattern
 * @param {string} text
 */
export function matches(pattern, text) {
  return (pattern.compiled ??= new RegExp(pattern.source, "u")).test(text);
}

/**
 * Returns the <text> that stands for a string of the field in the prompt's example, or "".
 * @param {Field} f
 * @param {Constraints & { doc?: string }} t
 */
export function placeholder(f, t) {
  const [least, most] = lengthRange(t);
  if (most < 3 || least > 4096) return "";
  const words = head(collapseSpaces(f.doc || t.doc || "") || f.key, most - 2);
  const text = `<${words}${".".repeat(Math.max(0, least - 2 - codePointCount(words)))}>`;
  return t.pattern && !matches(t.pattern, text) ? "" : text;
}
