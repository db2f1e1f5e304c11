// Text measured and classed as Go does it, so that both languages give the same verdicts.

const wordCharacter = /[\p{L}\p{Nd}_$-]/uy;

/**
 * Returns the end of the run of letters, digits, _, - and $ that starts at pos.
 * @param {string} text
 * @param {number} pos
 */
export function wordEnd(text, pos) {
  for (wordCharacter.lastIndex = pos; wordCharacter.test(text); ) pos = wordCharacter.lastIndex;
  return pos;
}

/**
 * Returns the end of the run of the set's characters that starts at pos.
 * @param {string} text
 * @param {number} pos
 * @param {string} set
 */
export function runEnd(text, pos, set) {
  while (isAt(text, pos, set)) pos++;
  return pos;
}

/**
 * Returns the start of the run of the set's characters that ends at pos.
 * @param {string} text
 * @param {number} pos
 * @param {string} set
 */
export function runStart(text, pos, set) {
  while (isAt(text, pos - 1, set)) pos--;
  return pos;
}

/**
 * @param {string} text
 * @param {number} pos
 * @param {string} set
 */
export function isAt(text, pos, set) {
  return pos >= 0 && pos < text.length && set.includes(text[pos]);
}

/**
 * Returns the offset behind the code point at pos.
 * @param {string} text
 * @param {number} pos
 */
export function nextCodePoint(text, pos) {
  return pos + ((text.codePointAt(pos) ?? 0) > 0xffff ? 2 : 1);
}

/** @param {string} text */
export function codePointCount(text) {
  let count = 0;
  for (let pos = 0; pos < text.length; pos = nextCodePoint(text, pos)) count++;
  return count;
}

/**
 * Returns the first limit code points.
 * @param {string} text
 * @param {number} limit
 */
export function head(text, limit) {
  let end = 0;
  for (; limit > 0 && end < text.length; limit--) end = nextCodePoint(text, end);
  return text.slice(0, end);
}

/**
 * Returns the first limit code points, followed by … if there were more.
 * @param {string} text
 * @param {number} limit
 */
export function clip(text, limit) {
  const kept = head(text, limit);
  return kept.length === text.length ? text : kept + "…";
}

/**
 * Words an offset as "line 2, column 7".
 * @param {string} text
 * @param {number} offset
 */
export function position(text, offset) {
  let line = 1;
  let start = 0;
  for (let at = text.indexOf("\n"); at >= 0 && at < offset; at = text.indexOf("\n", start)) {
    line++;
    start = at + 1;
  }
  return `line ${line}, column ${codePointCount(text.slice(start, offset)) + 1}`;
}

/**
 * @param {string} character
 * @param {number} digits
 */
export function hex(character, digits) {
  return (character.codePointAt(0) ?? 0).toString(16).padStart(digits, "0");
}

/**
 * Quotes text for a message, with everything invisible spelled out.
 * @param {string} text
 */
export function visiblyQuoted(text, quote = '"') {
  const spelled = text.replace(/["'\\]|[^\p{L}\p{M}\p{N}\p{P}\p{S} ]/gu, (c) => {
    const named = "\x07\b\f\n\r\t\v".indexOf(c);
    if (named >= 0) return "\\" + "abfnrtv"[named];
    if (c === quote || c === "\\") return "\\" + c;
    if (c === '"' || c === "'") return c;
    if (c < "\x80") return "\\x" + hex(c, 2);
    return c.length === 1 ? "\\u" + hex(c, 4) : "\\U" + hex(c, 8);
  });
  return quote + spelled + quote;
}

/**
 * Escapes what could break a line or drive a terminal.
 * @param {string} text
 */
export function printable(text) {
  return text.replace(/[\p{Cc}\p{Bidi_Control}\p{Zl}\p{Zp}]/gu, (c) => "\\u" + hex(c, 4));
}

/** @param {string} text */
export function collapseSpaces(text) {
  return text.split(/\p{White_Space}/u).filter(Boolean).join(" ");
}

/** @param {string} text */
export function oneLine(text) {
  return printable(collapseSpaces(text));
}

/**
 * Maps each character to one lower-case character, whatever stands around it.
 * @param {string} text
 */
export function lowerCase(text) {
  return text.replace(/[^]/gu, (c) => head(c.toLowerCase(), 1));
}

/**
 * Reports whether two texts differ at most in case, by Unicode's simple folding.
 * @param {string} a
 * @param {string} b
 */
export function equalFold(a, b) {
  return a.length === b.length && new RegExp(`^${a.replace(/[^]/gu, (c) => `\\u{${hex(c, 1)}}`)}$`, "iu").test(b);
}

/**
 * @param {string} text
 * @param {number} limit
 */
export function longerInUtf8(text, limit) {
  if (text.length > limit || text.length * 3 <= limit) return text.length > limit;
  return new TextEncoder().encode(text).length > limit;
}
