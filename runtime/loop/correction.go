package loop

import (
	"cmp"
	"fmt"
	"math"
	"strings"

	"github.com/envgen/envgen/gates"
	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/trace"
)

// mayCorrect reports whether the budgets allow another turn. If not, it ends the phase.
func (t *turn[T]) mayCorrect(retriesLeft bool, reason Reason, cause string) bool {
	if !retriesLeft {
		t.result.end(reason, cause)
	} else if err := t.record.overspent(); err != nil {
		t.result.fail(OverBudget, fmt.Errorf("%w; %s", err, cause))
	}
	return !t.result.Done
}

// correct makes the result's correction the next thing that the agent is sent.
func (t *turn[T]) correct(row trace.Row) {
	r := t.record
	text := t.result.Correction
	if postscript := t.postscript(); postscript != "" {
		text += "\n" + postscript
	}
	if r.Pending.Unprompted {
		text = r.next() + "\n\n## Your last reply\n\n" + text
	}
	t.result.Correction = text
	r.Sent = append(r.Sent, text)
	row.Type = trace.Correction
	row.Text = text
	t.correctionRow = t.ofTurn(row)
}

func (r *record) correctionLimit() int { return cmp.Or(r.Settings.MaxCorrection, math.MaxInt) }

// fit cuts whole lines from the end of a correction, whose problems come first.
func fit(correction string, limit int) string {
	const closing = "\n[Cut short.] End your reply with the whole JSON object again, in the shape that you were given.\n"
	if len(correction) <= limit {
		return correction
	}
	kept := correction[:max(0, limit-len(closing))]
	return kept[:max(0, strings.LastIndexByte(kept, '\n'))] + closing
}

func failedGates(results []gates.Result) (names []string) {
	for _, result := range results {
		if !result.Passed {
			names = append(names, result.Gate)
		}
	}
	return names
}

func pathsOf(violations []gates.Violation) []string {
	paths := make([]string, len(violations))
	for i, violation := range violations {
		paths[i] = violation.Path
	}
	return paths
}

// maxQuotedPath is how many characters of a path a sentence shows.
const maxQuotedPath = 160

// quotedPaths names the first few paths and counts the others. The quotes keep a name from passing
// for a part of the sentence.
func quotedPaths(paths []string, most int) string {
	var names []string
	for _, path := range paths[:min(len(paths), most)] {
		names = append(names, fmt.Sprintf("%q", jsontree.Clip(path, maxQuotedPath)))
	}
	if len(paths) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names, ", "), len(paths)-most)
	}
	return strings.Join(names, ", ")
}

func confirmation(gates int) string {
	switch gates {
	case 0:
		return "the agent claimed success, and there is no gate to check it"
	case 1:
		return "the agent claimed success, and its gate confirmed it"
	}
	return fmt.Sprintf("the agent claimed success, and its %d gates confirmed it", gates)
}
