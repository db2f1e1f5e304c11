// Package lexer tells code from comments and strings, in most languages and in linear time.
package lexer

import (
	"regexp"
	"strings"
	"unicode/utf8"
)

// Role says what a byte of a file is part of.
type Role byte

// The roles of bytes.
const (
	// Code is also the role of the delimiters of strings.
	Code Role = iota
	Comment
	String
)

// lexer tells code from comments and strings. It knows no grammar, so a string that is not closed on
// its line is taken for code: one odd quote then misleads it for no more than that line.
type lexer struct {
	Language
	text  string
	roles []Role
	// heredoc is the word that ends the here-document which starts on the next line.
	heredoc string
	// unclosed has, for each sort of string or comment that was left open, the offset up to which it was searched for.
	unclosed map[string]int
}

// Roles returns the role of each byte of text, in linear time.
func Roles(text string, l Language) []Role {
	x := lexer{Language: l, text: text, roles: make([]Role, len(text)), unclosed: map[string]int{}}
	starts := l.tokenStarts()
	for pos := 0; pos < len(text); pos++ {
		if starts[text[pos]] {
			pos = x.token(pos) - 1
		}
	}
	return x.roles
}

// tokenStarts marks the bytes at which anything but plain code can start.
func (l Language) tokenStarts() (starts [256]bool) {
	starts['\n'], starts['<'], starts['\''] = l.heredocs, l.heredocs, l.characters
	for _, opener := range l.lineComments {
		starts[opener[0]] = true
	}
	for _, pair := range l.blockComments {
		starts[pair[0][0]] = true
	}
	for _, q := range l.quotes {
		starts[q.mark[0]] = true
	}
	return starts
}

func (x *lexer) mark(from, to int, r Role) {
	for i := from; i < to; i++ {
		x.roles[i] = r
	}
}

// token reads what starts at pos, and returns the offset behind it.
func (x *lexer) token(pos int) int {
	rest := x.text[pos:]
	if rest[0] == '\n' {
		return x.heredocBody(pos + 1)
	}
	if end, found := x.comment(pos); found {
		x.mark(pos, end, Comment)
		return end
	}
	switch {
	case pos > 0 && x.text[pos-1] == '\\':
		return pos + 1
	case x.heredocs && strings.HasPrefix(rest, "<<"):
		if match := heredocStart.FindStringSubmatch(rest[:min(len(rest), 80)]); match != nil {
			x.heredoc = match[1] + match[2]
			return pos + len(match[0])
		}
	case x.regexps && rest[0] == '/' && x.expectsOperand(pos):
		return x.quoted(pos+1, "/", quote{mark: "/"})
	case x.characters && rest[0] == '\'':
		return pos + CharacterLen(rest)
	case x.rawStrings && rest[0] == '"':
		if closer := rawCloser(x.text[:pos], rest[1:]); closer != "" {
			// All raw strings count as one sort, or each of many closers would be searched for to the end.
			return x.quoted(pos+1, "raw", quote{closer, true, true})
		}
	}
	for _, q := range x.quotes {
		if strings.HasPrefix(rest, q.mark) {
			return x.quoted(pos+len(q.mark), q.mark, q)
		}
	}
	return pos + 1
}

func (x *lexer) comment(pos int) (end int, found bool) {
	rest := x.text[pos:]
	for _, pair := range x.blockComments {
		if strings.HasPrefix(rest, pair[0]) && x.unclosed[pair[1]] <= pos {
			if length := strings.Index(rest[len(pair[0]):], pair[1]); length >= 0 {
				return pos + len(pair[0]) + length + len(pair[1]), true
			}
			x.unclosed[pair[1]] = len(x.text)
		}
	}
	spaced := pos == 0 || x.text[pos-1] <= ' '
	for _, opener := range x.lineComments {
		if strings.HasPrefix(rest, opener) && (spaced || !x.spacedComments) {
			return LineEnd(x.text, pos), true
		}
	}
	return 0, false
}

// LineEnd returns the offset of the first line break from pos on, or the length of the text.
func LineEnd(text string, pos int) int {
	if length := strings.IndexByte(text[pos:], '\n'); length >= 0 {
		return pos + length
	}
	return len(text)
}

// rawCloser returns what ends the raw string that a double quote opens, given the text on its two
// sides. It is empty for any other string.
func rawCloser(before, after string) string {
	const longestDelimiter = 16
	prefix := strings.TrimRight(before[max(0, len(before)-longestDelimiter):], "#")
	hashes := min(len(before), longestDelimiter) - len(prefix)
	switch delimiter, _, opens := strings.Cut(after[:min(len(after), longestDelimiter)], "("); {
	case strings.HasSuffix(prefix, "r"):
		return `"` + strings.Repeat("#", hashes)
	case strings.HasSuffix(before, "R") && opens && !strings.ContainsAny(delimiter, " \"\r\n"):
		return ")" + delimiter + `"`
	case strings.HasSuffix(before, "@"):
		return `"`
	}
	return ""
}

// quoted reads a string whose content begins at start and which q closes. Once a string of some
// sort was left open, others of that sort are not searched for their end as far as that one was.
func (x *lexer) quoted(start int, sort string, q quote) int {
	if x.unclosed[sort] >= start {
		return start
	}
	end := start
	for ; end < len(x.text) && (q.multiline || x.text[end] != '\n'); end++ {
		switch c := x.text[end]; {
		case c == '\\' && !q.raw:
			if end++; strings.HasPrefix(x.text[min(end, len(x.text)):], "\r\n") {
				end++
			}
		case c == q.mark[0] && strings.HasPrefix(x.text[end:], q.mark):
			x.mark(start, end, String)
			return end + len(q.mark)
		}
	}
	x.unclosed[sort] = end
	return start
}

// expectsOperand tells the slash that opens a regular expression from one that divides.
func (x *lexer) expectsOperand(pos int) bool {
	before := strings.TrimRight(x.text[:pos], " \t")
	return before == "" || strings.IndexByte("(,=:[!&|?;\n", before[len(before)-1]) >= 0 || strings.HasSuffix(before, "return")
}

// CharacterLen measures a character such as '"' or '\n'. It is 1 for any other apostrophe.
func CharacterLen(text string) int {
	content := strings.TrimPrefix(text[1:], `\`)
	_, size := utf8.DecodeRuneInString(content)
	if strings.HasPrefix(content[size:], "'") {
		return len(text) - len(content) + size + 1
	}
	return 1
}

var heredocStart = regexp.MustCompile(`^<<<?[-~]?(?: ?['"](\w+)['"]| ?\\?([A-Z][A-Z_0-9]+)\b)`)

// heredocBody reads the here-document that starts at the line at pos, if one does.
func (x *lexer) heredocBody(pos int) int {
	word := x.heredoc
	if x.heredoc = ""; word == "" || x.unclosed["<<"] > pos {
		return pos
	}
	for start := pos; start < len(x.text); {
		end := LineEnd(x.text, start)
		if strings.Trim(x.text[start:end], " \t\r;),") == word {
			x.mark(pos, start, String)
			return end
		}
		start = end + 1
	}
	x.unclosed["<<"] = len(x.text)
	return pos
}
