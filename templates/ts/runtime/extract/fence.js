// Code fences. One that holds nothing but an object is a claim, and any other is a sample.

import { skipBlank, skipFiller } from "../json/filler.js";
import { isAt, runEnd, runStart } from "../json/text.js";
import { keysGoOn } from "./broken.js";
import { sample, startsAsData, startsWithKey } from "./doubt.js";
import { span } from "./inline.js";
import { probe, startsObject } from "./object.js";
import { closesReasoning } from "./reasoning.js";
import { fenceLength, letters, lineEnd, startsFence } from "./scanner.js";

/** @import { Scanner } from "./scanner.js" */

/**
 * A run of backticks or tildes, with the language that follows it.
 * @typedef {{ start: number, runEnd: number, length: number, language: string, languageEnd: number }} Fence
 */

const jsonLanguages = ["json", "jsonc", "json5"];
const dataLanguages = ["yaml", "yml", "toml"];
const plainLanguages = ["", "text", "txt", "plain", "plaintext"];
const markdownLanguages = ["markdown", "md"];

/**
 * @param {string} text
 * @param {number} start
 * @returns {Fence}
 */
function fenceAt(text, start) {
  const end = runEnd(text, start, text[start]);
  const word = runEnd(text, end, " \t");
  const languageEnd = runEnd(text, word, letters + "0123456789+#_-");
  return { start, runEnd: end, length: end - start, language: text.slice(word, languageEnd).toLowerCase(), languageEnd };
}

/**
 * Handles the run of backticks or tildes at start and returns where scanning goes on.
 * @param {Scanner} s
 * @param {number} start
 */
export function ticks(s, start) {
  const { text } = s;
  const end = runEnd(text, start, text[start]);
  if (end - start < fenceLength) return span(s, start, end);
  const f = fenceAt(text, start);
  if (jsonLanguages.includes(f.language)) return jsonFence(s, f);
  // Reasoning often leaves a fence open, which must not hide the tag that ends it.
  if (s.reasoning !== "") return end;
  if (s.inFence && (f.language === "" || !startsLine(s, start))) {
    s.inFence = false;
    return end;
  }
  if (f.language === "" && s.wrapper > 0 && f.length >= s.wrapper && !opensObject(s, end)) {
    s.wrapper = 0;
    return end;
  }
  const content = contentOf(s, f);
  if (content !== undefined) return otherFence(s, f, content);
  return text[start] === "`" ? span(s, start, end) : end;
}

/**
 * Reports whether an object follows pos on the same line or the next.
 * @param {Scanner} s
 * @param {number} pos
 */
function opensObject(s, pos) {
  pos = runEnd(s.text, pos, " \t\r");
  if (s.text[pos] === "\n") pos = runEnd(s.text, pos + 1, " \t");
  return s.text[pos] === "{" && startsObject(s, pos);
}

/**
 * Reports whether only indentation, or the marks of a quote or a list, come before pos.
 * @param {Scanner} s
 * @param {number} pos
 */
function startsLine({ text, answerStart }, pos) {
  const before = runStart(text, pos, " \t>-*+.)0123456789");
  return before === 0 || text[before - 1] === "\n" || pos === answerStart;
}

/**
 * Opens a json fence if the language is followed by the line's end or by an object. In
 * "a ```json block" the fence is only mentioned.
 * @param {Scanner} s
 * @param {Fence} f
 */
function jsonFence(s, f) {
  const { text } = s;
  const pos = f.languageEnd;
  let content = skipBlank(text, pos);
  if (content < text.length && !isAt(text, content, "{[") && !text.slice(pos, content).includes("\n")) {
    if (!startsLine(s, f.start)) return pos;
    // At the start of a line, more words are the fence's attributes.
    content = s.lineAt(pos).end;
    if (/[{`<]/.test(text.slice(pos, content))) return pos;
  }
  const first = s.nextToken(content);
  Object.assign(s, { fenceContent: first, inFence: true });
  if (first === text.length || startsFence(text, first)) s.refuse("emptyFence", f.start);
  else if (isAt(text, first, "{[")) return first;
  else if (s.search.fenceOnly) s.refuse("notInFence", f.start);
  else {
    s.refuse("notAnObject", first);
    if (s.reasoning !== "") return first;
    s.inFence = false;
    return fenceEnd(s, f, first).end;
  }
  return first;
}

/**
 * Returns where the content of a fence starts, if the run opens one. A run in the middle of a line
 * does so only if nothing but its language, or an object, follows it.
 * @param {Scanner} s
 * @param {Fence} f
 */
function contentOf(s, f) {
  const { text } = s;
  const { end } = s.lineAt(f.start);
  const rest = runEnd(text, f.languageEnd, " \t\r");
  if (text[f.start] === "~" ? !startsLine(s, f.start) : text.slice(rest, end).includes("```")) return undefined;
  if (text[rest] === "{" && startsObject(s, rest)) return rest;
  return rest === end || startsLine(s, f.start) ? end : undefined;
}

/**
 * Handles a fence in any language but JSON.
 * @param {Scanner} s
 * @param {Fence} f
 * @param {number} content
 */
function otherFence(s, f, content) {
  const { text } = s;
  const first = skipBlank(text, content);
  const wrapsFence = startsFence(text, first) && fenceAt(text, first).language !== "";
  if (markdownLanguages.includes(f.language) ? wrapsFence || f.start === s.answerStart : f.language === "" && wrapsFence && f.length > fenceLength) {
    s.wrapper = f.length;
    return first;
  }
  // An object that is broken is read too, so that the refusal says what is wrong with it.
  const object = probe(s, first);
  s.inFence = object.end > first && (!object.whole || endsFence(text, skipBlank(text, object.end)) || keysGoOn(s, object.end));
  if (s.inFence) return first;
  const { end, closed } = fenceEnd(s, f, content);
  const isPlain = plainLanguages.includes(f.language);
  if (dataLanguages.includes(f.language) || text[s.nextToken(first)] === "{" || (isPlain && startsAsData(text, first))) return sample(s, content, end, "data");
  // The run may have been no opener, and then the agent's last word is behind it.
  if (!closed) return sample(s, content, end, "prose");
  return sample(s, content, end, isPlain || startsWithKey(text, first) ? "output" : "program");
}

/**
 * Returns the offset behind the run that closes a fence. Agents nest fences of one length, so a line
 * with a language opens an inner fence. A fence that is never closed ends at the first place where
 * its writer may have thought it closed.
 * @param {Scanner} s
 * @param {Fence} f
 * @param {number} content
 */
function fenceEnd(s, f, content) {
  const { text } = s;
  const run = text.slice(f.start, f.runEnd);
  let depth = 1;
  let likelyEnd = text.length;
  for (let start = content, end; start < text.length; start = end + 1) {
    end = lineEnd(text, start);
    const first = runEnd(text, start, " \t>");
    const line = text.slice(first, runStart(text, end, " \t\r"));
    if (line.startsWith(run)) {
      const inner = fenceAt(text, first);
      depth += inner.language === "" ? -1 : 1;
      if (depth === 0) return { end: inner.runEnd, closed: true };
      if (inner.language !== "") likelyEnd = Math.min(likelyEnd, first);
    } else if (closesReasoning(text, first)) {
      likelyEnd = Math.min(likelyEnd, first);
    } else if (line.endsWith(run)) {
      likelyEnd = Math.min(likelyEnd, first + line.length);
    }
    // Searching to the end again for each fence would take quadratic time.
    if (s.fenceLeftOpen && likelyEnd < text.length) break;
  }
  s.fenceLeftOpen = true;
  return { end: likelyEnd, closed: false };
}

/**
 * Reports whether a closing fence is at pos. It may be missing or cut short, since none of the JSON is.
 * @param {string} text
 * @param {number} pos
 */
function endsFence(text, pos) {
  return startsFence(text, pos) || runEnd(text, pos, "`~") === text.length;
}

/**
 * Reports whether the text from start to end is all that the last json fence holds.
 * @param {Scanner} s
 * @param {number} start
 * @param {number} end
 */
export function fillsFence({ text, fenceContent }, start, end) {
  return start > 0 && start === fenceContent && endsFence(text, skipFiller(text, end));
}
