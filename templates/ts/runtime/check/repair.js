// The repairs that need the type. Those of the syntax are the reader's.

import { Reader } from "../json/read.js";
import { equalFold, lowerCase } from "../json/text.js";
import { array, equal, object, scalar } from "../json/value.js";
import { admits } from "../shape/type.js";
import { keyList, quote } from "./phrase.js";

/** @import { Member, Value } from "../json/value.js" */
/** @import { Field, ObjectType, Type } from "../shape/model.js" */
/** @import { Findings } from "./findings.js" */

/**
 * Reads a string that is exactly the JSON of the boolean, number or list that t wants.
 * @param {Findings} c
 * @param {Type} t
 * @param {Value} v
 */
export function unquote(c, t, v) {
  if (!c.reply || v.type !== "string") return v;
  const reader = new Reader(v.text, { maxDepth: c.reply.maxDepth - c.trail.length });
  const inner = reader.document();
  const exact = inner.type === "array" || ((inner.type === "boolean" || inner.type === "number") && inner.text === v.text);
  if (reader.fault || !exact || !admits(t, inner.type)) return v;
  return c.repaired("quoted_value", `read a string as the ${inner.type} that it spells`) ? withoutDuplicates(c, inner) : v;
}

/**
 * Returns the one allowed string that v is but for case, as a repair.
 * @param {Findings} c
 * @param {Value[]} allowed
 * @param {Value} v
 */
export function recase(c, allowed, v) {
  const meant = c.reply && onlyMatch(allowed, v);
  return meant && c.repaired("letter_case", `read ${quote(v)} as ${quote(meant)}`) ? meant : undefined;
}

/**
 * @param {Value[]} allowed
 * @param {Value} v
 */
export function onlyMatch(allowed, v) {
  const found = allowed.filter((value) => v.type === "string" && value.type === "string" && equalFold(value.text, v.text));
  return found.length === 1 ? found[0] : undefined;
}

/**
 * Finds keys that come twice anywhere in v. In a reply it keeps the first of each.
 * @param {Findings} c
 * @param {Value} v
 * @returns {Value}
 */
export function withoutDuplicates(c, v) {
  if (v.type === "array") return array(v.items.map((item, i) => c.at(i, () => withoutDuplicates(c, item))));
  if (v.type !== "object") return v;
  /** @type {Map<string, Value>} */
  const first = new Map();
  for (const m of v.members) {
    c.trail.push(m.key);
    const value = withoutDuplicates(c, m.value);
    const earlier = first.get(m.key);
    if (earlier) repeatedKey(c, earlier, value);
    else first.set(m.key, value);
    c.trail.pop();
  }
  return c.reply ? object(Array.from(first, ([key, value]) => ({ key, value }))) : v;
}

/**
 * @param {Findings} c
 * @param {Value} earlier
 * @param {Value} later
 */
function repeatedKey(c, earlier, later) {
  if (equal(earlier, later) && c.repaired("duplicate_key", "dropped a second key with the same value")) return;
  c.problem("duplicate_key", () => `the key comes twice, with ${quote(earlier)} and with ${quote(later)}; expected it once`);
}

/**
 * Returns the value of each of t's fields, and the keys that are none of them.
 * @param {Findings} c
 * @param {ObjectType} t
 * @param {Value} v
 */
export function sortKeys(c, t, v) {
  const { exact, folded } = indexOf(t);
  /** @type {Map<Field, Value>} */
  const given = new Map();
  const unknown = v.members.filter((m) => {
    const field = exact.get(m.key);
    if (field) given.set(field, m.value);
    return !field;
  });
  return { given, unknown: c.reply ? unknown.filter((m) => !respell(c, m, folded.get(foldKey(m.key)), given)) : unknown };
}

/**
 * Reports whether an unknown key is a field spelled another way. Such a key is never ignored, since
 * that would drop a claim: it is repaired or it is a problem.
 * @param {Findings} c
 * @param {Member} m
 * @param {Field[] | undefined} meant
 * @param {Map<Field, Value>} given
 */
function respell(c, m, meant, given) {
  if (!meant) return false;
  const earlier = given.get(meant[0]);
  const written = quote(scalar("string", m.key));
  c.at(meant[0].key, () => {
    if (meant.length > 1 || !c.repaired("key_spelling", `read the key ${written} as this one`)) {
      c.problem("key_spelling", () => `got the key ${written}; expected it spelled exactly as one of ${keyList(meant)}`);
    } else if (earlier) {
      repeatedKey(c, earlier, m.value);
    }
  });
  given.set(meant[0], earlier ?? m.value);
  return true;
}

/** @type {WeakMap<ObjectType, { exact: Map<string, Field>, folded: Map<string, Field[]> }>} */
const indexes = new WeakMap();

/** @param {ObjectType} t */
function indexOf(t) {
  let index = indexes.get(t);
  if (!index) {
    indexes.set(t, (index = { exact: new Map(), folded: new Map() }));
    for (const f of t.fields) {
      const folded = foldKey(f.key);
      index.exact.set(f.key, f);
      if (folded) index.folded.set(folded, [...(index.folded.get(folded) ?? []), f]);
    }
  }
  return index;
}

/** @param {string} key */
export function foldKey(key) {
  return lowerCase(key.replace(/[_-]/g, ""));
}
