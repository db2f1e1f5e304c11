package phase

import (
	"encoding/json"
	"iter"
	"strings"
	"unicode"
)

// A kind that has only enums and booleans has an example that is also a possible answer, so an echo
// of it cannot be told by its values. It is told by its company: it comes with the prompt's prose.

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
		proseWords := 0
		for line := range strings.Lines(text) {
			prose := isProseLine(line)
			for word := range strings.FieldsSeq(line) {
				if p, proseWords = p.next(word), proseWords+1; !prose {
					proseWords = 0
				}
				isProse[p] = isProse[p] || proseWords >= len(p)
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
		end, hasProse = 0, false
	}
	for start, word := range words(reply) {
		p, starts = p.next(word), [...]int{starts[1], starts[2], starts[3], start}
		prose, known := isProse[p]
		if !known {
			closePassage()
			continue
		}
		if end == 0 {
			begin = starts[0]
		}
		end, hasProse = start+len(word), hasProse || prose
	}
	closePassage()
	return found.String(), rest
}

func (p phrase) next(word string) phrase { return phrase{p[1], p[2], p[3], word} }

// isProseLine is false for the lines of a JSON document and of its fence, which an answer may share
// with the example.
func isProseLine(line string) bool {
	line = strings.TrimSpace(line)
	return line != "" && !strings.ContainsAny(line[:1], `{}[]"`) && !strings.HasPrefix(line, "```")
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
