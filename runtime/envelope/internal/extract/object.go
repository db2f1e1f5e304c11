package extract

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/envgen/envgen/runtime/envelope/jsontree"
)

// brace handles the { at start and returns where scanning goes on.
func (s *scanner) brace(start int) int {
	if !s.startsObject(start) && !s.standsAlone(start) {
		return start + 1
	}
	block, read := Block{Text: s.text, Start: start}, false
	if s.Fast != nil {
		block.End, read = s.Fast(s.text, start)
	}
	if !read {
		var err *jsontree.SyntaxError
		if block.Value, block.End, err = s.reader.Read(s.text, start); err != nil {
			return s.broken(start, err)
		}
		block.Repairs = s.reader.Repairs
	}
	switch {
	case s.keysGoOn(block.End):
		s.refuse(ClosedEarly, block.End-1)
		return s.reach(block.End, 1)
	case s.looksNested(start, block.End):
		s.refuse(Nested, start)
	default:
		s.accept(block)
	}
	return block.End
}

// startsObject tells an object from prose such as {id}, {}, '{' and ${NAME:-default}. An object that
// was escaped for HTML counts, so that it is refused as broken and no draft stands in for it.
func (s *scanner) startsObject(brace int) bool {
	if s.isQuotedBrace(brace) {
		return false
	}
	pos := s.nextToken(brace + 1)
	rest := s.text[pos:]
	if quote, _ := jsontree.Quotes(rest); quote != "" || s.endsAt(pos) || strings.HasPrefix(rest, "&quot;") {
		return true
	}
	key := jsontree.BareKeyLen(rest)
	if key == 0 || brace > 0 && s.text[brace-1] == '$' {
		return false
	}
	pos = s.nextToken(pos + key)
	return s.endsAt(pos) || s.text[pos] == ':'
}

// isQuotedBrace reports a brace that is named in quotes, alone or among a few other signs, as in
// '{', "${" and '{"'.
func (s *scanner) isQuotedBrace(brace int) bool {
	const mostSigns = 3
	start := brace
	for start > brace-mostSigns && isAt(s.text, start-1, "{[($#%") {
		start--
	}
	for _, opener := range [...]string{`"`, "'", "“", "‘"} {
		if !strings.HasSuffix(s.text[:start], opener) {
			continue
		}
		_, closer := jsontree.Quotes(opener)
		for pos := brace + 1; pos <= brace+mostSigns; pos++ {
			if rest, closed := strings.CutPrefix(s.text[pos:], closer); closed {
				return rest != "" && jsontree.WordLen(rest) == 0
			}
			if !isAt(s.text, pos, `{[%# "'`) {
				break
			}
		}
	}
	return false
}

// endsAt reports the end of the text, which may be cut within a character.
func (s *scanner) endsAt(pos int) bool { return !utf8.FullRuneInString(s.text[pos:]) }

// standsAlone reports a brace that can only be meant as the envelope: it opens a json fence's
// content, or is a {} that fills the reply.
func (s *scanner) standsAlone(brace int) bool {
	if brace > 0 && brace == s.fenceContent {
		return true
	}
	closer := jsontree.SkipBlank(s.text, brace+1)
	return brace == s.answerStart && isAt(s.text, closer, "}") && jsontree.SkipBlank(s.text, closer+1) == len(s.text)
}

// keysGoOn reports whether another key follows an object's closing brace.
func (s *scanner) keysGoOn(end int) bool {
	pos := s.nextToken(end)
	comma := strings.HasPrefix(s.text[pos:], ",")
	if comma {
		pos = s.nextToken(pos + 1)
	}
	rest := s.text[pos:]
	if opener, closer := jsontree.Quotes(rest); opener != "" {
		length := strings.Index(rest[len(opener):], closer)
		if length < 0 {
			s.budget -= len(rest)
			return comma
		}
		s.budget -= length
		pos = s.nextToken(pos + len(opener) + length + len(closer))
		if pos == len(s.text) {
			return comma
		}
		return s.text[pos] == ':' && !strings.ContainsAny(rest[len(opener):][:length], "\n{")
	}
	// A word and a colon are also how a sentence starts, so a bare key needs a comma and a value.
	key := jsontree.BareKeyLen(rest)
	if !comma || key == 0 {
		return false
	}
	if pos = s.nextToken(pos + key); !strings.HasPrefix(s.text[pos:], ":") {
		return false
	}
	reached, err := s.reader.Try(s.text, pos+1)
	s.budget -= reached - pos
	return err == nil || err.CutOff
}

// looksNested catches an object that is an item or a value of something whose start was not readable.
func (s *scanner) looksNested(start, end int) bool {
	before := strings.TrimRight(s.text[:start], " \t\r\n")
	after := s.text[jsontree.SkipBlank(s.text, end):]
	follows := func(set string) bool { return after != "" && strings.IndexByte(set, after[0]) >= 0 }
	if strings.HasSuffix(before, `":`) || strings.HasSuffix(before, `':`) {
		return s.unbalanced || follows(",}")
	}
	if strings.HasSuffix(before, ",") || strings.HasSuffix(before, "[") {
		return s.unbalanced || follows("]")
	}
	return s.unbalanced && follows("}]")
}

// bracket handles the [ at start: a list that holds objects makes them nested, and any other is prose.
func (s *scanner) bracket(start int) int {
	first := s.nextToken(start + 1)
	if !startsValue(s.text[first:]) {
		return start + 1
	}
	end, err := s.reader.Try(s.text, start)
	holdsObject := false
	for _, brace := range s.reader.Objects {
		holdsObject = holdsObject || s.startsObject(brace)
	}
	switch {
	case holdsObject && err != nil:
		end = s.broken(start, err)
		fallthrough
	case holdsObject:
		s.refuse(Nested, start)
		return end
	case err == nil && !strings.ContainsAny(s.text[start:end], "{<"):
		return end
	}
	s.budget -= end - start
	return max(start+1, len(s.text)-len(strings.TrimLeft(s.text[start:], "[ \t\r\n"))-1)
}

// startsValue keeps the reader away from prose such as [a link].
func startsValue(text string) bool {
	if quote, _ := jsontree.Quotes(text); quote != "" || text != "" && strings.IndexByte("{[-0123456789", text[0]) >= 0 {
		return true
	}
	return slices.ContainsFunc(literals, func(literal string) bool { return strings.HasPrefix(text, literal) })
}

var literals = []string{"true", "false", "null", "True", "False", "None"}
