package phase

import (
	"errors"
	"regexp"

	"github.com/envgen/envgen/runtime/envelope"
)

// onlyTalks reports whether a refused reply made no try at an envelope. The answer to a question may
// quote other JSON, so an object counts as a try only if it has two of the kind's keys, or its only one.
func (j *Judge[T]) onlyTalks(refusal *envelope.Error) bool {
	if errors.Is(refusal, envelope.ErrNoJSON) {
		return true
	}
	text := j.State.Pending.Text + j.State.Pending.FileText
	for _, object := range j.kind.Type.Resolve().Objects() {
		found := 0
		for _, field := range object.Fields {
			if regexp.MustCompile(`["']` + regexp.QuoteMeta(field.Key) + `["']\s*:`).MatchString(text) {
				found++
			}
		}
		if found >= min(2, len(object.Fields)) {
			return false
		}
	}
	return true
}
