// What a generated index.js makes its exports of.

import { correction } from "./correction.js";
import { fromPlain } from "./json/plain.js";
import { decode, depthLimit, parse, validate } from "./read.js";
import { compareMajor } from "./shape/formats.js";
import { load } from "./shape/load.js";
import { holds } from "./shape/test.js";

/** @import { Json, Kind } from "./api.js" */
/** @import { ObjectType, Test, Type } from "./shape/model.js" */

export { extractLastJsonBlock } from "./read.js";

export class Contract {
  #shape;

  /** @param {string} description The JSON that envgen wrote. */
  constructor(description) {
    this.#shape = load(description);
  }

  /**
   * @param {number} index
   * @param {{ example: string, prompt: string, systemPrompt: string, shape: string }} texts
   * @returns {Kind<Json>}
   */
  kind(index, { shape, ...texts }) {
    const contract = this.#shape;
    const { name, doc = "", type, selfReport, unlisted } = contract.kinds[index];
    /** @type {Kind<Json>} */
    const kind = {
      name,
      doc,
      ...texts,
      parse: (reply, options) => parse(contract, type, reply, options),
      decode: (json, options) => decode(contract, type, json, options),
      validate: (value, options) => validate(contract, type, value, options),
      correction: (refused) => correction(refused, name, shape),
      claimsSuccess(envelope) {
        const result = validate(contract, type, envelope, { maxDepth: Infinity });
        if (!result.ok || (unlisted && passes(unlisted, type, result.envelope))) return false;
        return !selfReport || passes(selfReport, type, result.envelope);
      },
    };
    return Object.freeze(kind);
  }

  /**
   * @param {number} typeIndex
   * @param {number} index
   * @returns {(value: unknown) => boolean}
   */
  predicate(typeIndex, index) {
    const t = /** @type {Required<ObjectType>} */ (this.#shape.types[typeIndex]);
    return (value) => passes(t.predicates[index].test, t, value);
  }

  /** @param {string} stamp */
  reads(stamp) {
    return (compareMajor(stamp, this.#shape.version) ?? 1) <= 0;
  }
}

/**
 * Returns a function that reports whether a value is one of the members.
 * @param {readonly unknown[]} members
 */
export function memberOf(members) {
  return (/** @type {unknown} */ value) => members.includes(value);
}

/**
 * @param {Test} test
 * @param {Type} t
 * @param {unknown} value
 */
function passes(test, t, value) {
  return holds(test, t, fromPlain(value, { trail: [], problem() {} }, depthLimit({ maxDepth: Infinity })));
}
