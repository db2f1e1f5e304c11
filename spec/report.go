package spec

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/spec/internal/suggest"
	"github.com/envgen/envgen/spec/internal/yamltree"
)

const maxDiagnostics = 200

// reporter collects the mistakes and warnings of one run.
type reporter struct {
	diagnostics Diagnostics
	warnings    []Diagnostic
	// documents holds the files in the order in which they were read.
	documents []*yamltree.Document
	reported  map[mistake]bool
	// attempts counts reports, repeated ones too.
	attempts int
}

// mistake is what makes two reports the same one. An alias or an inherited rule is checked at each
// use, but is reported once.
type mistake struct {
	document *yamltree.Document
	point    yamltree.Point
	offset   int
	code     string
}

// nthAt is the place for one of several mistakes of the same sort at one node.
func nthAt(n *node, nth int) place { return place{node: n, offset: nth} }

// report records a mistake. The caller may add to the result at once.
func (r *reporter) report(p place, code, format string, args ...any) *Diagnostic {
	d := r.record(mistake{p.node.Document, p.node.Point, p.offset, code})
	if d == nil {
		return new(Diagnostic)
	}
	*d = describe(p, code, fmt.Sprintf(format, args...))
	return d
}

// record returns nil for a mistake that is known, or is one too many.
func (r *reporter) record(m mistake) *Diagnostic {
	r.attempts++
	if r.reported[m] {
		return nil
	}
	r.reported[m] = true
	if r.flooded() {
		return nil
	}
	r.diagnostics = append(r.diagnostics, Diagnostic{})
	return &r.diagnostics[len(r.diagnostics)-1]
}

// flooded reports that further mistakes are only counted, so that no work need go into their hints.
func (r *reporter) flooded() bool { return len(r.diagnostics) >= maxDiagnostics }

func describe(p place, code, message string) Diagnostic {
	d := diagnose(p.node.Document, p.position(), code, message, "")
	d.Path = p.node.Path()
	return d
}

func (d *Diagnostic) hint(format string, args ...any) *Diagnostic {
	d.Hint = fmt.Sprintf(format, args...)
	return d
}

// relate points a diagnostic at a second place.
func (r *reporter) relate(d *Diagnostic, p place, message string) {
	if d.Code != "" {
		related := describe(p, d.Code, message)
		d.Related = &related
	}
}

func (r *reporter) reportFaults(document *yamltree.Document) {
	for _, fault := range document.Faults {
		d := r.record(mistake{document, fault.Point, 0, fault.Code})
		if d == nil {
			continue
		}
		*d = diagnose(document, Position{document.Name, fault.Line, fault.Column}, fault.Code, fault.Message, fault.Hint)
		if fault.Earlier != nil {
			d.Path = fault.Node.Path()
			r.relate(d, at(fault.Earlier), "the first is here")
		}
	}
}

func (r *reporter) sortedDiagnostics() Diagnostics {
	list := r.diagnostics
	rank := map[string]int{}
	for i, document := range r.documents {
		rank[document.Name] = i
	}
	slices.SortStableFunc(list, func(a, b Diagnostic) int {
		return cmp.Or(cmp.Compare(rank[a.Position.File], rank[b.Position.File]), comparePositions(a.Position, b.Position))
	})
	if more := len(r.reported) - len(list); more > 0 {
		list = append(list,
			Diagnostic{
				Position: Position{File: list[0].Position.File},
				Code:     "limit",
				Message:  fmt.Sprintf("and %d more", more),
			})
	}
	return list
}

// documentNamed returns a file that was read, or nil.
func (r *reporter) documentNamed(name string) *yamltree.Document {
	if i := slices.IndexFunc(r.documents, func(d *yamltree.Document) bool { return d.Name == name }); i >= 0 {
		return r.documents[i]
	}
	return nil
}

// choose words the hint for a name that is none of the known ones, which are "the keys" or the like.
func (r *reporter) choose(typed, what string, known []string) string {
	const maxListed = 20
	if r.flooded() {
		return ""
	}
	if meant := suggest.Closest(typed, known); meant != "" {
		return "did you mean " + jsontree.PathKey(meant) + "?"
	}
	if len(known) > maxListed {
		return ""
	}
	return listing(what, known)
}

// listing names all the known ones.
func listing(what string, known []string) string {
	if len(known) == 0 {
		return ""
	}
	if len(known) == 1 {
		return "the only one is " + known[0]
	}
	return what + " are " + strings.Join(known[:len(known)-1], ", ") + " and " + known[len(known)-1]
}

// quote shows a piece of the spec in a message.
func quote(text string) string { return strconv.Quote(jsontree.Clip(text, 80)) }
