// Numbers stay as they were written, because a JavaScript number would round them.

import { isAt, runEnd, runStart } from "./text.js";

/**
 * Reads a literal as digits × 10^exponent, with no zero at either end of digits. It is never
 * expanded, so 1e999999999 costs no more than its text.
 * @param {string} literal
 */
export function decimal(literal) {
  const sign = literal.startsWith("-") ? "-" : "";
  const [mantissa, power = "0"] = literal.slice(sign.length).split(/[eE]/);
  const [whole, fraction = ""] = mantissa.split(".");
  const all = whole + fraction;
  const end = runStart(all, all.length, "0");
  if (end === 0) return { sign: "", digits: "", exponent: 0 };
  return { sign, digits: all.slice(runEnd(all, 0, "0"), end), exponent: Number(power) + all.length - end - fraction.length };
}

/**
 * Returns a text that two literals share exactly when they are the same number.
 * @param {string} literal
 */
export function canonical(literal) {
  const { sign, digits, exponent } = decimal(literal);
  return `${sign}${digits}e${exponent}`;
}

/** @param {string} literal */
export function isWhole(literal) {
  return decimal(literal).exponent >= 0;
}

/**
 * Returns the exact value of a whole number that fits 64 bits.
 * @param {string} literal
 */
export function int64(literal) {
  const { sign, digits, exponent } = decimal(literal);
  if (exponent < 0 || digits.length + exponent > 19) return undefined;
  const n = BigInt(`${sign}0${digits}${"0".repeat(exponent)}`);
  return BigInt.asIntN(64, n) === n ? n : undefined;
}

/**
 * Divides the decimals that people wrote, because in binary 0.3 is no multiple of 0.1.
 * @param {number} n
 * @param {string} stepLiteral
 */
export function isMultiple(n, stepLiteral) {
  const value = decimal(String(n));
  const step = decimal(stepLiteral);
  const unit = Math.min(value.exponent, step.exponent);
  /** @param {typeof value} d */
  const scaled = (d) => BigInt(`0${d.digits}`) * 10n ** BigInt(d.exponent - unit);
  return scaled(value) % scaled(step) === 0n;
}

/**
 * Returns where the number at pos ends, or stops being one.
 * @param {string} text
 * @param {number} end
 */
export function numberEnd(text, end) {
  /** @param {string} set */
  const accept = (set) => isAt(text, end, set) && ++end > 0;
  const digits = () => end < (end = runEnd(text, end, "0123456789"));
  accept("-");
  let ok = (accept("0") || digits()) && (!accept(".") || digits());
  if (ok && accept("eE")) {
    accept("+-");
    ok = digits();
  }
  return { end, ok };
}
