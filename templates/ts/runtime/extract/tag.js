// HTML comments and HTML's inline code.

import { sample } from "./doubt.js";
import { endsParagraph, inlineSample } from "./inline.js";

/** @import { Scanner } from "./scanner.js" */

/**
 * Handles the < at start, which is no mark of reasoning, and returns where scanning goes on.
 * @param {Scanner} s
 * @param {number} start
 */
export function tag(s, start) {
  if (s.reasoning !== "") return start + 1;
  if (s.text.startsWith("<!--", start)) return comment(s, start);
  if (s.text.startsWith("<code>", start)) return element(s, start, "<code>", "</code>");
  return start + 1;
}

/**
 * Skips an HTML comment. One that starts a line may hold several paragraphs.
 * @param {Scanner} s
 * @param {number} start
 */
function comment(s, start) {
  if (s.lineAt(start).first !== start) return element(s, start, "<!--", "-->");
  const end = s.noCommentCloser ? -1 : s.text.indexOf("-->", start);
  if (end >= 0) return sample(s, start, end, "prose");
  s.noCommentCloser = true;
  return start + 1;
}

/**
 * Skips inline HTML whose content is not the agent's own word. Without its closer in the same
 * paragraph, the opener is only mentioned.
 * @param {Scanner} s
 * @param {number} start
 * @param {string} opener
 * @param {string} closer
 */
function element(s, start, opener, closer) {
  const { text } = s;
  const content = start + opener.length;
  let pos = content;
  for (; pos < text.length && !endsParagraph(text, pos) && !text.startsWith(opener, pos); pos++) {
    if (text.startsWith(closer, pos)) return inlineSample(s, content, pos);
  }
  s.budget -= pos - content;
  return start + 1;
}
