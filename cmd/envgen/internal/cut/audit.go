package cut

import (
	"cmp"
	"slices"

	"github.com/envgen/envgen/runtime/envelope/shape"
	"github.com/envgen/envgen/spec"
)

// audit holds the breaks between an era and the next version against the era's steps.
type audit struct {
	era  *shape.Era
	next *spec.Spec
	// kinds has the share of each old kind, by its name.
	kinds map[string]share
}

// share is all of an era that concerns one kind. Working on shares keeps a release linear in its kinds.
type share struct {
	// types lists the declared types that the kind uses.
	types []*shape.Type
	// steps lists the kind's steps and those of its types, in the era's order.
	steps []*shape.Migration
	// successorName is the kind's name in the next version, and successor is nil if there is no such kind.
	successorName string
	successor     *shape.Kind
}

func newAudit(era *shape.Era, next *spec.Spec) audit {
	type subject struct{ kind, goName string }
	stepsOf, order := map[subject][]*shape.Migration{}, map[*shape.Migration]int{}
	for i, step := range era.Steps {
		of := subject{step.Kind, step.Type}
		stepsOf[of], order[step] = append(stepsOf[of], step), i
	}
	declared := map[*shape.Type]bool{}
	for _, t := range era.Contract.Types {
		declared[t] = true
	}
	nextKinds := map[string]*shape.Kind{}
	for _, kind := range next.Kinds {
		nextKinds[kind.Name] = kind
	}
	a := audit{era, next, map[string]share{}}
	for _, kind := range era.Contract.Kinds {
		s := share{steps: slices.Clone(stepsOf[subject{kind: kind.Name}])}
		s.successorName = (&shape.Era{Steps: s.steps}).Successor(kind.Name)
		s.successor = nextKinds[s.successorName]
		kind.Type.Walk(func(t *shape.Type) {
			if declared[t] {
				s.types, s.steps = append(s.types, t), append(s.steps, stepsOf[subject{goName: t.GoName}]...)
			}
		})
		slices.SortFunc(s.steps, func(a, b *shape.Migration) int { return cmp.Compare(order[a], order[b]) })
		a.kinds[kind.Name] = s
	}
	return a
}
