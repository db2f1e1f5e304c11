import { skipBlank, skipFiller } from "../json/filler.js";
import { runEnd, runStart, wordEnd } from "../json/text.js";

/** @import { Scanner } from "./scanner.js" */

/**
 * @param {string} text
 * @param {number} pos
 */
export function startsFence(text, pos) {
  return text.startsWith("```", pos) || text.startsWith("~~~", pos);
}

/**
 * Handles the run of backticks or tildes at start. It opens a json fence if the language is followed
 * by the line's end or by an object; in "a ```json block" it is only mentioned.
 * @param {Scanner} s
 * @param {number} start
 */
export function fence(s, start) {
  const { text } = s;
  const language = runEnd(text, runEnd(text, start, text[start]), " \t");
  const pos = wordEnd(text, language);
  if (!/^json[c5]?$/iu.test(text.slice(language, pos))) return language;
  let content = skipBlank(text, pos);
  if (content < text.length && text[content] !== "{" && !text.slice(pos, content).includes("\n")) {
    const indent = runStart(text, start, " \t");
    if (indent > 0 && text[indent - 1] !== "\n") return pos;
    // At the start of a line, more words are the fence's attributes.
    const lineEnd = text.indexOf("\n", pos);
    content = lineEnd < 0 ? text.length : lineEnd;
    if (/[{`<]/.test(text.slice(pos, content))) return pos;
  }
  s.fenceContent = s.nextToken(content);
  if (s.fenceContent === text.length || startsFence(text, s.fenceContent)) s.refuse("emptyFence", start);
  return s.fenceContent;
}

/**
 * Reports whether the text from start to end is all that the last json fence holds.
 * @param {Scanner} s
 * @param {number} start
 * @param {number} end
 */
export function fillsFence({ text, fenceContent }, start, end) {
  const rest = skipFiller(text, end);
  // The closing fence may be missing or cut short, since none of the JSON is.
  return start > 0 && start === fenceContent && (startsFence(text, rest) || runEnd(text, rest, "`~") === text.length);
}
