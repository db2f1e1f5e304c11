// Finds the last top-level JSON object of an agent's reply. It never settles for an earlier or a
// nested one.

import { skipBlank } from "../json/filler.js";
import { Reader } from "../json/read.js";
import { fence, fillsFence } from "./fence.js";
import { brace, bracket } from "./object.js";
import { Scanner, thinkClose, thinkOpen } from "./scanner.js";

/**
 * @param {string} reply
 * @param {boolean} fenceOnly Demands that the object be the content of the last json fence.
 * @param {number} maxDepth
 */
export function lastObject(reply, fenceOnly, maxDepth) {
  const content = wholeString(reply);
  const found = scan(new Scanner(content ?? reply, maxDepth), fenceOnly);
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

/**
 * @param {Scanner} s
 * @param {boolean} fenceOnly
 */
function scan(s, fenceOnly) {
  const marks = /[{[<]|```|~~~/g;
  for (let mark; (mark = marks.exec(s.text)); ) {
    const handle = { "{": brace, "[": bracket, "<": tag }[mark[0]] ?? fence;
    marks.lastIndex = handle(s, mark.index);
    if (s.budget < 0) {
      s.refuse("tangled", marks.lastIndex);
      return s.found;
    }
  }
  if (s.thinkStart >= 0) s.refuse("unclosedThink", s.thinkStart);
  else if (fenceOnly && "value" in s.found && !fillsFence(s, s.found.start, s.found.end)) s.refuse("notInFence", s.found.start);
  return s.found;
}

/**
 * @param {Scanner} s
 * @param {number} pos
 */
function tag(s, pos) {
  if (s.text.startsWith(thinkClose, pos)) {
    Object.assign(s, { fenceContent: 0, thinkStart: -1, unbalanced: false });
    s.refuse("noObject", pos);
  } else if (s.text.startsWith(thinkOpen, pos) && s.thinkStart < 0) {
    s.thinkStart = pos;
  }
  return pos + 1;
}
