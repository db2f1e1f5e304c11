package diff

import (
	"slices"

	"github.com/envgen/envgen/internal/contract/sample"
	"github.com/envgen/envgen/runtime/envelope"
	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

// probe is one way to show a finding: a document of one version that meets a goal at its place.
type probe struct {
	home side
	goal sample.Goal
	// edit, if set, changes the value at the place once the document is built.
	edit func(*jsontree.Value)
	// bothAccept says that the finding alone makes neither version refuse the document.
	bothAccept bool
}

type evidence struct {
	witness *jsontree.Value
	shows   Shows
	// impossible says that no document of its version can meet any of the probes.
	impossible bool
}

// witness builds a document for the finding, and takes what it shows from both versions' verdicts.
func (c *comparison) witness(f *finding, outer both[node]) evidence {
	at := inside(outer, f.at)
	impossible := f.inCodeOnly || len(f.probes) > 0 && !f.undecided
	for _, p := range f.probes {
		home, goal := at[p.home], p.goal
		goal.At = slices.Concat(home.Place, goal.At)
		document, none := sample.Find(c.stamp, home.Kind.Type, goal)
		if impossible = impossible && none; document == nil {
			continue
		}
		if p.edit != nil {
			p.edit(goal.At.In(document))
		}
		if p.bothAccept {
			c.reconcile(document, p.home, at, outer[p.home.other()].Place)
		}
		if shows := c.shows(document, at, p); shows != "" {
			return evidence{witness: document, shows: shows}
		}
	}
	return evidence{impossible: impossible}
}

func (c *comparison) shows(document *jsontree.Value, at both[node], p probe) Shows {
	switch {
	case !c.valid(p.home, at[p.home].Kind.Type, document):
		return ""
	case !c.valid(p.home.other(), at[p.home.other()].Kind.Type, document):
		return both[Shows]{NewRejects, OldRejects}[p.home]
	case p.bothAccept:
		return ReadsDifferently
	}
	return ""
}

func (c *comparison) valid(s side, t *shape.Type, v *jsontree.Value) bool {
	return c.problems(s, t, v) == 0
}

func (c *comparison) problems(s side, t *shape.Type, v *jsontree.Value) int {
	_, problems := envelope.CheckValue(t, v, c.contracts[s])
	return len(problems)
}

// maxBorrowed bounds the values that reconcile tries.
const maxBorrowed = 32

// reconcile keeps other changes from hiding the one that a document is for. It borrows values from a
// document of the other version, until that version accepts it too. If it never does, the document
// stays as it was.
func (c *comparison) reconcile(document *jsontree.Value, home side, at both[node], otherPlace sample.Place) {
	own, other := at[home].Kind.Type, at[home.other()].Kind.Type
	left := c.problems(home.other(), other, document)
	if left == 0 || left > maxBorrowed {
		return
	}
	donor, _ := sample.Find(c.stamp, other, sample.Goal{At: otherPlace})
	original, tries := document.Clone(), 0
	var borrow func(into, from *jsontree.Value, way sample.Place)
	borrow = func(into, from *jsontree.Value, way sample.Place) {
		way = slices.DeleteFunc(slices.Clone(way), func(step sample.Step) bool { return step.Into == sample.Member })
		if len(way) > 0 && len(into.Items) > 0 && len(from.Items) > 0 {
			borrow(into.Items[0], from.Items[0], way[1:])
		}
		for _, m := range from.Members {
			had := into.Get(m.Key)
			switch {
			case !into.Is(jsontree.Object) || left == 0 || tries == maxBorrowed || jsontree.Equal(had, m.Value):
			case len(way) > 0 && (way[0].Name == m.Key || way[0].Into == sample.Entry):
				if len(way) > 1 && had != nil {
					borrow(had, m.Value, way[1:])
				}
			case had.Is(jsontree.Object) && m.Value.Is(jsontree.Object):
				borrow(had, m.Value, nil)
			default:
				tries++
				into.Set(m.Key, m.Value)
				if now := c.problems(home.other(), other, document); now < left && c.valid(home, own, document) {
					left = now
				} else if had == nil {
					into.Delete(m.Key)
				} else {
					into.Set(m.Key, had)
				}
			}
		}
	}
	if donor != nil {
		borrow(document, donor, at[home].Place)
	}
	if left > 0 {
		*document = *original
	}
}

// settle looks for a value of t alone that meets the goal. It returns the goal with that value to try
// first, and false if there surely is none.
func (c *comparison) settle(t *shape.Type, goal sample.Goal) (sample.Goal, bool) {
	v, impossible := sample.Find(c.stamp, t, goal)
	if v != nil && len(goal.At) == 0 {
		goal.Try = append([]*jsontree.Value{v}, goal.Try...)
	}
	return goal, !impossible
}

func where(tests ...*shape.Test) sample.Goal { return sample.Goal{Tests: tests} }

func equalTo(values ...*jsontree.Value) *shape.Test {
	return &shape.Test{Op: shape.Equal, Values: values}
}

func noneOf(values ...*jsontree.Value) *shape.Test {
	return &shape.Test{Op: shape.Equal, Not: true, Values: values}
}
