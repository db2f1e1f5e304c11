package loop

import (
	"strconv"
	"strings"

	"github.com/envgen/envgen/gates"
)

// describeBoundary tells an agent where it may write. It is empty if that is anywhere.
func describeBoundary(boundary gates.Boundary) string {
	var sentences []string
	consequence := "fails the check."
	if boundary.Revert {
		consequence = "is reverted."
	}
	switch {
	case boundary.Writes != nil && len(boundary.Writes) == 0:
		return "This phase is read-only: do not add, edit or delete any file. Such a change " + consequence
	case boundary.Writes != nil:
		sentences = append(sentences, "You may change only files that match "+quoteAll(boundary.Writes)+".")
	}
	if len(boundary.Protected) > 0 {
		sentences = append(sentences, "Do not change files that match "+quoteAll(boundary.Protected)+".")
	}
	if sentences == nil {
		return ""
	}
	return strings.Join(sentences, " ") + " A change against this " + consequence
}

func quoteAll(globs []string) string {
	quoted := make([]string, len(globs))
	for i, glob := range globs {
		quoted[i] = strconv.Quote(glob)
	}
	return strings.Join(quoted, ", ")
}
