import { head, hex, isAt, nextCodePoint, runEnd, visiblyQuoted } from "./text.js";

/** @import { Reader } from "./read.js" */

/**
 * Returns the quote that closes a string which the character opens, or "" if it opens none.
 * @param {string | undefined} opener
 */
export function closingQuote(opener) {
  return opener ? `"'””’`.charAt(`"'“”‘`.indexOf(opener)) : "";
}

/**
 * Reads the string at the reader's position.
 * @param {Reader} r
 */
export function readString(r) {
  const { text } = r;
  const opener = text[r.pos];
  const closer = closingQuote(opener);
  if (opener !== '"') r.repaired("quotes", `read ${opener}…${closer} as a string`);
  let decoded = "";
  let start = ++r.pos;
  let rawSpace = false;
  let apostrophe = false;
  while (!r.fault) {
    const c = text[r.pos];
    if (r.pos === text.length) {
      r.fail("the text ends inside a string").openQuote = opener;
    } else if (c === closer) {
      if (rawSpace) r.repaired("raw_newline", "kept a raw line break or tab in a string");
      if (apostrophe) r.repaired("escaped_apostrophe", "read \\' as '");
      return decoded + text.slice(start, r.pos++);
    } else if (c === "\\") {
      decoded += text.slice(start, r.pos);
      if (r.lenient && text[r.pos + 1] === "'") {
        decoded += "'";
        apostrophe = true;
        r.pos += 2;
      } else {
        decoded += readEscape(r);
      }
      start = r.pos;
    } else if (r.lenient && (c === "\n" || c === "\r" || c === "\t")) {
      rawSpace = true;
      r.pos++;
    } else if (c < " ") {
      r.fail(`a string holds the control character U+${hex(c, 4).toUpperCase()}, which must be written \\u${hex(c, 4)}`);
    } else if (opener > "\x7f" && mayEndCurlyString(text, r.pos, opener)) {
      r.fail("the quotes of a string do not pair up; use straight double quotes");
    } else if (c >= "\ud800" && c <= "\udfff") {
      readSurrogates(r);
    } else {
      r.pos++;
    }
  }
  return "";
}

/**
 * Reports a second reading: the string may have been closed with the wrong quote, and reading on
 * would swallow the keys behind it.
 * @param {string} text
 * @param {number} pos
 * @param {string} opener
 */
function mayEndCurlyString(text, pos, opener) {
  return isAt(text, pos, `"'`) ? isAt(text, runEnd(text, pos + 1, " \t\r\n"), ",:}]") : text[pos] === opener;
}

/** @param {Reader} r */
function readSurrogates(r) {
  const end = nextCodePoint(r.text, r.pos);
  if (end === r.pos + 2 || (end === r.text.length && r.text[r.pos] < "\udc00")) {
    r.pos = end;
  } else {
    r.fail("a string holds half of a surrogate pair");
  }
}

const validEscape = /\\(?:["\\/bfnrt]|u[dD][89abAB][\da-fA-F]{2}\\u[dD][c-fC-F][\da-fA-F]{2}|u(?![dD][89a-fA-F])[\da-fA-F]{4})/y;

/**
 * @param {Reader} r
 * @returns {string}
 */
function readEscape(r) {
  validEscape.lastIndex = r.pos;
  const escape = validEscape.exec(r.text)?.[0];
  if (escape) {
    r.pos += escape.length;
    return JSON.parse(`"${escape}"`);
  }
  const rest = r.text.slice(r.pos, r.pos + 12);
  if (/^[\\u\da-fA-F]{1,11}$/.test(rest)) {
    r.pos = r.text.length;
  } else if (/^\\u[dD][89a-fA-F][\da-fA-F]{2}/.test(rest)) {
    r.fail(`the escape ${rest.slice(0, 6)} is half of a surrogate pair`);
  } else {
    r.fail(`a backslash before ${visiblyQuoted(head(rest.slice(1), 1), "'")} starts no valid escape; write a backslash itself as \\\\`);
  }
  return "";
}
