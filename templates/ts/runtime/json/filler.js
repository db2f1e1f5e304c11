// What a lenient reader skips between tokens: spaces, comments and terminal escapes.

const comment = { code: "comment", message: "dropped a comment" };
const terminalEscape = { code: "terminal_escape", message: "dropped a terminal escape between tokens" };
const oddSpace = { code: "odd_space", message: "dropped an unusual space between tokens" };

/**
 * Returns the offset of the first token at or behind pos.
 * @param {string} text
 * @param {number} pos
 */
export function skipFiller(text, pos) {
  for (let end; (end = fillerEnd(text, pos)) > pos; ) pos = end;
  return pos;
}

/**
 * Is skipFiller for prose, which has no comments.
 * @param {string} text
 * @param {number} pos
 */
export function skipBlank(text, pos) {
  for (let end; fillerKind(text[pos]) !== comment && (end = fillerEnd(text, pos)) > pos; ) pos = end;
  return pos;
}

/** @param {string} first The filler's first character. */
export function fillerKind(first) {
  if (first === "/" || first === "#") return comment;
  return first === "\x1b" ? terminalEscape : oddSpace;
}

/**
 * Returns the end of the filler at pos, or pos if there is none. One that is never closed reaches
 * to the end of the text.
 * @param {string} text
 * @param {number} pos
 */
export function fillerEnd(text, pos) {
  if (pos >= text.length) return pos;
  switch (fillerKind(text[pos])) {
    case comment:
      return commentEnd(text, pos);
    case terminalEscape:
      return escapeEnd(text, pos);
  }
  return /[\p{White_Space}\ufeff\u2060\u200b-\u200d]/u.test(text[pos]) ? pos + 1 : pos;
}

/**
 * @param {string} text
 * @param {number} pos
 */
function commentEnd(text, pos) {
  const opener = text.slice(pos, pos + 2);
  if (opener.length === 1) return text.length;
  // #42 may be meant as a value.
  if (opener !== "/*" && opener !== "//" && opener !== "# ") return pos;
  const closer = opener === "/*" ? "*/" : "\n";
  const at = text.indexOf(closer, pos + 2);
  return at < 0 ? text.length : at + closer.length;
}

/**
 * Measures an ECMA-48 control sequence, an operating system command or a character set switch.
 * @param {string} text
 * @param {number} pos
 */
function escapeEnd(text, pos) {
  for (let i = pos + 2; i < text.length; i++) {
    const c = text[i];
    switch (text[pos + 1]) {
      case "[":
        if (/[A-Za-z]/.test(c)) return i + 1;
        if (c < "0" || c > "?") return pos;
        break;
      case "]":
        if (c === "\x07") return i + 1;
        if (text.startsWith("\x1b\\", i)) return i + 2;
        if (c < " ") return pos;
        break;
      case "(":
        return c === "B" ? i + 1 : pos;
      default:
        return pos;
    }
  }
  return text.length;
}
