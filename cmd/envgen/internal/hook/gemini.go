package hook

import (
	"encoding/json"
	"errors"
	"regexp"
	"strings"

	"github.com/envgen/envgen/internal/state"
)

// noResponse is what Gemini CLI reports as the reply when the model's stream broke.
const noResponse = "[no response text]"

// saidSoFar stands for all that Gemini CLI had said at a stop. The text itself is not kept, since it
// can hold secrets.
type saidSoFar struct {
	Length int
	Digest string
}

func digestSaid(said string) saidSoFar { return saidSoFar{len(said), state.Key(said)} }

// geminiReply returns the reply to judge, from all that Gemini CLI has said since the prompt and
// from what it had said at the last stop. The same text again is a repeated claim.
func geminiReply(said string, judged saidSoFar) string {
	isContinued := judged.Length <= len(said) && digestSaid(said[:judged.Length]) == judged
	if isContinued && strings.TrimSpace(said[judged.Length:]) != "" {
		said = said[judged.Length:]
	}
	return escapedPlaceholder.ReplaceAllStringFunc(withoutDrafts(said), unescapeBrackets.Replace)
}

// Gemini CLI escapes the angle brackets in added context, so a placeholder that the model copies
// from the example comes back in a spelling that the parser would take for a real value.
var (
	escapedPlaceholder = regexp.MustCompile(`"&lt;(?:[^"\\\n]|\\.)*&gt;"`)
	unescapeBrackets   = strings.NewReplacer("&lt;", "<", "&gt;", ">")
)

// closers matches what may follow an envelope in its own message.
var closers = regexp.MustCompile("^[\\s`~]*(</\\w+>\\s*)?$")

// withoutDrafts drops the envelopes that other text follows. Gemini CLI joins a turn's messages with
// nothing to tell them apart, so such an envelope may be a draft that the last message took back.
func withoutDrafts(text string) string {
	for _, end := range []int{endOfLastObject(text), strings.LastIndexByte(text, '}') + 1} {
		if end > 0 && !closers.MatchString(text[end:]) {
			// The fence that closed the draft would read as the start of another.
			return withoutDrafts(closingFence.ReplaceAllString(text[end:], ""))
		}
	}
	return text
}

var closingFence = regexp.MustCompile("^\\s*(```+|~~~+)[ \t]*\r?\n")

// endOfLastObject returns the offset after the last valid JSON object that begins a line, or 0.
func endOfLastObject(text string) (end int) {
	for at := 0; at < len(text); {
		if text[at] == '{' {
			decoder := json.NewDecoder(strings.NewReader(text[at:]))
			err := decoder.Decode(new(json.RawMessage))
			syntax, broken := errors.AsType[*json.SyntaxError](err)
			switch {
			case err == nil:
				at += int(decoder.InputOffset())
				end = at
			case broken:
				at += max(int(syntax.Offset)-2, 0) // No byte is read twice, so the time is linear.
			default:
				return end
			}
		}
		next := strings.IndexByte(text[at:], '\n')
		if next < 0 {
			break
		}
		at += next + 1
	}
	return end
}
