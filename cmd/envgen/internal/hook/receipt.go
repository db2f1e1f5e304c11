package hook

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/envgen/envgen/internal/worktree/change"
	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/loop"
	"github.com/envgen/envgen/runtime/trace"
)

// receipt is what the person is told of a verdict: one line, and then only what needs their eye.
type receipt struct {
	verdict     *loop.Verdict
	place       place
	interactive bool
	// committed has the open files that a commit closed before the turn.
	committed []string
	// more has the hook's own warnings.
	more []string
}

// maxPassLength is how many characters the line of a pass has at most.
const maxPassLength = 160

// String is empty for an idle turn of which there is nothing to say.
func (r receipt) String() string {
	verdict := r.verdict
	warnings := warningLines(verdict, r.more, r.place.reportCommand())
	first := headline(verdict, r.interactive)
	if verdict.Branch != "" {
		first += " Judged from the branch " + jsontree.Clip(verdict.Branch, maxNameLength) + "."
	}
	first += committedSentence(r.committed)
	switch {
	case verdict.OK:
		first = jsontree.Clip(first, maxPassLength-len("envgen: ..."))
	case verdict.Reason == loop.Idle:
		first += openSentence(verdict.Open)
		if first == idleHeadline && len(warnings) == 0 {
			return ""
		}
	case isRefused(verdict.Reason) && len(verdict.Open) > 0:
		first += howToAccept
	default:
		first += openSentence(verdict.Open)
	}
	return r.place.fitLines(slices.Concat([]string{notice(first)}, revertLines(verdict.Reverted), warnings))
}

func isRefused(reason loop.Reason) bool {
	return reason == loop.GatesFailed || reason == loop.BoundaryViolated || reason == loop.NoEnvelope
}

const idleHeadline = "the agent changed nothing in this turn."

// headline puts a verdict into a sentence or two.
func headline(verdict *loop.Verdict, interactive bool) string {
	message := strings.TrimSuffix(verdict.Message, verdict.WarningsNote())
	switch verdict.Reason {
	case loop.Passed:
		return "passed. " + filesClause(verdict) + "; " + testsClause(verdict) + "."
	case loop.Idle:
		if slices.ContainsFunc(verdict.Changes, func(file trace.Change) bool { return isUnknown(file) && !file.Open }) {
			return "files changed in this turn, and it is not known by whom."
		}
		return idleHeadline
	case loop.NotChecked:
		return "NOT CHECKED: " + sentence(message)
	case loop.ReportedFailure:
		if interactive {
			return ownWords(verdict)
		}
		return "FAILED. " + ownWords(verdict)
	case loop.GatesFailed, loop.BoundaryViolated:
		return "FAILED. " + firstFailure(verdict, message)
	}
	return "FAILED. " + sentence(message)
}

func isUnknown(file trace.Change) bool { return file.Author == string(change.Unknown) }

// sentence returns the first line of a text, with a full stop.
func sentence(text string) string {
	text, _, _ = strings.Cut(strings.TrimSpace(text), "\n")
	text = jsontree.Clip(text, maxNoteLength)
	if strings.ContainsAny(text[max(len(text)-1, 0):], ".!?") {
		return text
	}
	return text + "."
}

func filesClause(verdict *loop.Verdict) string {
	var agents, unknown int
	for _, file := range verdict.Changes {
		if file.Author == string(change.Agent) {
			agents++
		} else if isUnknown(file) {
			unknown++
		}
	}
	switch {
	case agents+unknown == 0:
		return "No file changed"
	case unknown == 0:
		return count(agents, "file") + " changed"
	}
	return fmt.Sprintf("%s changed, %d by an unknown hand", count(agents+unknown, "file"), unknown)
}

func testsClause(verdict *loop.Verdict) string {
	var passed, fresh, uncounted int
	whyNot := ""
	counted := map[string]bool{}
	for _, gate := range verdict.Gates {
		for _, suite := range gate.Suites {
			if suite.NotRun != "" {
				whyNot = ", since " + suite.NotRun
				continue
			}
			if !suite.Current || counted[suite.Name] {
				continue
			}
			counted[suite.Name] = true
			if suite.Uncounted {
				uncounted++
			} else {
				passed += suite.Passed
				fresh += suite.New
			}
		}
	}
	var clauses []string
	if len(counted) > uncounted {
		clauses = append(clauses, count(passed, "test")+" passed")
	}
	if fresh > 0 {
		clauses = append(clauses, fmt.Sprintf("%d of them new", fresh))
	}
	if uncounted > 0 {
		clauses = append(clauses, count(uncounted, "test command")+" passed")
	}
	if len(clauses) == 0 {
		return "no tests ran" + whyNot
	}
	return strings.Join(clauses, ", ")
}

// ownWords gives the status and the summary of an envelope that claims no success.
func ownWords(verdict *loop.Verdict) string {
	var said struct{ Status, Summary string }
	_ = json.Unmarshal(verdict.Document, &said) // A kind need not have these fields.
	text := "the agent claims no success"
	if said.Status != "" {
		text = "the agent reports " + jsontree.Clip(said.Status, maxNameLength)
	}
	if strings.TrimSpace(said.Summary) == "" {
		return text + "."
	}
	return text + `: "` + jsontree.Clip(strings.Join(strings.Fields(said.Summary), " "), maxNoteLength) + `"`
}

// firstFailure gives the first thing that failed, and names what else did.
func firstFailure(verdict *loop.Verdict, message string) string {
	var first string
	var others []string
	add := func(item, separator, note string) {
		if first == "" {
			first = jsontree.Clip(item, maxNameLength) + separator + sentence(note)
		} else if !slices.Contains(others, item) && len(others) < 1000 {
			others = append(others, item)
		}
	}
	for _, violation := range verdict.Boundary {
		add(violation.Path, ": ", violation.Note)
	}
	for _, gate := range verdict.Gates {
		separator := ": "
		if len(gate.Suites) > 0 {
			separator = " " // The note of a tests gate goes on from its item, as in "test_total was removed".
		}
		for _, check := range gate.Checks {
			if !check.OK {
				add(check.Item, separator, check.Note)
			}
		}
	}
	switch {
	case first == "":
		return sentence(message)
	case len(others) > 0:
		return first + " Also: " + firstNames(others, fewNames) + "."
	}
	return first
}
