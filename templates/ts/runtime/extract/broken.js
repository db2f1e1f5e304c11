// How far an object reaches that does not parse, or that closes too early.

import { bareKeyEnd } from "../json/read.js";
import { closingQuote } from "../json/string.js";
import { runEnd } from "../json/text.js";
import { closesReasoningLater, markAt, mayStartMark } from "./reasoning.js";
import { startsFence } from "./scanner.js";

/** @import { SyntaxFault } from "../json/read.js" */
/** @import { Scanner } from "./scanner.js" */

/**
 * Records a value that does not parse and returns where scanning goes on.
 * @param {Scanner} s
 * @param {number} start
 * @param {SyntaxFault} fault
 */
export function broken(s, start, fault) {
  s.found = fault;
  // Behind a double quote that is never closed, a fence and an object are the string's content.
  if (fault.openQuote === '"' && fault.path !== "" && !closesReasoningLater(s.text, start)) return s.text.length;
  const end = reach(s, start + 1);
  s.budget -= Math.max(0, fault.offset - end);
  return end;
}

/**
 * Returns where a broken value that is open at pos ends: behind its balancing brace, or at the next
 * fence line or end of reasoning, whichever is first.
 * @param {Scanner} s
 * @param {number} pos
 */
export function reach(s, pos) {
  const { text } = s;
  let depth = 1;
  let closer = ""; // of the string that pos is in
  let tokenStart = true; // an apostrophe opens a string only where a key or a value may start
  for (; pos < text.length; pos++) {
    const c = text[pos];
    if (c === "\n" && startsFence(text, runEnd(text, pos + 1, " \t"))) {
      s.unbalanced = true;
      return pos;
    }
    if (mayStartMark(text, pos) && endsAtMark(s, pos, closer !== "")) return pos;
    if (c === "\\" && pos + 1 < text.length && text[pos + 1] !== "\n") {
      pos++;
    } else if (closer !== "") {
      if (c === closer) closer = "";
    } else if (c === "{" || c === "[") {
      depth++;
    } else if ((c === "}" || c === "]") && --depth === 0) {
      if (keysGoOn(s, pos + 1)) s.unbalanced = true;
      return pos + 1;
    } else if (c === '"' || tokenStart) {
      closer = closingQuote(c);
    }
    if (c > " ") tokenStart = closer === "" && "{[,:".includes(c);
  }
  return text.length;
}

/**
 * Reports a mark of reasoning that is not a string's content. A draft that was dropped inside a string
 * leaves that string open, so there the mark counts if it closes reasoning or starts a line.
 * @param {Scanner} s
 * @param {number} pos
 * @param {boolean} inString
 */
function endsAtMark({ text, reasoning }, pos, inString) {
  const mark = markAt(text, pos);
  if (!mark?.namesReasoning) return false;
  return !inString || (mark.closes && (reasoning !== "" || text[pos - 1] === "\n"));
}

/**
 * Reports whether another key follows an object's closing brace.
 * @param {Scanner} s
 * @param {number} end
 */
export function keysGoOn(s, end) {
  const { text } = s;
  let pos = s.nextToken(end);
  const comma = text[pos] === ",";
  if (comma) pos = s.nextToken(pos + 1);
  const closer = closingQuote(text[pos]);
  if (closer) {
    const close = text.indexOf(closer, pos + 1);
    s.budget -= (close < 0 ? text.length : close - 1) - pos;
    const next = close < 0 ? text.length : s.nextToken(close + 1);
    return next === text.length ? comma : text[next] === ":" && !/[\n{]/.test(text.slice(pos, close));
  }
  // A word and a colon are also how a sentence starts, so a bare key needs a comma and a value.
  const keyEnd = bareKeyEnd(text, pos);
  if (!comma || keyEnd === pos) return false;
  pos = s.nextToken(keyEnd);
  if (text[pos] !== ":") return false;
  const { end: reached, fault } = s.read(pos + 1);
  s.budget -= reached - pos;
  return !fault || fault.offset === text.length;
}
