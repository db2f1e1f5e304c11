// Inline code, indented code and block quotes.

import { skipBlank } from "../json/filler.js";
import { isAt, runEnd, runStart } from "../json/text.js";
import { sample, startsAsData } from "./doubt.js";
import { brace, bracket, probe } from "./object.js";
import { markAt } from "./reasoning.js";
import { fenceLength, letters, startsFence } from "./scanner.js";

/** @import { Scanner } from "./scanner.js" */

/**
 * Handles the backticks from start to content, which may open inline code. Inline code is a sample
 * unless it is the whole answer, or is a fence that was written on one line.
 * @param {Scanner} s
 * @param {number} start
 * @param {number} content
 */
export function span(s, start, content) {
  const { text } = s;
  if (text[start - 1] === "\\") return start + 1;
  const length = content - start;
  const { end, closed } = spanEnd(text, content, length);
  if (!closed) {
    s.budget -= end - content;
    return content;
  }
  const wholeAnswer = start === s.answerStart && skipBlank(text, end + length) === text.length;
  if (wholeAnswer || length >= fenceLength) {
    const first = skipBlank(text, runEnd(text, content, letters));
    const object = probe(s, first);
    if (object.whole && skipBlank(text, object.end) === end) return Math.max(brace(s, first), end + length);
  }
  return inlineSample(s, content, end) + length;
}

/**
 * Finds the next run of exactly length backticks in the paragraph.
 * @param {string} text
 * @param {number} pos
 * @param {number} length
 */
function spanEnd(text, pos, length) {
  while (pos < text.length && !endsParagraph(text, pos)) {
    const end = runEnd(text, pos, "`");
    if (end - pos === length) return { end: pos, closed: true };
    pos = Math.max(end, pos + 1);
  }
  return { end: pos, closed: false };
}

/**
 * Reports a line break that inline code does not cross. A line that starts an object or a tag counts,
 * so that a stray backtick hides neither the envelope nor the end of the reasoning.
 * @param {string} text
 * @param {number} pos
 */
export function endsParagraph(text, pos) {
  if (text[pos] !== "\n") return false;
  const first = runEnd(text, pos + 1, " \t\r");
  const startsMark = text[first] === "<" || markAt(text, first)?.namesReasoning;
  return startsMark || text[first] === "\n" || text[pos + 1] === "{" || startsFence(text, first);
}

/**
 * @param {Scanner} s
 * @param {number} start
 * @param {number} end
 */
export function inlineSample(s, start, end) {
  // A brace that is left open may be the envelope's, behind a backtick that opened nothing.
  const code = s.text.slice(start, end);
  return sample(s, start, end, startsAsData(code, 0) || code.split("{").length > code.split("}").length ? "prose" : "program");
}

/**
 * Reports whether pos is in a block quote or in indented code. The answer's first line is neither,
 * since some agents print a prompt sign or a margin before their reply.
 * @param {Scanner} s
 * @param {number} pos
 */
export function inQuotedLine(s, pos) {
  const { start, first } = s.lineAt(pos);
  if (s.inFence || s.reasoning !== "" || first <= s.answerStart) return false;
  return s.text[first] === ">" || first - start >= 4 || s.text[start] === "\t";
}

/**
 * Handles the { or [ at start, in a block quote or in indented code. It is a claim only if no other
 * text shares its lines or the code block.
 * @param {Scanner} s
 * @param {number} start
 */
export function quotedLine(s, start) {
  const { text } = s;
  const line = s.lineAt(start);
  if (start === line.first && text[start] === "[") return bracket(s, start);
  if (start === line.first && !isAt(text, runStart(text, start, " \t\r\n") - 1, "([,=")) {
    const { end, whole } = probe(s, start);
    const after = runEnd(text, end, " \t\r");
    if (!whole || after === text.length || text[after] === "\n") return brace(s, start);
  }
  return sample(s, start, line.end, "prose");
}
