package loop

import (
	"encoding/json"
	"iter"
	"strings"
	"unicode"
)

// A kind that has only enums and booleans has an example that is also a possible answer, so an echo
// of it cannot be told by its values. An echo is recognised because the prompt's prose comes with it.

// phrase is a run of words long enough that it is seldom repeated by chance.
type phrase [4]string

// quoted returns the passages of reply that repeat one of the sent texts, prose included, and what
// follows the last of them. White space is of no account.
func quoted(reply string, sent []string) (passages, rest string) {
	var inner string
	if json.Unmarshal([]byte(reply), &inner) == nil {
		reply = inner // The reader unwraps a reply that is one JSON string.
	}
	isProse := make(map[phrase]bool)
	for _, text := range sent {
		var p phrase
		sinceProse := len(p)
		for line := range strings.Lines(text) {
			from, to := jsonIn(line)
			for start, word := range words(line) {
				p = p.next(word)
				sinceProse++
				if start >= to || start+len(word) <= from {
					sinceProse = 0
				}
				isProse[p] = isProse[p] || sinceProse < len(p)
			}
		}
	}

	var (
		found      strings.Builder
		p          phrase
		starts     [len(p)]int
		begin, end int
		hasProse   bool
	)
	rest = reply
	closePassage := func() {
		if hasProse {
			found.WriteString(reply[begin:end] + "\n")
			rest = reply[end:]
		}
		end = 0
		hasProse = false
	}
	for start, word := range words(reply) {
		p = p.next(word)
		starts = [...]int{starts[1], starts[2], starts[3], start}
		prose, known := isProse[p]
		if !known {
			closePassage()
			continue
		}
		if end == 0 {
			begin = starts[0]
		}
		end = start + len(word)
		hasProse = hasProse || prose
	}
	closePassage()
	return found.String(), rest
}

func (p phrase) next(word string) phrase { return phrase{p[1], p[2], p[3], word} }

// jsonIn returns the part of a line that belongs to a JSON document or its fence. An answer may
// share that with the example, or with a request that dictates it.
func jsonIn(line string) (from, to int) {
	text := strings.TrimSpace(line)
	isLayout := text == "" || strings.HasPrefix(text, "```")
	if isLayout || strings.ContainsAny(text[:1], `{}[]"`) || json.Valid([]byte(strings.TrimSuffix(text, ","))) {
		return 0, len(line)
	}
	from = strings.Index(line, "{")
	to = strings.LastIndex(line, "}") + 1
	if from < 0 {
		return 0, 0
	} else if to <= from {
		to = len(line)
	}
	return from, to
}

// words yields each word of text with its offset.
func words(text string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		offset := 0
		for word := range strings.FieldsSeq(text) {
			offset = len(text) - len(strings.TrimLeftFunc(text[offset:], unicode.IsSpace))
			if !yield(offset, word) {
				return
			}
			offset += len(word)
		}
	}
}
