package syntax

import (
	"strings"

	"github.com/envgen/envgen/internal/source/lexer"
)

// MaxLine is how many bytes of code are read on one line. Only minified or generated code has more.
const MaxLine = 20_000

// Kind is a sort of token.
type Kind byte

// The kinds of tokens.
const (
	// Word is a name or a keyword.
	Word Kind = iota + 1
	Number
	// String includes characters and JavaScript's regular expressions.
	String
	// Template is a string with an expression in it.
	Template
	// Mark is an operator, a bracket or other punctuation.
	Mark
)

// Token is a word, a literal or a mark.
type Token struct {
	// Text has no quotes around a string, and its escapes as they were written.
	Text string
	// Line counts from 1, and Indent is that line's.
	Line, Indent int
	// Pair is a bracket's partner, and Parent the bracket that opens around the token. Each is -1
	// if there is none. A bracket that is never closed is paired with the end of the file.
	Pair, Parent int
	Kind         Kind
	StartsLine   bool
}

func (t Token) isCode() bool { return t.Kind == Word || t.Kind == Mark }

// tokenizer cuts what the lexer has marked as code into tokens.
type tokenizer struct {
	*File
	text  string
	roles []lexer.Role
	// line is the number of the current line, and lineStart its offset.
	line, lineStart int
	indent          int
	// newLine is set until the current line has a token.
	newLine bool
	// open has the brackets that are not closed yet.
	open []int
}

// Tokenize returns a file with tokens and comments only. It takes any language that the lexer knows.
func Tokenize(file, content string) *File {
	t := tokenizer{
		File:    &File{Path: file, Language: LanguageOf(file), Tokens: make([]Token, 0, min(len(content)/6, 1<<16))},
		text:    content,
		roles:   lexer.Roles(content, lexer.LanguageOf(file)),
		line:    1,
		newLine: true,
	}
	for pos := 0; pos < len(content); {
		pos = t.read(pos)
	}
	for _, opener := range t.open {
		t.Tokens[opener].Pair = len(t.Tokens)
	}
	return t.File
}

// read takes what starts at pos, and returns the offset behind it.
func (t *tokenizer) read(pos int) int {
	switch c := t.text[pos]; {
	case c == '\n':
		t.line++
		t.lineStart = pos + 1
		t.newLine = t.Language != Python || !strings.HasSuffix(strings.TrimSuffix(t.text[:pos], "\r"), `\`)
		return pos + 1
	case pos-t.lineStart > MaxLine:
		return lexer.LineEnd(t.text, pos)
	case c <= ' ' || c == '\\' || t.roles[pos] == lexer.String:
		return pos + 1
	case t.roles[pos] == lexer.Comment:
		return t.comment(pos)
	case isDigit(c):
		return t.number(pos)
	case isLetter(c):
		return t.word(pos)
	}
	if end, isString := t.quoted(pos, pos, ""); isString {
		return end
	}
	return t.mark(pos)
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isLetter(c byte) bool {
	return 'a' <= c|0x20 && c|0x20 <= 'z' || c == '_' || c == '$' || c >= 0x80
}

func (t *tokenizer) add(kind Kind, pos int, text string) {
	if t.newLine {
		t.indent = pos - t.lineStart
	}
	parent := -1
	if len(t.open) > 0 {
		parent = t.open[len(t.open)-1]
	}
	t.Tokens = append(t.Tokens, Token{text, t.line, t.indent, -1, parent, kind, t.newLine})
	t.newLine = false
}

func (t *tokenizer) comment(pos int) int {
	end := pos
	for end < len(t.text) && t.roles[end] == lexer.Comment && t.text[end] != '\n' {
		end++
	}
	t.Comments = append(t.Comments, Comment{t.line, strings.TrimSpace(t.text[pos:end])})
	return end
}

func (t *tokenizer) wordEnd(pos int) int {
	for pos < len(t.text) && (isLetter(t.text[pos]) || isDigit(t.text[pos])) {
		pos++
	}
	return pos
}

func (t *tokenizer) number(pos int) int {
	end := t.wordEnd(pos)
	if end+1 < len(t.text) && t.text[end] == '.' && isDigit(t.text[end+1]) {
		end = t.wordEnd(end + 1)
	}
	t.add(Number, pos, t.text[pos:end])
	return end
}

func (t *tokenizer) word(pos int) int {
	end := t.wordEnd(pos)
	word := t.text[pos:end]
	mayBePrefix := (t.Language == Python || t.Language == Rust) && len(word) <= 2 && strings.Trim(word, "rbfuRBFU") == ""
	if mayBePrefix {
		quote := len(t.text) - len(strings.TrimLeft(t.text[end:], "#"))
		if behind, isString := t.quoted(pos, quote, t.text[pos:quote]); isString {
			return behind
		}
	}
	t.add(Word, pos, word)
	return end
}

// quoted reads the string that starts at pos, if there is one. Its quote comes behind the prefix.
func (t *tokenizer) quoted(pos, quote int, prefix string) (end int, isString bool) {
	if quote >= len(t.text) || t.roles[quote] != lexer.Code || strings.IndexByte("\"'`/", t.text[quote]) < 0 {
		return 0, false
	}
	rest := t.text[quote:]
	if rest[0] == '\'' && (t.Language == Rust || t.Language == Java) {
		length := lexer.CharacterLen(rest)
		if length == 1 || strings.Contains(rest[:length], "\n") {
			return 0, false
		}
		t.add(String, pos, rest[1:length-1])
		return quote + length, true
	}
	width := 1
	if len(rest) > 3 && rest[1] == rest[0] && rest[2] == rest[0] && t.roles[quote+1] == lexer.Code {
		width = 3
	}
	start := quote + width
	end = start
	for end < len(t.text) && t.roles[end] == lexer.String {
		end++
	}
	if end == start && (rest[0] == '/' || !strings.HasPrefix(t.text[end:], rest[:width])) {
		return 0, false
	}
	content := t.text[start:end]
	kind := String
	if rest[0] == '`' && t.Language == JavaScript && strings.Contains(content, "${") ||
		strings.ContainsAny(prefix, "fF") && strings.Contains(content, "{") {
		kind = Template
	}
	t.add(kind, pos, content)
	t.line += strings.Count(content, "\n")
	// A long string is one token, so it does not count towards the length of its line.
	t.lineStart = end
	return end + width + strings.Count(prefix, "#"), true
}

func (t *tokenizer) mark(pos int) int {
	text := t.text[pos : pos+1]
	switch two := t.text[pos:min(pos+2, len(t.text))]; two {
	case "==", "!=":
		text = two
		if strings.HasPrefix(t.text[pos+2:], "=") {
			text = t.text[pos : pos+3]
		}
	case "<=", ">=", "&&", "||", "=>", "->", "::", ":=", "?.", "??", "+=", "-=", "..":
		text = two
	}
	if last := len(t.open) - 1; last >= 0 && closes(t.Tokens[t.open[last]].Text, text) {
		opener := t.open[last]
		t.open = t.open[:last]
		t.add(Mark, pos, text)
		t.Tokens[opener].Pair = len(t.Tokens) - 1
		t.Tokens[len(t.Tokens)-1].Pair = opener
		return pos + 1
	}
	t.add(Mark, pos, text)
	if text == "(" || text == "[" || text == "{" {
		t.open = append(t.open, len(t.Tokens)-1)
	}
	return pos + len(text)
}

func closes(opener, closer string) bool {
	return opener == "(" && closer == ")" || opener == "[" && closer == "]" || opener == "{" && closer == "}"
}
