package gates

import (
	"slices"
	"strconv"
	"strings"
	"sync"
	"text/template"
	"unicode"

	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/templates"
)

// A correction lists at most maxListed checks of each gate, and as many violations.
const (
	maxListed = 100
	maxItem   = 500
	maxNote   = 2 * tailBytes
)

var correctionTemplate = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("correction").Parse(templates.GateCorrection))
})

type listed struct {
	Gate  string
	Lines []string
	More  int
}

func (l *listed) add(item, note string) {
	if len(l.Lines) == maxListed {
		l.More++
		return
	}
	// A file's name or a command's output must not pass for a line of the correction.
	if item = jsontree.Clip(item, maxItem); item == "" || strings.ContainsFunc(item, func(r rune) bool { return !unicode.IsPrint(r) }) {
		item = strconv.Quote(item)
	}
	note = strings.NewReplacer("\r\n", "\n    ", "\n", "\n    ", "\r", "\n    ", "\x00", `\x00`).Replace(jsontree.Clip(note, maxNote))
	l.Lines = append(l.Lines, strings.ToValidUTF8(item+": "+note, "\uFFFD"))
}

// Correction words the failed checks and the violations for the agent. It is empty if there are none.
func (r *Report) Correction() string {
	var view struct {
		Gates                         []listed
		Boundary                      listed
		Reverted, Remaining, Recorded bool
	}
	for _, result := range r.Gates {
		failed := listed{Gate: result.Gate}
		for _, check := range result.Checks {
			if !check.OK {
				failed.add(check.Item, check.Note)
			}
		}
		if failed.Lines != nil {
			view.Gates = append(view.Gates, failed)
		}
	}
	for _, violation := range r.Boundary {
		view.Boundary.add(violation.Path, violation.Note)
	}
	if view.Gates == nil && view.Boundary.Lines == nil {
		return ""
	}
	view.Reverted = slices.ContainsFunc(r.Boundary, func(v Violation) bool { return v.Reverted })
	view.Remaining = slices.ContainsFunc(r.Boundary, func(v Violation) bool { return !v.Reverted })
	view.Recorded = slices.ContainsFunc(r.Boundary, func(v Violation) bool { return v.Staged || v.Committed })
	var text strings.Builder
	if err := correctionTemplate().Execute(&text, view); err != nil {
		panic(err) // The template and its data are both ours.
	}
	return text.String()
}
