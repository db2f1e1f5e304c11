import { clip, wordEnd } from "./text.js";
import { writeString } from "./value.js";

/** @typedef {(string | number)[]} Trail The keys and indexes that lead from a document's root to one value. */

/**
 * Writes a trail as findings[2].file. Very long keys are clipped.
 * @param {Trail} trail
 */
export function pathOf(trail) {
  return trail.map((step, i) => (typeof step === "number" ? `[${step}]` : (i > 0 ? "." : "") + pathKey(clip(step, 80)))).join("");
}

/**
 * Spells a key bare if it is a word, and else as a JSON string.
 * @param {string} key
 */
export function pathKey(key) {
  return key !== "" && wordEnd(key, 0) === key.length ? key : writeString(key);
}
