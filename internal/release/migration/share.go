package migration

import (
	"cmp"
	"slices"

	"github.com/envgen/envgen/internal/contract/sample"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

// Share is all of an era that concerns one kind. Working on shares keeps a release linear in its kinds.
type Share struct {
	Kind *shape.Kind
	// Types lists the declared types that the kind uses.
	Types []*shape.Type
	// Steps lists the kind's steps and those of its types, in the era's order.
	Steps []*shape.Migration
	// Successor is the kind's name in the next version.
	Successor string
}

// Shares returns the share of each of an era's kinds, by the kind's name.
func Shares(era *shape.Era) map[string]Share {
	type subject struct{ kind, goName string }
	stepsOf := map[subject][]*shape.Migration{}
	order := map[*shape.Migration]int{}
	for i, step := range era.Steps {
		of := subject{step.Kind, step.Type}
		stepsOf[of] = append(stepsOf[of], step)
		order[step] = i
	}
	declared := map[*shape.Type]bool{}
	for _, t := range era.Contract.Types {
		declared[t] = true
	}
	shares := map[string]Share{}
	for _, kind := range era.Contract.Kinds {
		s := Share{Kind: kind, Steps: slices.Clone(stepsOf[subject{kind: kind.Name}])}
		s.Successor = (&shape.Era{Steps: s.Steps}).Successor(kind.Name)
		kind.Type.Walk(func(t *shape.Type) {
			if declared[t] {
				s.Types = append(s.Types, t)
				s.Steps = append(s.Steps, stepsOf[subject{goName: t.GoName}]...)
			}
		})
		slices.SortFunc(s.Steps, func(a, b *shape.Migration) int { return cmp.Compare(order[a], order[b]) })
		shares[kind.Name] = s
	}
	return shares
}

// StepsAlong returns the kind's steps, and those of each type on the way to a place, with paths that
// start at the document. It leaves out the step except, which may be nil.
func (s Share) StepsAlong(place sample.Place, except *shape.Migration) (steps []*shape.Migration) {
	for _, step := range s.Steps {
		if step == except {
			continue
		}
		if step.Kind == s.Kind.Name {
			steps = append(steps, step)
		}
		for i := range len(place) + 1 {
			if step.Type == "" || !declares(TypeAt(s.Kind.Type, place[:i]), step.Type) {
				continue
			}
			absolute, prefix := *step, PathOf(place[:i])
			absolute.Path = slices.Concat(prefix, step.Path)
			if step.To != nil {
				absolute.To = slices.Concat(prefix, step.To)
			}
			steps = append(steps, &absolute)
		}
	}
	return steps
}

// Start returns the first place in the kind at which a step's paths start.
func (s Share) Start(step *shape.Migration) (sample.Place, bool) {
	if step.Type == "" {
		return nil, true
	}
	return placeOfType(s.Kind.Type, step.Type, nil, map[*shape.Type]bool{})
}

// Sources returns the places that a step reads, below its start.
func (s Share) Sources(step *shape.Migration) []TypedPlace {
	start, found := s.Start(step)
	if !found {
		return nil
	}
	return placesAt(TypeAt(s.Kind.Type, start), start, step.Path)
}
