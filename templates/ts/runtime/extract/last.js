// Finds the last top-level JSON object of an agent's reply. It reads the reply as Markdown, so an
// object in a code sample is not a claim. It never settles for an earlier or a nested object, and it
// refuses a reply whose last word is in doubt.

import { skipBlank } from "../json/filler.js";
import { Reader } from "../json/read.js";
import { overridesFailure, review } from "./doubt.js";
import { fillsFence, ticks } from "./fence.js";
import { inQuotedLine, quotedLine } from "./inline.js";
import { brace, bracket } from "./object.js";
import { behindAside, openStrippedChannel, reasoningMark } from "./reasoning.js";
import { Scanner } from "./scanner.js";
import { tag } from "./tag.js";

/** @import { Search } from "./scanner.js" */

/**
 * @param {string} reply
 * @param {Search} search
 * @param {number} maxDepth
 */
export function lastObject(reply, search, maxDepth) {
  const content = wholeString(reply);
  const found = scan(new Scanner(content ?? reply, search, maxDepth));
  if (content !== undefined && "value" in found) {
    found.repairs.unshift({ path: "", code: "quoted_reply", message: "read the reply out of the JSON string that held it" });
  }
  return found;
}

/** @param {string} reply */
function wholeString(reply) {
  const start = skipBlank(reply, 0);
  if (reply[start] !== '"') return undefined;
  const reader = new Reader(reply, { start, maxDepth: 1 });
  const { text } = reader.value();
  return reader.fault || skipBlank(reply, reader.pos) < reply.length ? undefined : text;
}

/** @param {Scanner} s */
function scan(s) {
  const marks = /[{[<`◁]|~~~|assistantfinal/g;
  openStrippedChannel(s);
  for (let mark; (mark = marks.exec(s.text)); ) {
    review(s, mark.index, "prose");
    marks.lastIndex = handle(s, mark.index);
    if (s.budget < 0) {
      s.refuse("tangled", marks.lastIndex);
      return s.found;
    }
  }
  review(s, s.text.length, "prose");
  const { found } = s;
  if (s.reasoning !== "") s.refuse("unclosedThink", s.reasoningStart);
  else if (!("value" in found)) return found;
  else if (s.search.fenceOnly && !fillsFence(s, found.start, found.end)) s.refuse("notInFence", found.start);
  else if (overridesFailure(s, found)) s.refuse("inDoubt", found.start);
  else {
    const rest = behindAside(s, found.end);
    if (rest !== undefined) s.refuse("inDoubt", rest);
  }
  return s.found;
}

/**
 * Handles the mark at pos and returns where scanning goes on.
 * @param {Scanner} s
 * @param {number} pos
 */
function handle(s, pos) {
  const mark = s.text[pos];
  if (reasoningMark(s, pos) || mark === "◁") return pos + 1;
  if (mark === "<") return tag(s, pos);
  if (mark === "`" || mark === "~") return ticks(s, pos);
  if (inQuotedLine(s, pos)) return quotedLine(s, pos);
  return mark === "{" ? brace(s, pos) : bracket(s, pos);
}
