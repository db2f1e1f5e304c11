// A JSON document with nothing lost: keys keep their order and their duplicates.

import { canonical } from "./number.js";
import { hex } from "./text.js";

/** @typedef {"null" | "boolean" | "number" | "string" | "array" | "object"} JsonType */

/**
 * An absent value is undefined.
 * @typedef {object} Value
 * @property {JsonType} type
 * @property {string} text A string's content, a number as written, or "true" or "false".
 * @property {readonly Value[]} items
 * @property {readonly Member[]} members
 * @property {boolean} [approximate] Set on a number that the contract reads as the nearest double.
 * @property {number} [choice] Set on an object that was read as a member of a union without a tag: that member's index.
 */

/** @typedef {{ key: string, value: Value }} Member */

/** @type {readonly never[]} */
const none = Object.freeze([]);

/** @type {(type: JsonType, text?: string) => Value} */
export const scalar = (type, text = "") => ({ type, text, items: none, members: none });

/** @type {(items: readonly Value[]) => Value} */
export const array = (items) => ({ type: "array", text: "", items, members: none });

/** @type {(members: readonly Member[]) => Value} */
export const object = (members) => ({ type: "object", text: "", items: none, members });

/**
 * @param {Value | undefined} v
 * @param {string} key
 */
export function get(v, key) {
  return v?.members.find((m) => m.key === key)?.value;
}

/**
 * Reports whether two values mean the same: 1.0 equals 1, and the order of keys is of no account.
 * @param {Value | undefined} a
 * @param {Value | undefined} b
 * @returns {boolean}
 */
export function equal(a, b) {
  if (!a || !b || a.type !== b.type || a.items.length !== b.items.length || a.members.length !== b.members.length) return false;
  switch (a.type) {
    case "number":
      return canonical(a.text) === canonical(b.text);
    case "array":
      return a.items.every((item, i) => equal(item, b.items[i]));
    case "object": {
      const others = sortedMembers(b);
      return sortedMembers(a).every((m, i) => m.key === others[i].key && equal(m.value, others[i].value));
    }
  }
  return a.text === b.text;
}

/**
 * Returns a text that two values share exactly when they are equal.
 * @param {Value} v
 * @returns {string}
 */
export function fingerprint(v) {
  switch (v.type) {
    case "number":
      return "#" + canonical(v.text);
    case "array":
      return `[${v.items.map(fingerprint).join()}]`;
    case "object":
      return `{${sortedMembers(v).map((m) => JSON.stringify(m.key) + fingerprint(m.value)).join()}}`;
  }
  return write(v);
}

/** @param {Value} v */
function sortedMembers(v) {
  return [...v.members].sort((a, b) => Number(a.key > b.key) - Number(a.key < b.key));
}

/**
 * Writes compact JSON. With a limit, it stops soon after that many characters.
 * @param {Value} root
 */
export function write(root, limit = Infinity) {
  let out = "";
  /** @param {Value} v */
  const add = (v) => {
    if (v.type === "array") {
      out += "[";
      for (const [i, item] of v.items.entries()) {
        if (out.length >= limit) return;
        out += i > 0 ? "," : "";
        add(item);
      }
      out += "]";
    } else if (v.type === "object") {
      out += "{";
      for (const [i, m] of v.members.entries()) {
        if (out.length >= limit) return;
        out += `${i > 0 ? "," : ""}${writeString(m.key)}:`;
        add(m.value);
      }
      out += "}";
    } else {
      out += v.type === "string" ? writeString(v.text) : v.text || "null";
    }
  };
  add(root);
  return out;
}

/** @param {readonly Value[]} values */
export function writeAll(values) {
  return values.map((v) => write(v)).join(", ");
}

/** @param {string} text */
export function writeString(text) {
  // Go spells these two as \u escapes.
  return `"${text.replace(/["\\]|[^ -\uffff]/g, (c) => (c === "\b" || c === "\f" ? "\\u" + hex(c, 4) : JSON.stringify(c).slice(1, -1)))}"`;
}
