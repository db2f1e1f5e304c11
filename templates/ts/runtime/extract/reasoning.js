// Each family of models sets its reasoning off with marks of its own. They have one form: a name in
// some sort of brackets, with a slash or a word such as "end" in the closing one.

import { skipBlank } from "../json/filler.js";

/** @import { Scanner } from "./scanner.js" */

/**
 * @typedef {object} Mark
 * @property {string} name The same in an opener and its closer. That of a special token, as in <|end|>, starts with a bar.
 * @property {boolean} closes
 * @property {number} end
 * @property {boolean} namesReasoning
 * @property {boolean} mayBeProse Set for a form that text uses too, such as [THINKING] or <thought-bubble>.
 */

/** The name of <|end|>, which closes whatever a special token has opened. */
const anyTokenEnd = "|";
const channel = "|channel";
const innerVoice = "|inner";
/** A server that strips special tokens leaves this of the marks behind an analysis channel. */
const strippedCloser = "assistantfinal";
/** Matches the start of a reply such as "analysisWe need to...", whose special tokens were stripped. */
const strippedOpener = /analysis[A-Z{]/y;

const brackets = new Set(["<| |>", "<| >", "<｜ ｜>", "< |>", "< >", "[ ]", "◁ ▷"]);
const reasoningWords = new Set([
  "think", "thinking", "thought", "thoughts", "reasoning", "reflection", "scratchpad", "scratch",
  "monologue", "deliberation", "cot",
]);

// Attributes end in a quote, and hold neither < nor >.
const markHere = /(<[|｜]?|\[|◁)(\/?)([A-Za-z][\w:▁-]{0,79})(?:([|｜]?>|\]|▷)|(?<=<\/?[\w:▁-]+)(?: [ -;=?-~]*["'])? ?>)/y;
/** Matches what follows <|channel|> where the answer starts. */
const finalChannel = / ?final(?:[ -~]{0,40}?<\|message\|>)?/y;

/**
 * @param {string} text
 * @param {number} pos
 */
export function mayStartMark(text, pos) {
  return "<[◁".includes(text[pos]) || text.startsWith(strippedCloser, pos);
}

/**
 * Returns the mark at pos, if one is there.
 * @param {string} text
 * @param {number} pos
 * @returns {Mark | undefined}
 */
export function markAt(text, pos) {
  if (text.startsWith(strippedCloser, pos)) {
    return { name: channel, closes: true, end: pos + strippedCloser.length, namesReasoning: true, mayBeProse: false };
  }
  markHere.lastIndex = pos;
  const match = markHere.exec(text);
  if (!match) return undefined;
  const [, left, slash, written, right = ">"] = match;
  const pair = `${left} ${right}`;
  if (!brackets.has(pair)) return undefined;
  /** @type {string[]} */
  const allWords = written.toLowerCase().match(/[a-z]+/g) ?? [];
  const words = allWords.filter((word) => !["begin", "start", "prefix", "of", "end", "suffix"].includes(word));
  const name = (/[|｜]/.test(pair) ? "|" : "") + words.join(" ");
  finalChannel.lastIndex = markHere.lastIndex;
  const startsAnswer = name === channel && finalChannel.test(text);
  const closes = slash !== "" || pair === "< |>" || allWords.includes("end") || allWords.includes("suffix");
  const isAnalysis = words.at(-1) === "analysis";
  const isToken = name === channel || name === innerVoice || (name === anyTokenEnd && closes);
  // Square brackets also hold links and the labels of a log, so few such names open reasoning.
  const isLabel = left === "[" && !closes && !written.includes("THINK");
  return {
    name,
    closes: closes || startsAnswer,
    end: startsAnswer ? finalChannel.lastIndex : markHere.lastIndex,
    namesReasoning: !isLabel && (isAnalysis || isToken || words.some((word) => reasoningWords.has(word))),
    mayBeProse: isAnalysis || written.includes("-") || left === "[",
  };
}

/**
 * @param {string} text
 * @param {number} pos
 */
export function closesReasoning(text, pos) {
  const mark = markAt(text, pos);
  return mark !== undefined && mark.namesReasoning && mark.closes;
}

/**
 * Yields each offset from pos on at which a mark may start.
 * @param {string} text
 * @param {number} pos
 */
function* bracketsFrom(text, pos) {
  const bracket = /[<[◁]|assistantfinal/g;
  bracket.lastIndex = pos;
  for (let match; (match = bracket.exec(text)); ) yield match.index;
}

/**
 * @param {string} text
 * @param {number} start
 */
export function closesReasoningLater(text, start) {
  for (const pos of bracketsFrom(text, start)) if (closesReasoning(text, pos)) return true;
  return false;
}

/**
 * Opens the reasoning if the reply starts with the bare name of its channel.
 * @param {Scanner} s
 */
export function openStrippedChannel(s) {
  strippedOpener.lastIndex = s.answerStart;
  if (!strippedOpener.test(s.text)) return;
  s.reasoning = channel;
  s.reasoningStart = s.answerStart;
}

/**
 * Opens or ends the reasoning if a mark of it is at start, and reports whether one is.
 * @param {Scanner} s
 * @param {number} start
 */
export function reasoningMark(s, start) {
  const mark = markAt(s.text, start);
  if (!mark?.namesReasoning) return false;
  if (mark.closes) {
    if (isEndedBy(s, mark)) s.endReasoning(start, mark.end);
  } else if (s.reasoning === "" && (!mark.mayBeProse || start === s.answerStart || s.lineAt(start).first === start)) {
    s.reasoning = mark.name;
    s.reasoningStart = start;
  }
  return true;
}

/**
 * Reports whether a closer ends the reasoning. One that nothing opened does too, since many hosts put
 * the opener in the prompt.
 * @param {Scanner} s
 * @param {Mark} closer
 */
function isEndedBy({ reasoning }, closer) {
  if (closer.name === anyTokenEnd) return reasoning.startsWith(anyTokenEnd);
  return reasoning === "" || reasoning === closer.name;
}

/**
 * Returns where the answer goes on, if the envelope is only part of a sentence between two marks that
 * lead the reply. Whatever their name, that is how a draft in reasoning looks.
 * @param {Scanner} s
 * @param {number} envelopeEnd
 */
export function behindAside(s, envelopeEnd) {
  const opener = markAt(s.text, s.answerStart);
  if (!opener || opener.closes || !s.onlyInSentences) return undefined;
  for (const pos of bracketsFrom(s.text, envelopeEnd)) {
    const mark = markAt(s.text, pos);
    if (!mark?.closes || mark.name !== opener.name) continue;
    const rest = skipBlank(s.text, mark.end);
    return rest < s.text.length ? rest : undefined;
  }
  return undefined;
}
