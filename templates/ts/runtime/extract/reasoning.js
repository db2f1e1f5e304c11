// The tags in which agents wrap their reasoning.

// Attributes end in a quote, and hold neither < nor >.
const tagPattern = `<(/?)(think|thinking|thoughts?|reasoning|reflection|scratchpad)(?: [ -;=?-~]*["'])? ?>`;
const tagHere = new RegExp(tagPattern, "iy");
const anyTag = new RegExp(tagPattern, "ig");

/**
 * Returns the name of the reasoning tag at pos, or "".
 * @param {string} text
 * @param {number} pos
 */
export function reasoningTag(text, pos) {
  tagHere.lastIndex = pos;
  const match = tagHere.exec(text);
  return { name: match ? match[2].toLowerCase() : "", closes: match?.[1] === "/" };
}

/**
 * @param {string} text
 * @param {number} pos
 */
export function closesReasoningLater(text, pos) {
  anyTag.lastIndex = pos;
  for (let match; (match = anyTag.exec(text)); ) if (match[1]) return true;
  return false;
}
