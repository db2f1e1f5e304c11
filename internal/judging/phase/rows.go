package phase

import (
	"errors"
	"fmt"
	"strings"

	"github.com/envgen/envgen/gates"
	"github.com/envgen/envgen/runtime/envelope"
	"github.com/envgen/envgen/runtime/trace"
)

func refusalRow(refusal *envelope.Error, a *answer) trace.Row {
	row := trace.Row{Type: trace.Refusal, Reason: "wrong_shape"}
	for class, reason := range map[error]string{
		envelope.ErrNoJSON: "no_json", envelope.ErrCutOff: "cut_off", envelope.ErrSyntax: "bad_syntax",
		envelope.ErrLimit: "past_a_limit", envelope.ErrVersion: "newer_version",
	} {
		if errors.Is(refusal, class) {
			row.Reason = reason
		}
	}
	for _, problem := range refusal.Problems {
		row.Problems = append(row.Problems, trace.Note(problem))
	}
	row.Text = a.FileText
	return row
}

func envelopeRows(document *envelope.Document, repairs []envelope.Repair) []trace.Row {
	valid := trace.Row{Type: trace.Envelope, Envelope: []byte(document.String())}
	if len(repairs) == 0 {
		return []trace.Row{valid}
	}
	repaired := trace.Row{Type: trace.Repair}
	for _, repair := range repairs {
		repaired.Repairs = append(repaired.Repairs, trace.Note{Path: repair.Path, Code: repair.Code, Message: repair.Message})
	}
	return []trace.Row{repaired, valid}
}

func gateRows(results []gates.Result) []trace.Row {
	var rows []trace.Row
	for _, result := range results {
		row := trace.Row{Type: trace.GateResult, Gate: result.Gate, Passed: result.Passed, Suites: result.Suites}
		for _, check := range result.Checks {
			row.Checks = append(row.Checks, trace.Check(check))
		}
		rows = append(rows, row)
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
	row := trace.Row{Type: trace.BoundaryViolation}
	for _, v := range violations {
		row.Violations = append(row.Violations, trace.Violation{Path: v.Path, Reverted: v.Reverted, Note: v.Note, Kept: v.Kept})
	}
	return []trace.Row{row}
}

func warningRows(warnings []gates.Warning) []trace.Row {
	if len(warnings) == 0 {
		return nil
	}
	row := trace.Row{Type: trace.Warnings}
	for _, warning := range warnings {
		row.Warnings = append(row.Warnings, trace.Warning(warning))
	}
	return []trace.Row{row}
}

func failedGates(results []gates.Result) (names []string) {
	for _, result := range results {
		if !result.Passed {
			names = append(names, result.Gate)
		}
	}
	return names
}

func pathList(violations []gates.Violation) string {
	const most = 3
	var paths []string
	for _, v := range violations[:min(len(violations), most)] {
		paths = append(paths, fmt.Sprintf("%q", v.Path))
	}
	if len(violations) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(paths, ", "), len(violations)-most)
	}
	return strings.Join(paths, ", ")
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
