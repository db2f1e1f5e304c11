package spec

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/spec/internal/suggest"
	"github.com/envgen/envgen/spec/internal/yamltree"
)

const maxDiagnostics = 200

// mistake is what makes two reports the same one. An alias or an inherited rule is checked at each
// use, but is reported once.
type mistake struct {
	point  yamltree.Point
	offset int
	code   string
}

// nthAt is the place for one of several mistakes of the same sort at one node.
func nthAt(n *node, nth int) place { return place{node: n, offset: nth} }

// report records a mistake. The caller may add to the result at once.
func (l *loader) report(p place, code, format string, args ...any) *Diagnostic {
	d := l.record(mistake{p.node.Point, p.offset, code})
	if d == nil {
		return new(Diagnostic)
	}
	*d = l.describe(p, code, fmt.Sprintf(format, args...))
	return d
}

// record returns nil for a mistake that is known, or is one too many.
func (l *loader) record(m mistake) *Diagnostic {
	if l.attempts++; l.reported[m] {
		return nil
	}
	if l.reported[m] = true; l.flooded() {
		return nil
	}
	l.diagnostics = append(l.diagnostics, Diagnostic{})
	return &l.diagnostics[len(l.diagnostics)-1]
}

// flooded reports that further mistakes are only counted, so that no work need go into their hints.
func (l *loader) flooded() bool { return len(l.diagnostics) >= maxDiagnostics }

func (l *loader) describe(p place, code, message string) Diagnostic {
	d := l.spec.Diagnose(l.spec.position(p), code, message, "")
	d.Path = p.node.Path()
	return d
}

func (d *Diagnostic) hint(format string, args ...any) *Diagnostic {
	d.Hint = fmt.Sprintf(format, args...)
	return d
}

// relate points a diagnostic at a second place.
func (l *loader) relate(d *Diagnostic, p place, message string) {
	if d.Code != "" {
		related := l.describe(p, d.Code, message)
		d.Related = &related
	}
}

func (l *loader) reportFaults() {
	for _, fault := range l.spec.document.Faults {
		d := l.record(mistake{fault.Point, 0, fault.Code})
		if d == nil {
			continue
		}
		*d = l.spec.Diagnose(Position{l.spec.Path, fault.Line, fault.Column}, fault.Code, fault.Message, fault.Hint)
		if fault.Earlier != nil {
			d.Path = fault.Node.Path()
			l.relate(d, at(fault.Earlier), "the first is here")
		}
	}
}

func (l *loader) sortedDiagnostics() Diagnostics {
	list := l.diagnostics
	slices.SortStableFunc(list, func(a, b Diagnostic) int { return comparePositions(a.Position, b.Position) })
	if more := len(l.reported) - len(list); more > 0 {
		list = append(list, Diagnostic{Position: Position{File: l.spec.Path}, Code: "limit", Message: fmt.Sprintf("and %d more", more)})
	}
	return list
}

// choose words the hint for a name that is none of the known ones, which are "the keys" or the like.
func (l *loader) choose(typed, what string, known []string) string {
	const maxListed = 20
	if l.flooded() {
		return ""
	}
	if meant := suggest.Closest(typed, known); meant != "" {
		return "did you mean " + jsontree.PathKey(meant) + "?"
	}
	if len(known) == 0 || len(known) > maxListed {
		return ""
	}
	if len(known) == 1 {
		return "the only one is " + known[0]
	}
	return what + " are " + strings.Join(known[:len(known)-1], ", ") + " and " + known[len(known)-1]
}

// quote shows a piece of the spec in a message.
func quote(text string) string { return strconv.Quote(jsontree.Clip(text, 80)) }
