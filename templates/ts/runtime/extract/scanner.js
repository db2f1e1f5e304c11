import { skipFiller } from "../json/filler.js";
import { Reader } from "../json/read.js";

/** @import { Repair } from "../api.js" */
/** @import { SyntaxFault } from "../json/read.js" */
/** @import { Value } from "../json/value.js" */
/** @import { FaultReason } from "../refusal.js" */

/** @typedef {{ text: string, start: number, end: number, value: Value, repairs: Repair[] }} Block An object that was read whole. */
/** @typedef {SyntaxFault | { reason: FaultReason, text: string, offset: number }} Fault Why a reply has no envelope. */

export const thinkOpen = "<think>";
export const thinkClose = "</think>";

/** The state of one walk over a reply. Each object that it meets replaces what it had found before. */
export class Scanner {
  /** Where the content of the last json fence starts, or 0. */
  fenceContent = 0;
  /** Where the reasoning that is still open starts, or -1. */
  thinkStart = -1;
  /** Set once an object was abandoned at a fence: what follows may be part of it. */
  unbalanced = false;

  /**
   * @param {string} text
   * @param {number} maxDepth
   */
  constructor(text, maxDepth) {
    this.text = text;
    this.maxDepth = maxDepth;
    /** @type {Block | Fault} */
    this.found = { reason: "noObject", text, offset: 0 };
    /**
     * How many characters may still be read in vain. A failed read may reach far past the place where
     * scanning goes on, and without a budget a reply full of those would take quadratic time.
     */
    this.budget = 8 * text.length + (1 << 16);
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
