package loop

import (
	"errors"

	"github.com/envgen/envgen/gates"
	"github.com/envgen/envgen/runtime/envelope"
	"github.com/envgen/envgen/runtime/trace"
)

// refusalReasons are the trace's codes for the classes of refusal.
var refusalReasons = map[error]string{
	envelope.ErrNoJSON:  "no_json",
	envelope.ErrCutOff:  "cut_off",
	envelope.ErrSyntax:  "bad_syntax",
	envelope.ErrLimit:   "past_a_limit",
	envelope.ErrVersion: "newer_version",
}

func refusalRow(refusal *envelope.Error, fileText string) trace.Row {
	row := trace.Row{Type: trace.Refusal, Reason: "wrong_shape", Text: fileText}
	for class, reason := range refusalReasons {
		if errors.Is(refusal, class) {
			row.Reason = reason
		}
	}
	for _, problem := range refusal.Problems {
		row.Problems = append(row.Problems, trace.Note(problem))
	}
	return row
}

func envelopeRows(verdict *Verdict) []trace.Row {
	valid := trace.Row{Type: trace.Envelope, Envelope: verdict.Document}
	if len(verdict.Repairs) == 0 {
		return []trace.Row{valid}
	}
	repaired := trace.Row{Type: trace.Repair}
	for _, repair := range verdict.Repairs {
		repaired.Repairs = append(repaired.Repairs, trace.Note{Path: repair.Path, Code: repair.Code, Message: repair.Message})
	}
	return []trace.Row{repaired, valid}
}

func gateRows(results []gates.Result) []trace.Row {
	var rows []trace.Row
	for _, result := range results {
		rows = append(rows, trace.Row{
			Type: trace.GateResult, Gate: result.Gate, Passed: result.Passed, Checks: result.Checks, Suites: result.Suites,
		})
	}
	if failed := failedGates(results); failed != nil {
		rows = append(rows, trace.Row{Type: trace.GateFailure, Gates: failed})
	}
	return rows
}

func violationRows(violations []gates.Violation) []trace.Row {
	if len(violations) == 0 {
		return nil
	}
	return []trace.Row{{Type: trace.BoundaryViolation, Violations: violations}}
}

func warningRows(warnings []gates.Warning) []trace.Row {
	if len(warnings) == 0 {
		return nil
	}
	return []trace.Row{{Type: trace.Warnings, Warnings: warnings}}
}

// maxChangesInRow keeps the row of a verdict small when a turn has changed a whole tree.
const maxChangesInRow = 1000

// endRow records a verdict.
func endRow(verdict *Verdict) trace.Row {
	return trace.Row{
		Type:    trace.PhaseEnd,
		OK:      verdict.OK,
		Reason:  string(verdict.Reason),
		Message: verdict.Message,
		Session: verdict.SessionID,
		Usage:   verdict.Usage,
		Changes: verdict.Changes[:min(len(verdict.Changes), maxChangesInRow)],
		Open:    verdict.Open[:min(len(verdict.Open), maxChangesInRow)],
		Branch:  verdict.Branch,
		Content: verdict.Content,
	}
}
