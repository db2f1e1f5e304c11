import { fillerEnd, fillerKind } from "./filler.js";
import { numberEnd } from "./number.js";
import { closingQuote, readString } from "./string.js";
import { clip, isAt, visiblyQuoted, wordEnd } from "./text.js";
import { pathOf } from "./trail.js";
import { array, object, scalar } from "./value.js";

/** @import { Repair } from "../api.js" */
/** @import { Trail } from "./trail.js" */
/** @import { Member, Value } from "./value.js" */

/**
 * Where and why a text is not JSON.
 * @typedef {object} SyntaxFault
 * @property {string} message
 * @property {string} path The value that was being read.
 * @property {string} text
 * @property {number} offset It is the text's length if the text ended early.
 * @property {boolean} [tooDeep]
 * @property {string} [openQuote] The quote of the string that the text ends in, if it does.
 */

/** How many repairs are reported for one value. Further ones are still made. */
export const maxRepairs = 1000;

const pythonLiterals = new Map([["True", "true"], ["False", "false"], ["None", "null"]]);

/**
 * Returns the end of the key without quotes at pos, or pos if there is none.
 * @param {string} text
 * @param {number} pos
 */
export function bareKeyEnd(text, pos) {
  return isAt(text, pos, "-0123456789") ? pos : wordEnd(text, pos);
}

/** Reads one JSON value. What it returns is of no use once fault is set. */
export class Reader {
  /**
   * @param {string} text
   * @param {{ start?: number, maxDepth: number, lenient?: boolean }} options With lenient it makes the repairs.
   */
  constructor(text, { start = 0, maxDepth, lenient = false }) {
    this.text = text;
    this.pos = start;
    this.maxDepth = maxDepth;
    this.lenient = lenient;
    /** @type {SyntaxFault | undefined} */
    this.fault = undefined;
    /** @type {Repair[]} */
    this.repairs = [];
    /** @type {number[]} The offset of each object that was begun. */
    this.objects = [];
    /** @type {Trail} */
    this.trail = [];
  }

  /** Reads a value that nothing follows. */
  document() {
    const value = this.value();
    if (!this.fault && this.#peek() !== "") this.#unexpected("the end of the document");
    return value;
  }

  /** @returns {Value} */
  value() {
    const c = this.#peek();
    if (c === "{") return this.#object();
    if (c === "[") return this.#array();
    if (this.#atQuote()) return scalar("string", readString(this));
    if (!isAt(c, 0, "-0123456789")) return this.#literal();
    const start = this.pos;
    const { end, ok } = numberEnd(this.text, start);
    this.pos = end;
    if (!ok) this.#unexpected("a digit");
    return scalar("number", this.text.slice(start, end));
  }

  #literal() {
    const end = wordEnd(this.text, this.pos);
    const word = this.text.slice(this.pos, end);
    const spelled = (this.lenient && pythonLiterals.get(word)) || word;
    if (spelled !== word) this.repaired("python_literal", `read ${word} as ${spelled}`);
    if (spelled === "null" || spelled === "true" || spelled === "false") {
      this.pos = end;
      return spelled === "null" ? scalar("null") : scalar("boolean", spelled);
    }
    if (end === this.text.length && [...pythonLiterals].flat().some((literal) => literal.startsWith(word))) this.pos = end;
    this.#unexpected("a value");
    return scalar("null");
  }

  #array() {
    /** @type {Value[]} */
    const items = [];
    for (let more = this.#open("]"); more; more = this.#next("]")) {
      this.trail.push(items.length);
      items.push(this.value());
      this.trail.pop();
    }
    return array(items);
  }

  #object() {
    /** @type {Member[]} */
    const members = [];
    this.objects.push(this.pos);
    for (let more = this.#open("}"); more; more = this.#next("}")) {
      const key = this.#key();
      if (this.fault) break;
      this.trail.push(key);
      members.push({ key, value: this.value() });
      this.trail.pop();
    }
    return object(members);
  }

  #key() {
    this.#peek();
    let key = "";
    if (this.#atQuote()) {
      key = readString(this);
    } else if (this.lenient && (key = this.text.slice(this.pos, bareKeyEnd(this.text, this.pos)))) {
      this.pos += key.length;
      this.trail.push(key);
      this.repaired("bare_key", "read a key that has no quotes");
      this.trail.pop();
    } else {
      this.#unexpected("a key in double quotes");
    }
    if (!this.fault && !this.#take(":")) this.#unexpected('":"');
    return key;
  }

  #atQuote() {
    const c = this.text[this.pos];
    return c === '"' || (this.lenient && closingQuote(c) !== "");
  }

  /**
   * Steps into an object or an array and reports whether it has content.
   * @param {string} closer
   */
  #open(closer) {
    if (this.trail.length >= this.maxDepth) {
      Object.assign(this.fail(`objects and lists nest more than ${this.maxDepth} deep`), { tooDeep: true, path: "" });
      return false;
    }
    this.pos++;
    return !this.#take(closer);
  }

  /**
   * Steps over what follows an item and reports whether another one comes.
   * @param {string} closer
   */
  #next(closer) {
    if (this.fault || this.#take(closer)) return false;
    if (!this.#take(",")) {
      this.#unexpected(`"," or "${closer}"`);
      return false;
    }
    if (this.lenient && this.#take(closer)) {
      this.repaired("trailing_comma", "dropped a trailing comma");
      return false;
    }
    return true;
  }

  /** @param {string} c */
  #take(c) {
    if (this.#peek() !== c) return false;
    this.pos++;
    return true;
  }

  /** Moves to the next token and returns its first character, or "" at the end. */
  #peek() {
    for (;;) {
      const c = this.text.charAt(this.pos);
      if (c === " " || c === "\n" || c === "\t" || c === "\r") {
        this.pos++;
        continue;
      }
      const end = this.lenient ? fillerEnd(this.text, this.pos) : this.pos;
      if (end === this.pos) return c;
      this.pos = end;
      this.repaired(fillerKind(c).code, fillerKind(c).message);
    }
  }

  /**
   * @param {string} code
   * @param {string} message
   */
  repaired(code, message) {
    if (this.repairs.length >= maxRepairs) return;
    const path = pathOf(this.trail);
    const last = this.repairs.at(-1);
    if (last?.path !== path || last.message !== message) this.repairs.push({ path, code, message });
  }

  /** @param {string} want */
  #unexpected(want) {
    if (this.pos === this.text.length) {
      this.fail(`the text ends where ${want} should be`);
    } else if (this.text[this.pos] === "\ufeff") {
      this.fail("found a byte order mark; JSON is UTF-8 without one");
    } else {
      const [found] = clip(this.text.slice(this.pos), 20).split("\n");
      this.fail(`expected ${want}, found ${visiblyQuoted(found.replace(/\r$/, ""))}`);
    }
  }

  /** @param {string} message */
  fail(message) {
    return (this.fault ??= { message, path: pathOf(this.trail), text: this.text, offset: this.pos });
  }
}
