// The tests of rules, predicates and self_report, on a valid value whose defaults are filled in.

import { int64 } from "../json/number.js";
import { codePointCount } from "../json/text.js";
import { equal, get, scalar, writeAll, writeString } from "../json/value.js";
import { admits, admitsKey, isUnlisted, matches, resolve } from "./type.js";
import { memberObject } from "./union.js";

/** @import { Value } from "../json/value.js" */
/** @import { Leaf, Resolved, Rule, Test, Type } from "./model.js" */

/**
 * @param {Test} test
 * @param {Type} t
 * @param {Value} v
 * @returns {boolean}
 */
export function holds(test, t, v) {
  if ("steps" in test) return holdsAt(test, 0, t, v);
  /** @param {Test} part */
  const passes = (part) => holds(part, t, v);
  return (test.op === "and" ? test.tests.every(passes) : test.tests.some(passes)) !== Boolean(test.not);
}

/**
 * @param {Leaf} test
 * @param {number} step
 * @param {Type | undefined} declared
 * @param {Value | undefined} v
 * @returns {boolean}
 */
function holdsAt(test, step, declared, v) {
  const t = declared && resolve(declared);
  if (step === test.steps.length) return passes(test, t, v) !== Boolean(test.not);
  const key = test.steps[step];
  if (key === null) {
    const every = test.quantifier === "every";
    if (!v || t?.form !== "list") return every;
    return v.items.some((item) => holdsAt(test, step + 1, t.elem, item) !== every) !== every;
  }
  const object = t?.form === "union" ? memberObject(t, v) : t;
  const field = object?.form === "object" ? object.fields.find((f) => f.key === key) : undefined;
  return holdsAt(test, step + 1, field?.type, field && get(v, key));
}

/**
 * @param {Leaf} test
 * @param {Resolved | undefined} t
 * @param {Value | undefined} found
 */
function passes(test, t, found) {
  if (!found) return test.op === "empty";
  if (test.length && found.type !== "string" && found.type !== "array") return false;
  const v = test.length ? scalar("number", String(codePointCount(found.text) + found.items.length)) : found;
  const asFloat = t?.form === "number";
  switch (test.op) {
    case "present":
      return true;
    case "empty":
      if (v.type === "object" && (t?.form === "object" || t?.form === "union")) return false;
      return v.text === "" && v.items.length === 0 && v.members.length === 0;
    case "unlisted":
      return holdsUnlisted(t, v);
    case "matches":
      return v.type === "string" && test.pattern !== undefined && matches(test.pattern, v.text);
    case "==":
      return test.values.some((want) => (asFloat && compare(v, want, true) === 0) || equal(v, want));
  }
  const order = compare(v, test.values[0], asFloat);
  return (order < 0 && test.op[0] === "<") || (order > 0 && test.op[0] === ">") || (order === 0 && test.op[1] === "=");
}

/**
 * Reports whether a valid value is or contains an unlisted member, also as a map's key.
 * @param {Type | undefined} declared
 * @param {Value} v
 * @returns {boolean}
 */
function holdsUnlisted(declared, v) {
  const t = declared && resolve(declared);
  switch (t?.form) {
    case "enum":
      return v.type === "string" && isUnlisted(t, v.text);
    case "either":
      return holdsUnlisted(t.options.find((option) => admits(option, v.type)), v);
    case "union":
      return holdsUnlisted(memberObject(t, v), v);
    case "list":
      return v.items.some((item) => holdsUnlisted(t.elem, item));
    case "tuple":
      return v.items.some((item, i) => holdsUnlisted(t.items[i] ?? t.elem, item));
    case "map":
    case "object": {
      const map = t.form === "map" ? t : t.further;
      return v.members.some(({ key, value }) => {
        const field = t.form === "object" ? t.fields.find((f) => f.key === key) : undefined;
        if (field) return holdsUnlisted(field.type, value);
        return map !== undefined && admitsKey(map, key) && (isUnlisted(map.key, key) || holdsUnlisted(map.elem, value));
      });
    }
  }
  return false;
}

/**
 * Returns NaN unless both are numbers.
 * @param {Value} a
 * @param {Value} b
 * @param {boolean} asFloat
 */
function compare(a, b, asFloat) {
  if (a.type !== "number" || b.type !== "number") return NaN;
  const [x, y] = [int64(a.text), int64(b.text)];
  if (!asFloat && x !== undefined && y !== undefined) return Number(x - y);
  const floats = [Number(a.text), Number(b.text)];
  return floats.every(Number.isFinite) ? floats[0] - floats[1] : NaN;
}

/**
 * Returns the parts of a test that look at a path, in order.
 * @param {Test | undefined} test
 * @returns {Leaf[]}
 */
export function leavesOf(test) {
  if (!test) return [];
  return "steps" in test ? [test] : test.tests.flatMap(leavesOf);
}

/**
 * Returns the values at the end of a test's path, with undefined for each absent one.
 * @param {Leaf} test
 * @param {Value} root
 */
export function select(test, root) {
  /** @type {(Value | undefined)[]} */
  let values = [root];
  for (const key of test.steps) values = key === null ? values.flatMap((v) => v?.items ?? []) : values.map((v) => get(v, key));
  return values;
}

/** @param {Rule} rule */
export function ruleText({ when, require, otherwise }) {
  return [when && `when ${testText(when)}`, require && `require ${testText(require)}`, otherwise && `otherwise require ${testText(otherwise)}`]
    .filter(Boolean)
    .join(", ");
}

/**
 * Writes a test in the spec's language.
 * @param {Test} test
 * @returns {string}
 */
function testText(test) {
  if (!("steps" in test)) {
    const parts = test.tests.map((part) => ("tests" in part && part.tests.length > 1 && !part.not ? `(${testText(part)})` : testText(part)));
    const text = parts.join(` ${test.op} `);
    return test.not ? `not (${text})` : text;
  }
  const subject = (test.quantifier ? test.quantifier + " " : "") + (test.length ? `length(${test.path})` : test.path);
  const not = test.not ? "not " : "";
  if (test.op === "empty" || test.op === "present") return `${subject} is ${not}${test.op}`;
  if (test.pattern) return `${subject} ${not}matches ${writeString(test.pattern.source)}`;
  if (test.values.length !== 1) return `${subject} ${not}in [${writeAll(test.values)}]`;
  return `${subject} ${test.op === "==" && test.not ? "!=" : not + test.op} ${writeAll(test.values)}`;
}
