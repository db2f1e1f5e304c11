package jsontree

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Trail is the way from a document's root to one value. It prints as findings[2].file.
type Trail struct{ steps []step }

type step struct {
	key   string
	index int // -1 for a key
}

// Key steps into an object.
func (t *Trail) Key(key string) { t.steps = append(t.steps, step{key, -1}) }

// Index steps into an array.
func (t *Trail) Index(i int) { t.steps = append(t.steps, step{index: i}) }

// Back undoes the last step.
func (t *Trail) Back() { t.steps = t.steps[:len(t.steps)-1] }

// Depth counts the steps.
func (t *Trail) Depth() int { return len(t.steps) }

// String returns the path, which is empty at the root. Very long keys are clipped.
func (t *Trail) String() string {
	var b strings.Builder
	for i, s := range t.steps {
		if s.index >= 0 {
			b.WriteString("[" + strconv.Itoa(s.index) + "]")
			continue
		}
		if i > 0 {
			b.WriteByte('.')
		}
		b.WriteString(PathKey(Clip(s.key, 80)))
	}
	return b.String()
}

// PathKey returns key as a path spells it: bare if it is a word, else as a JSON string.
func PathKey(key string) string {
	if key != "" && WordLen(key) == len(key) {
		return key
	}
	return NewString(key).String()
}

// WordLen returns the length of the run of letters, digits, _, - and $ that text starts with.
func WordLen(text string) int {
	for i, r := range text {
		if !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' && r != '-' && r != '$' {
			return i
		}
	}
	return len(text)
}

// Clip returns text's first limit code points, followed by … if there were more.
func Clip(text string, limit int) string {
	end := 0
	for ; limit > 0 && end < len(text); limit-- {
		_, size := utf8.DecodeRuneInString(text[end:])
		end += size
	}
	if end == len(text) {
		return text
	}
	return text[:end] + "…"
}
