// Looks behind the envelope for a later word that is not a readable object: an envelope in YAML, one
// with escaped quotes or without its opening brace, or one in inline code. Such text is never taken
// as the envelope. It only shows that the object before it may have been a draft.

import { isAt, lowerCase, runEnd, runStart } from "../json/text.js";
import { letters } from "./scanner.js";

/** @import { Block, Scanner } from "./scanner.js" */

/**
 * A sort of text, which decides how readily a key and a value in it raise a doubt. A program raises
 * none. In a command's output, the value must be one that retracts the claim. Prose also raises a
 * doubt with any other value behind a quoted key that leads its line. Data is a document of its own,
 * in which one of the envelope's keys is enough.
 * @typedef {"program" | "output" | "prose" | "data"} Passage
 */

/** @typedef {{ key: string, value: string, start: number }} Pair A key and the first word of its value, both in lower case, and the key's offset. */

const wordCharacters = letters + "0123456789_-";
const quoteCharacters = "\"'\\";
/** What may stand between a key, its separator and its value. */
const padding = quoteCharacters + " \t*";

/**
 * Skips text that is not the agent's own word, and returns its end.
 * @param {Scanner} s
 * @param {number} start
 * @param {number} end
 * @param {Passage} passage
 */
export function sample(s, start, end, passage) {
  if ("reason" in s.found && s.found.reason === "noObject") {
    const brace = s.text.slice(start, end).indexOf("{");
    if (brace >= 0) s.refuse("onlySample", start + brace);
  }
  review(s, end, passage);
  return end;
}

/**
 * Searches the text from the last review up to end, which is one sort of passage.
 * @param {Scanner} s
 * @param {number} end
 * @param {Passage} passage
 */
export function review(s, end, passage) {
  const { text, found, reviewed } = s;
  s.reviewed = Math.max(reviewed, end);
  if (passage === "program" || !("value" in found)) return;
  for (let pos = reviewed; pos < end; pos++) {
    if (text[pos] !== ":" && text[pos] !== "=") continue;
    const pair = pairAt(text, pos);
    if (pair.key !== "" && raisesDoubt(s, found, pair, passage)) {
      s.refuse("inDoubt", pair.start);
      return;
    }
  }
}

/**
 * @param {string} text
 * @param {number} separator
 * @returns {Pair}
 */
function pairAt(text, separator) {
  const keyEnd = runStart(text, separator, padding);
  const start = runStart(text, keyEnd, wordCharacters);
  const valueStart = runEnd(text, separator + 1, padding + "`");
  const value = wordAt(text, valueStart);
  // "true or false" describes a field, as the prompt does, and gives it no value.
  const describes = text.startsWith(" or ", valueStart + value.length);
  return { key: text.slice(start, keyEnd).toLowerCase(), value: describes ? "" : value, start };
}

/**
 * @param {string} text
 * @param {number} pos
 */
function wordAt(text, pos) {
  return text.slice(pos, runEnd(text, pos, wordCharacters)).toLowerCase();
}

/**
 * @param {Scanner} s
 * @param {Block} block
 * @param {Pair} pair
 * @param {Passage} passage
 */
function raisesDoubt(s, block, { key, value, start }, passage) {
  const { text } = s;
  const quoted = isAt(text, start - 1, `"'`);
  const lead = runStart(text, start, padding + "{[`-");
  const leads = isAt(text, lead - 1, "\n:");
  if (!quoted && !leads && !text.slice(lead, start).includes("{")) return false;
  const claimed = (s.claims ??= claimsOf(block)).get(key);
  if (claimed === undefined) return false;
  if (passage === "data" && (quoted || isAt(text, start - 1, "\n{"))) return true;
  if (value === "" || value === claimed) return false;
  // A list's item such as - "summary": is now required is about the key.
  const mark = runEnd(text, lead, padding);
  const describesKey = text[mark] === "-" && runEnd(text, mark + 1, padding) === start;
  if (passage === "prose" && quoted && leads && !describesKey) return true;
  const { retracts } = s.search;
  if (!retracts || retracts(key, value)) return true;
  // In its own words, an agent writes "Status: failed" or "failure" for the member "fail".
  return passage !== "output" && leads && retracts(key, value.replace(/ed$/, "").replace(/ure$/, ""));
}

/**
 * Returns the first word of each value of an object, by its key.
 * @param {Block} block
 */
function claimsOf(block) {
  return new Map(block.value.members.map((m) => [lowerCase(m.key), wordAt(m.value.text, 0)]));
}

/**
 * Reports text that starts as an object does, or with a key.
 * @param {string} text
 * @param {number} pos
 */
export function startsAsData(text, pos) {
  const first = runEnd(text, pos, " \t\r\n");
  return isAt(text, first, `{["'\\`) || startsWithKey(text, first);
}

/**
 * Reports text that starts with a word and a colon. The word may be in quotes.
 * @param {string} text
 * @param {number} pos
 */
export function startsWithKey(text, pos) {
  const start = runEnd(text, pos, quoteCharacters);
  const end = runEnd(text, start, wordCharacters);
  return end > start && text[runEnd(text, end, quoteCharacters)] === ":";
}

/**
 * Reports that the last object claims success against a failure that was set further apart from the text.
 * Such an object is more likely quoted than claimed.
 * @param {Scanner} s
 * @param {Block} block
 */
export function overridesFailure({ search: { retracts }, foremost }, block) {
  if (!retracts || !foremost || foremost === block) return false;
  const last = claimsOf(block);
  return [...claimsOf(foremost)].some(([key, value]) => retracts(key, value) && last.get(key) && !retracts(key, last.get(key) ?? ""));
}
