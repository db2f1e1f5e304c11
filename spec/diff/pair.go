package diff

import (
	"fmt"
	"slices"

	"github.com/envgen/envgen/internal/contract/sample"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

// maxPlaces is how many of a kind's places a change to one shared type is listed at.
const maxPlaces = 16

// pair is a resolved type and its counterpart. Each pair is compared once, however many kinds and
// places use it, which also ends recursion.
type pair struct {
	pairKey
	findings []*finding
	edges    []edge
	parents  []*pair
	// changed is set if the pair, or any that it reaches, has findings.
	changed bool
}

type pairKey struct {
	types both[*shape.Type]
	// inUnion marks a union's members, whose rules are compared together with the union's own.
	inUnion bool
}

// edge leads from a pair to one inside it.
type edge struct {
	at both[node]
	to *pair
}

// finding is a change to a pair, not yet tied to a place in a kind.
type finding struct {
	sort Sort
	// message has no subject: the path is put in front of it.
	message string
	// at holds places that start at the pair.
	at     both[node]
	probes []probe
	// needsDocument marks a finding that does not count at a place where no document can show it.
	needsDocument bool
	// otherwise is looked at where this finding does not count.
	otherwise *finding
	// undecided marks a finding that still counts if none of its probes finds a document.
	undecided bool
	// inCodeOnly marks a change to the generated types that makes no document valid or invalid.
	inCodeOnly bool
}

func (p *pair) add(f *finding) {
	p.findings = append(p.findings, f)
	p.markChanged()
}

// note adds a finding that is neither a break nor refused by older readers.
func (p *pair) note(sort Sort, at both[node], format string, args ...any) {
	p.add(&finding{sort: sort, at: at, message: fmt.Sprintf(format, args...)})
}

func (p *pair) markChanged() {
	if p.changed {
		return
	}
	p.changed = true
	for _, parent := range p.parents {
		parent.markChanged()
	}
}

// link compares two resolved types that lie inside a pair.
func (c *comparison) link(parent *pair, at both[node], key pairKey) {
	child, known := c.pairs[key]
	if !known {
		child = &pair{pairKey: key}
		c.pairs[key] = child
		c.compareTypes(child)
	}
	parent.edges = append(parent.edges, edge{at, child})
	if child.parents = append(child.parents, parent); child.changed {
		parent.markChanged()
	}
}

// nest returns the node that inner, whose place starts at n, stands for.
func nest(n, inner node) node {
	inner.Kind, inner.Place = n.Kind, slices.Concat(n.Place, inner.Place)
	if inner.Owner == nil {
		inner.Owner, inner.Field = n.Owner, n.Field
	}
	if inner.Type == nil && len(inner.Place) == len(n.Place) {
		inner.Type = n.Type
	}
	return inner
}

func inside(outer, inner both[node]) both[node] {
	return both[node]{nest(outer[older], inner[older]), nest(outer[newer], inner[newer])}
}

// stepInto returns the nodes one step inside a pair.
func stepInto(into sample.Into, name string) both[node] {
	n := node{Place: sample.Place{{Into: into, Name: name}}}
	return both[node]{n, n}
}

// walk lists one kind's changes, by following the edges that lead to findings.
type walk struct {
	*comparison
	open   map[*pair]bool
	visits map[*pair]int
	// partial is set if some places were not visited.
	partial bool
	listed  map[*finding]bool
	// unseen holds what no document can show at the places that were visited.
	unseen []placed
}

type placed struct {
	*finding
	outer both[node]
}

func (c *comparison) listChanges(root *pair, kinds both[*shape.Kind]) {
	if !root.changed {
		return
	}
	w := &walk{comparison: c, open: map[*pair]bool{}, visits: map[*pair]int{}, listed: map[*finding]bool{}}
	w.visit(root, both[node]{{Kind: kinds[older]}, {Kind: kinds[newer]}})
	for _, u := range w.unseen {
		if w.partial && !w.listed[u.finding] {
			w.list(u, evidence{})
		}
	}
}

func (w *walk) visit(p *pair, at both[node]) {
	if !p.changed {
		return
	}
	if w.open[p] || w.visits[p] == maxPlaces {
		w.partial = true
		return
	}
	w.open[p] = true
	w.visits[p]++
	for _, f := range p.findings {
		w.consider(f, at)
	}
	for _, e := range p.edges {
		if e.to.changed {
			next := inside(at, e.at)
			next[older].Type, next[newer].Type = e.to.types[older], e.to.types[newer]
			w.visit(e.to, next)
		}
	}
	w.open[p] = false
}

func (w *walk) consider(f *finding, outer both[node]) {
	if f.sort == DocsChanged && w.listed[f] {
		return
	}
	for ; f != nil; f = f.otherwise {
		found := w.witness(f, outer)
		if !found.impossible || !f.needsDocument {
			w.list(placed{f, outer}, found)
			return
		}
		w.unseen = append(w.unseen, placed{f, outer})
	}
}

func (w *walk) list(f placed, found evidence) {
	w.listed[f.finding] = true
	at := inside(f.outer, f.at)
	change := Change{
		Kind: at[newer].Kind.Name, Path: at[newer].Place.String(), Bump: f.sort.bump(), Sort: f.sort,
		Witness: found.witness, Shows: found.shows, sides: sides(at),
	}
	subject := change.Path
	if subject == "" || at[newer].Place[0].Into == sample.Member {
		subject = change.Kind + subject
	}
	change.Message = subject + " " + f.message + "."
	switch {
	case change.Bump == Minor && len(f.probes) > 0 && !found.impossible:
		change.OlderReadersRefuse = true
		change.Message += " An older reader that validates refuses envelopes that make use of this."
	case change.Bump < Major || change.Witness != nil:
	case f.undecided || f.needsDocument:
		change.Undecided = true
		change.Message += " Whether every old document still passes could not be decided, so this counts as major."
	case found.impossible:
		change.Message += " No document shows this, but the generated types change."
	default:
		change.Message += " No small document that shows this was found."
	}
	w.changes = append(w.changes, change)
}
