import { skipBlank } from "../json/filler.js";
import { bareKeyEnd } from "../json/read.js";
import { closingQuote } from "../json/string.js";
import { isAt, runEnd, runStart, wordEnd } from "../json/text.js";
import { broken, keysGoOn, reach } from "./broken.js";

/** @import { Scanner } from "./scanner.js" */

/**
 * Handles the { at start and returns where scanning goes on.
 * @param {Scanner} s
 * @param {number} start
 */
export function brace(s, start) {
  if (!startsObject(s, start) && !standsAlone(s, start)) return start + 1;
  const { value, end, fault, repairs } = s.read(start);
  if (fault) return broken(s, start, fault);
  if (keysGoOn(s, end)) {
    s.refuse("closedEarly", end - 1);
    return reach(s, end);
  }
  if (looksNested(s, start, end)) s.refuse("nested", start);
  else s.accept({ text: s.text, start, end, value, repairs });
  return end;
}

/**
 * Tells an object from prose such as {id}, {}, '{' and ${NAME:-default}. An object that was escaped for
 * HTML counts, so that it is refused as broken and no draft stands in for it.
 * @param {Scanner} s
 * @param {number} start
 */
export function startsObject(s, start) {
  const { text } = s;
  if (isQuotedBrace(text, start)) return false;
  const first = s.nextToken(start + 1);
  if (first === text.length || closingQuote(text[first]) || text.startsWith("&quot;", first)) return true;
  const keyEnd = bareKeyEnd(text, first);
  if (keyEnd === first || text[start - 1] === "$") return false;
  const next = s.nextToken(keyEnd);
  return next === text.length || text[next] === ":";
}

/**
 * Reports a brace that is named in quotes, alone or among a few other signs, as in '{', "${" and '{"'.
 * @param {string} text
 * @param {number} brace
 */
function isQuotedBrace(text, brace) {
  const mostSigns = 3;
  let start = brace;
  while (start > brace - mostSigns && isAt(text, start - 1, "{[($#%")) start--;
  if (!isAt(text, start - 1, `"'“‘`)) return false;
  const closer = closingQuote(text[start - 1]);
  for (let pos = brace + 1; pos <= brace + mostSigns; pos++) {
    if (text[pos] === closer) return pos + 1 < text.length && wordEnd(text, pos + 1) === pos + 1;
    if (!isAt(text, pos, `{[%# "'`)) break;
  }
  return false;
}

/**
 * Reads the object at start, if one starts there, without recording it.
 * @param {Scanner} s
 * @param {number} start
 */
export function probe(s, start) {
  if (s.text[start] !== "{" || !startsObject(s, start)) return { end: start, whole: false };
  const { end, fault } = s.read(start);
  s.budget -= end - start;
  return { end, whole: !fault };
}

/**
 * Reports a brace that can only be meant as the envelope: it opens a json fence's content, or is a
 * {} that fills the reply.
 * @param {Scanner} s
 * @param {number} start
 */
function standsAlone({ text, fenceContent, answerStart }, start) {
  if (start > 0 && start === fenceContent) return true;
  const closer = skipBlank(text, start + 1);
  return start === answerStart && text[closer] === "}" && skipBlank(text, closer + 1) === text.length;
}

/**
 * Catches an object that is an item or a value of something whose start was not readable.
 * @param {Scanner} s
 * @param {number} start
 * @param {number} end
 */
function looksNested({ text, unbalanced }, start, end) {
  const before = runStart(text, start, " \t\r\n") - 1;
  const after = skipBlank(text, end);
  if (text[before] === ":" && isAt(text, before - 1, `"'`)) return unbalanced || isAt(text, after, ",}");
  if (isAt(text, before, ",[")) return unbalanced || text[after] === "]";
  return unbalanced && isAt(text, after, "}]");
}

/**
 * Handles the [ at start: a list that holds objects makes them nested, and any other is prose.
 * @param {Scanner} s
 * @param {number} start
 */
export function bracket(s, start) {
  const { text } = s;
  const first = s.nextToken(start + 1);
  if (!closingQuote(text[first]) && !isAt(text, first, "{[-0123456789tfnTFN")) return start + 1;
  const { end, fault, objects } = s.read(start);
  if (objects.some((at) => startsObject(s, at))) {
    const next = fault ? broken(s, start, fault) : end;
    s.refuse("nested", start);
    return next;
  }
  if (!fault && !/[{<]/.test(text.slice(start, end))) return end;
  s.budget -= end - start;
  return Math.max(start + 1, runEnd(text, start, "[ \t\r\n") - 1);
}
