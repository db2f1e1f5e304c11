// The keys and values with which an agent could take back a claim of success.

import { lowerCase } from "../json/text.js";
import { object, scalar } from "../json/value.js";
import { holds } from "../shape/test.js";
import { memberValues, objectsOf, resolve } from "../shape/type.js";

/** @import { Contract, Resolved, Type } from "../shape/model.js" */

/** These take nothing back, even where self_report is missing or needs several fields to hold. */
const successWords = ["success", "succeeded", "ok", "done", "pass", "passed"];

/**
 * Returns the test for a search's retracts. Few replies need it, so it waits to be asked.
 * @param {Contract} contract
 * @param {Type} t The type of one of the contract's kinds.
 * @returns {(key: string, value: string) => boolean}
 */
export function retracts(contract, t) {
  /** @type {Set<string> | undefined} */
  let known;
  return (key, value) => (known ??= retractions(contract, t)).has(JSON.stringify([key, value]));
}

/**
 * Returns each choice that a top-level field offers, in lower case, unless it is itself a claim of success.
 * @param {Contract} contract
 * @param {Type} t
 */
function retractions(contract, t) {
  const selfReport = contract.kinds.find((kind) => kind.type === t)?.selfReport;
  const pairs = objectsOf(t)
    .flatMap((o) => o.fields)
    .flatMap(({ key, type }) => choicesOf(resolve(type)).map((value) => ({ key, value })))
    .filter(({ value }) => !successWords.includes(lowerCase(value.text)))
    .filter((pair) => !selfReport || !holds(selfReport, t, object([pair])));
  return new Set(pairs.map(({ key, value }) => JSON.stringify([lowerCase(key), lowerCase(value.text)])));
}

/** @param {Resolved} t */
function choicesOf(t) {
  if (t.form === "enum") return memberValues(t);
  if (t.form === "bool") return [scalar("boolean", "true"), scalar("boolean", "false")];
  return t.form === "const" ? t.values : [];
}
