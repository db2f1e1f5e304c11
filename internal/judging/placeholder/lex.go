package placeholder

import (
	"regexp"
	"strings"
	"unicode/utf8"
)

// role says what a byte of a file is part of.
type role byte

const (
	// inCode is also the role of the delimiters of strings.
	inCode role = iota
	inComment
	inString
)

// lexer tells code from comments and strings. It knows no grammar, so a string that is not closed on
// its line is taken for code: one odd quote then misleads it for no more than that line.
type lexer struct {
	language
	text  string
	roles []role
	// heredoc is the word that ends the here-document which starts on the next line.
	heredoc string
	// unclosed has, for each delimiter that was left open, the offset up to which it was searched for.
	unclosed map[string]int
}

// rolesOf returns the role of each byte of text, in linear time.
func rolesOf(text string, l language) []role {
	x := lexer{language: l, text: text, roles: make([]role, len(text)), unclosed: map[string]int{}}
	for pos := 0; pos < len(text) && !l.data && !l.prose; pos++ {
		if strings.IndexByte("\n\"'`/#<-{", text[pos]) >= 0 {
			pos = x.token(pos) - 1
		}
	}
	return x.roles
}

func (x *lexer) mark(from, to int, r role) {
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
		x.mark(pos, end, inComment)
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
		return x.quoted(pos, quote{mark: "/"})
	case x.characters && rest[0] == '\'':
		return pos + characterLen(rest)
	case x.rawStrings && rest[0] == '"':
		if before := strings.TrimRight(x.text[:pos], "#"); strings.HasSuffix(before, "r") {
			return x.quotedUntil(pos, 1, quote{`"` + x.text[len(before):pos], true, true})
		}
	}
	for _, q := range x.quotes {
		if strings.HasPrefix(rest, q.mark) {
			return x.quoted(pos, q)
		}
	}
	return pos + 1
}

func (x *lexer) comment(pos int) (end int, found bool) {
	rest := x.text[pos:]
	spaced := pos == 0 || x.text[pos-1] <= ' '
	for _, opener := range x.lineComments {
		if strings.HasPrefix(rest, opener) && (spaced || !x.spacedComments) {
			return lineEnd(x.text, pos), true
		}
	}
	for _, pair := range x.blockComments {
		if strings.HasPrefix(rest, pair[0]) && x.unclosed[pair[1]] <= pos {
			if length := strings.Index(rest[len(pair[0]):], pair[1]); length >= 0 {
				return pos + len(pair[0]) + length + len(pair[1]), true
			}
			x.unclosed[pair[1]] = len(x.text)
		}
	}
	return 0, false
}

func lineEnd(text string, pos int) int {
	if length := strings.IndexByte(text[pos:], '\n'); length >= 0 {
		return pos + length
	}
	return len(text)
}

func (x *lexer) quoted(pos int, q quote) int { return x.quotedUntil(pos, len(q.mark), q) }

// quotedUntil reads a string whose opener is at pos and has the given length, and which q closes.
func (x *lexer) quotedUntil(pos, opener int, q quote) int {
	start := pos + opener
	// All raw strings share one entry, or each length of their closer would be searched for to the end.
	key := q.mark[:opener]
	if x.unclosed[key] > pos {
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
			x.mark(start, end, inString)
			return end + len(q.mark)
		}
	}
	x.unclosed[key] = end
	return start
}

// expectsOperand tells the slash that opens a regular expression from one that divides.
func (x *lexer) expectsOperand(pos int) bool {
	before := strings.TrimRight(x.text[:pos], " \t")
	return before == "" || strings.IndexByte("(,=:[!&|?;\n", before[len(before)-1]) >= 0 || strings.HasSuffix(before, "return")
}

// characterLen measures a character such as '"' or '\n'. It is 1 for any other apostrophe.
func characterLen(text string) int {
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
		end := lineEnd(x.text, start)
		if strings.Trim(x.text[start:end], " \t\r;),") == word {
			x.mark(pos, start, inString)
			return end
		}
		start = end + 1
	}
	x.unclosed["<<"] = len(x.text)
	return pos
}
