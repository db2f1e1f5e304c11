package gates

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"
	"text/template"
	"unicode"

	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/templates"
)

var correctionTemplate = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("correction").Parse(templates.GateCorrection))
})

// detail says how many checks of each gate a correction lists, and how much of each item and note.
type detail struct{ lines, item, note int }

// details go from the most to the least. A correction takes the first that fits its limit.
var details = []detail{
	{100, 500, 8000}, {50, 500, 4000}, {30, 300, 2000}, {20, 200, 1000},
	{10, 200, 600}, {5, 200, 400}, {2, 120, 200}, {1, 80, 80},
}

// indentNote sets the further lines of a note under its first.
var indentNote = strings.NewReplacer("\r\n", "\n    ", "\n", "\n    ", "\r", "\n    ", "\x00", `\x00`)

// usualAdvice is for a user's own gate.
const usualAdvice = "For each one, do the work or correct the claim."

// listed is one gate's part of a correction, or the boundary's.
type listed struct {
	Gate, Advice string
	Lines        []string
	More         int
}

func (l *listed) add(item, note string, most detail) {
	if len(l.Lines) == most.lines {
		l.More++
		return
	}
	// A file's name or a command's output must not pass for a line of the correction.
	item = jsontree.Clip(item, most.item)
	if item == "" || strings.ContainsFunc(item, func(r rune) bool { return !unicode.IsPrint(r) }) {
		item = strconv.Quote(item)
	}
	note = indentNote.Replace(shorten(note, most.note))
	l.Lines = append(l.Lines, strings.ToValidUTF8(item+": "+note, "\uFFFD"))
}

// shorten cuts out the middle, since a test's message comes first and a command's cause comes last.
func shorten(note string, most int) string {
	if len(note) <= most {
		return note
	}
	return strings.ToValidUTF8(note[:most/2]+" ... "+note[len(note)-most/2:], "")
}

// Correction words the violations and the failed checks for the agent. It is empty if there are none.
func (r *Report) Correction() string { return r.CorrectionWithin(math.MaxInt) }

// CorrectionWithin is Correction for a host that cuts long messages. To come within limit bytes it
// lists fewer checks and less of each, but it names every failed gate and always says what to do.
func (r *Report) CorrectionWithin(limit int) (text string) {
	for _, most := range details {
		text = r.correction(most)
		if len(text) <= limit {
			break
		}
	}
	return text
}

func (r *Report) correction(most detail) string {
	var view struct {
		Gates                         []listed
		Boundary                      listed
		Reverted, Remaining, Recorded bool
	}
	for _, result := range r.Gates {
		failed := listed{Gate: result.Gate, Advice: cmp.Or(r.advice[result.Gate], usualAdvice)}
		for _, check := range result.Checks {
			if !check.OK {
				failed.add(check.Item, check.Note, most)
			}
		}
		if failed.Lines != nil && !result.NotChecked {
			view.Gates = append(view.Gates, failed)
		}
	}
	for _, violation := range r.Boundary {
		view.Boundary.add(violation.Path, violation.Note, most)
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
