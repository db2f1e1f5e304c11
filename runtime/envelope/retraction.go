package envelope

import (
	"slices"
	"strings"

	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

// successWords take nothing back, even where self_report is missing or needs several fields to hold.
var successWords = []string{"success", "succeeded", "ok", "done", "pass", "passed"}

// retracts returns the test for extract.Options.Retracts. Few replies need it, so it waits to be asked.
func retracts(kind *shape.Kind) func(key, value string) bool {
	var known map[[2]string]bool
	return func(key, value string) bool {
		if known == nil {
			known = retractions(kind)
		}
		return known[[2]string{key, value}]
	}
}

// retractions returns the keys and values, in lower case, with which an agent could take back a
// claim of success: each choice that a top-level field offers, unless it is itself that claim.
func retractions(kind *shape.Kind) map[[2]string]bool {
	found := map[[2]string]bool{}
	for _, object := range kind.Type.Objects() {
		for _, f := range object.Fields {
			for _, choice := range choicesOf(f.Type.Resolve()) {
				alone := jsontree.NewObject(jsontree.Member{Key: f.Key, Value: choice})
				word := strings.ToLower(choice.Text)
				if !slices.Contains(successWords, word) && (kind.SelfReport == nil || !kind.SelfReport.Holds(kind.Type, alone)) {
					found[[2]string{strings.ToLower(f.Key), word}] = true
				}
			}
		}
	}
	return found
}

func choicesOf(t *shape.Type) shape.Values {
	switch t.Form {
	case shape.Enum:
		return memberValues(t)
	case shape.Bool:
		return shape.Values{jsontree.NewBool(true), jsontree.NewBool(false)}
	}
	return t.Values
}
