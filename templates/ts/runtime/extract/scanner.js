import { skipBlank, skipFiller } from "../json/filler.js";
import { Reader } from "../json/read.js";
import { isAt, runEnd, runStart } from "../json/text.js";

/** @import { Repair } from "../api.js" */
/** @import { SyntaxFault } from "../json/read.js" */
/** @import { Value } from "../json/value.js" */
/** @import { FaultReason } from "../refusal.js" */

/** @typedef {{ text: string, start: number, end: number, value: Value, repairs: Repair[] }} Block An object that was read whole. */
/** @typedef {SyntaxFault | { reason: FaultReason, text: string, offset: number }} Fault Why a reply has no envelope. */

/**
 * @typedef {object} Search
 * @property {boolean} [fenceOnly] Demands that the object be the content of the last json fence.
 * @property {(key: string, value: string) => boolean} [retracts] Reports whether a key with this value,
 *   both in lower case, could take back a claim of success. Without it, any value could.
 */

export const letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
export const fenceLength = 3;

/**
 * @param {string} text
 * @param {number} pos
 */
export function startsFence(text, pos) {
  return text.startsWith("```", pos) || text.startsWith("~~~", pos);
}

/**
 * @param {string} text
 * @param {number} pos
 */
export function lineEnd(text, pos) {
  const end = text.indexOf("\n", pos);
  return end < 0 ? text.length : end;
}

/** How far an object is set apart from the text around it: "the server answered {…}", "Expected: {…}", or by itself. */
const standings = { inSentence: 0, behindLabel: 1, alone: 2 };

/** The state of one walk over a reply. Each object that it meets replaces what it had found before. */
export class Scanner {
  /** @type {Map<string, string> | undefined} The keys and values of the found block, once they are needed. */
  claims;
  /** @type {Block | undefined} The last of the objects that had the highest standing so far. */
  foremost;
  standing = standings.inSentence;
  /** Where the content of the last json fence starts, or 0. */
  fenceContent = 0;
  /** Set inside a fence whose content is read as a claim. */
  inFence = false;
  /** The length of the run that opened a Markdown fence around the answer, or 0. */
  wrapper = 0;
  /** The name of the mark of reasoning that is open, if one is. */
  reasoning = "";
  reasoningStart = 0;
  /** Set once an object was abandoned at a fence: what follows may be part of it. */
  unbalanced = false;
  /** How far the text has been searched for a later word than the envelope. */
  reviewed = 0;
  /** Set once a fence was found to run to the end of the text. */
  fenceLeftOpen = false;
  /** Set once the rest of the text is known to hold no "-->". */
  noCommentCloser = false;
  #line = { start: 0, first: 0, end: -1 };

  /**
   * @param {string} text
   * @param {Search} search
   * @param {number} maxDepth
   */
  constructor(text, search, maxDepth) {
    this.text = text;
    this.search = search;
    this.maxDepth = maxDepth;
    /** Where the text behind the reasoning starts. */
    this.answerStart = skipBlank(text, 0);
    /** @type {Block | Fault} */
    this.found = { reason: "noObject", text, offset: 0 };
    /**
     * How many characters may still be read in vain. A failed read may reach far past the place where
     * scanning goes on, and without a budget a reply full of those would take quadratic time.
     */
    this.budget = 8 * text.length + (1 << 16);
  }

  /**
   * Forgets all that the reasoning held.
   * @param {number} start The offset of the closing mark.
   * @param {number} end
   */
  endReasoning(start, end) {
    Object.assign(this, { foremost: undefined, standing: standings.inSentence, fenceContent: 0, inFence: false, wrapper: 0, reasoning: "", unbalanced: false });
    this.answerStart = skipBlank(this.text, end);
    this.refuse("noObject", start);
  }

  /** Whether each object so far was part of a sentence. */
  get onlyInSentences() {
    return this.standing === standings.inSentence;
  }

  /** @param {Block} block */
  accept(block) {
    Object.assign(this, { found: block, claims: undefined, reviewed: block.end });
    const standing = this.#standingOf(block);
    if (standing >= this.standing) Object.assign(this, { foremost: block, standing });
  }

  /** @param {Block} block */
  #standingOf({ start, end }) {
    const { text } = this;
    const before = runStart(text, start, " \t");
    if (this.inFence || start === this.answerStart) return standings.alone;
    if (isAt(text, before - 1, letters + `"'(=,`) || isAt(text, runEnd(text, end, " \t"), letters)) return standings.inSentence;
    return text[before - 1] === "\n" ? standings.alone : standings.behindLabel;
  }

  /**
   * Returns the offsets of the line that holds pos, of its first character that is not a space, and of
   * its line break. It remembers the last line, so that a long one with many marks is measured once.
   * @param {number} pos
   */
  lineAt(pos) {
    if (pos < this.#line.start || pos > this.#line.end) {
      const start = pos === 0 ? 0 : this.text.lastIndexOf("\n", pos - 1) + 1;
      this.#line = { start, first: runEnd(this.text, start, " \t"), end: lineEnd(this.text, pos) };
    }
    return this.#line;
  }

  /**
   * @param {FaultReason} reason
   * @param {number} offset
   */
  refuse(reason, offset) {
    this.found = { reason, text: this.text, offset };
  }

  /**
   * Skips spaces and comments, at the budget's cost.
   * @param {number} pos
   */
  nextToken(pos) {
    const next = skipFiller(this.text, pos);
    this.budget -= next - pos;
    return next;
  }

  /** @param {number} start */
  read(start) {
    const reader = new Reader(this.text, { start, maxDepth: this.maxDepth, lenient: true });
    const value = reader.value();
    return { value, end: reader.pos, fault: reader.fault, repairs: reader.repairs, objects: reader.objects };
  }
}
