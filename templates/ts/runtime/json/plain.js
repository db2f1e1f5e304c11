// The way between trees and ordinary JavaScript values. Nothing changes on it in silence.

import { canonical, isWhole } from "./number.js";
import { clip } from "./text.js";
import { array, object, scalar } from "./value.js";

/** @import { Json } from "../api.js" */
/** @import { Trail } from "./trail.js" */
/** @import { Value } from "./value.js" */

/** @typedef {{ trail: Trail, problem(code: string, message: () => string): void }} Reporter */

/**
 * @param {Value} v
 * @param {Reporter} reporter Hears of each number that JavaScript cannot hold.
 * @returns {Json}
 */
export function toPlain(v, reporter) {
  /** @type {(step: string | number, part: Value) => Json} */
  const below = (step, part) => {
    reporter.trail.push(step);
    const plain = toPlain(part, reporter);
    reporter.trail.pop();
    return plain;
  };
  switch (v.type) {
    case "array":
      return v.items.map((item, i) => below(i, item));
    case "object":
      // Unlike an assignment, this makes __proto__ a key like any other.
      return Object.fromEntries(v.members.map((m) => [m.key, below(m.key, m.value)]));
    case "number":
      if (!v.approximate && !isHeld(v.text)) {
        reporter.problem("overflow", () => `got ${clip(v.text, 80)}, which JavaScript would round; expected a number within ±${Number.MAX_SAFE_INTEGER}`);
      }
      return Number(v.text);
    case "string":
      return v.text;
  }
  return v.type === "null" ? null : v.text === "true";
}

/**
 * A large number such as 6.02e23 is held if it is written back the same. One that is or would be in
 * plain digits may be an id, whose every digit counts.
 * @param {string} literal
 */
function isHeld(literal) {
  const n = Number(literal);
  if (!Number.isFinite(n)) return false;
  if (Math.abs(n) <= Number.MAX_SAFE_INTEGER || !isWhole(literal)) return true;
  return /e/i.test(literal) && /e/.test(String(n)) && canonical(String(n)) === canonical(literal);
}

/** Ends fromPlain at once, since a value that holds itself twice would take for ever. */
export class TooDeep extends RangeError {}

/**
 * As in JSON.stringify, a property that is undefined is absent and a Date is its text.
 * @param {unknown} given
 * @param {Reporter} reporter Hears of each value that JSON cannot hold.
 * @param {number} maxDepth
 * @returns {Value}
 */
export function fromPlain(given, reporter, maxDepth) {
  const plain = given instanceof Date && given.toJSON() ? given.toJSON() : given;
  /** @type {(step: string | number, part: unknown) => Value} */
  const below = (step, part) => {
    reporter.trail.push(step);
    if (typeof step === "string") checkText(step, reporter);
    const v = fromPlain(part, reporter, maxDepth);
    reporter.trail.pop();
    return v;
  };
  if (plain === null) return scalar("null");
  if (typeof plain === "boolean") return scalar("boolean", String(plain));
  if (typeof plain === "bigint" || Number.isFinite(plain)) return scalar("number", String(plain));
  if (typeof plain === "string") return scalar("string", checkText(plain, reporter));
  const sort = Object.prototype.toString.call(plain).slice("[object ".length, -1);
  if (typeof plain !== "object" || (sort !== "Array" && sort !== "Object")) {
    reporter.problem("type", () => `got ${typeof plain === "number" || plain === undefined ? plain : "a " + sort}; expected a JSON value`);
    return scalar("null");
  }
  if (reporter.trail.length >= maxDepth) throw new TooDeep(`objects and lists nest more than ${maxDepth} deep`);
  if (Array.isArray(plain)) return array(Array.from(plain, (item, i) => below(i, item)));
  return object(Object.entries(plain).flatMap(([key, part]) => (part === undefined ? [] : [{ key, value: below(key, part) }])));
}

/**
 * @param {string} text
 * @param {Reporter} reporter
 */
function checkText(text, reporter) {
  if (/\p{Surrogate}/u.test(text)) reporter.problem("type", () => "got a string that holds half of a surrogate pair; expected whole characters");
  return text;
}
