import { int64, isMultiple, isWhole } from "../json/number.js";
import { codePointCount } from "../json/text.js";
import { equal, scalar } from "../json/value.js";
import { isTimestamp } from "../shape/formats.js";
import { lengthRange, matches, memberValues, placeholder, resolve } from "../shape/type.js";
import { counted, quote } from "./phrase.js";
import { recase } from "./repair.js";

/** @import { Value } from "../json/value.js" */
/** @import { Field, ScalarType, Type } from "../shape/model.js" */
/** @import { Findings } from "./findings.js" */

/**
 * Checks a value whose JSON type suits its declared type.
 * @param {Findings} c
 * @param {Type} declared
 * @param {Value} v
 * @param {Field | undefined} field
 */
export function checkScalar(c, declared, v, field) {
  const t = resolve(declared);
  const outcome = normalized(c, declared, v, field);
  if (typeof outcome === "string") {
    c.mismatch(outcome, declared, v);
    return v;
  }
  if ("pattern" in t && t.pattern && !matches(t.pattern, v.text)) c.mismatch("pattern", declared, v);
  return outcome;
}

/**
 * @param {Findings} c
 * @param {Type} declared
 * @param {Value} v
 * @param {Field | undefined} field
 * @returns {Value | string} The value in its normal form, or the code of its problem.
 */
function normalized(c, declared, v, field) {
  const t = resolve(declared);
  switch (t.form) {
    case "enum":
      if (t.members.some((m) => m.value === v.text)) return v;
      return recase(c, memberValues(t), v) ?? (t.open && !c.holdsToMembers ? v : "enum");
    case "const":
      return t.values.find((value) => equal(value, v)) ?? recase(c, t.values, v) ?? "const";
    case "int":
      return checkInt(t, v);
    case "number":
      return checkNumber(t, v);
    case "version":
      return c.noteStamp(v.text) ? v : "version";
    case "timestamp":
      return isTimestamp(v.text) ? v : "timestamp";
    case "string": {
      if (c.reply && field && v.text.startsWith("<") && v.text === placeholder(field, t)) {
        c.problem("placeholder", () => `got ${quote(v)}, which is the example's placeholder; expected the real value`);
      }
      const [least, most] = lengthRange(t);
      const length = codePointCount(v.text);
      if (length < least || length > most) c.problem("length", () => `got ${counted(length, "character")}, ${quote(v)}; ${c.expected(declared)}`);
    }
  }
  return v;
}

/**
 * @param {ScalarType} t
 * @param {Value} v
 */
function checkInt(t, v) {
  const n = int64(v.text);
  if (n === undefined) return isWhole(v.text) ? "overflow" : "type";
  if ((t.min && n < BigInt(t.min)) || (t.max && n > BigInt(t.max))) return "range";
  if (t.multipleOf && n % BigInt(t.multipleOf) !== 0n) return "multiple";
  return scalar("number", String(n));
}

/**
 * @param {ScalarType} t
 * @param {Value} v
 */
function checkNumber(t, v) {
  const [n, least, most] = [Number(v.text), Number(t.min ?? -Infinity), Number(t.max ?? Infinity)];
  if (!Number.isFinite(n)) return "overflow";
  if (n < least || n > most || (t.exclusiveMin && n === least) || (t.exclusiveMax && n === most)) return "range";
  if (t.multipleOf && !isMultiple(n, t.multipleOf)) return "multiple";
  return { ...v, approximate: true };
}
