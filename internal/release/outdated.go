package release

import (
	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/envelope/shape"
	"github.com/envgen/envgen/spec"
)

// WithOutdated returns the spec with what its releases say about outdated stamps: which kinds each
// migration has changed, also where its entry has left the spec. It does not change s, which by itself
// refuses every older major.
func WithOutdated(s *spec.Spec) *spec.Spec {
	if !s.HasStamp() {
		return s
	}
	folder, err := Open(s)
	var eras []*shape.Era
	if err == nil {
		eras, err = folder.Eras(s)
	}
	// Releases that cannot be read may hold any migration. The commands that need them report the damage.
	if err != nil || len(eras) == 0 {
		return s
	}
	result, contract := *s, *s.Contract
	result.Contract, contract.Kinds = &contract, nil
	for _, kind := range s.Kinds {
		own := *kind
		own.Contract, contract.Kinds = &contract, append(contract.Kinds, &own)
	}
	contract.Outdated = outdatedBy(eras, s.Contract)
	return &result
}

func outdatedBy(eras []*shape.Era, current *shape.Contract) []shape.Outdated {
	// The releases know nothing of a migration from before the first of them.
	all := []shape.Outdated{{Before: shape.Series(eras[0].Contract.Version)}}
	// changedAt has the series of the last migration that changed a kind, by the kind's name in the era at hand.
	changedAt := map[string]string{}
	for i, era := range eras {
		next := current
		if i+1 < len(eras) {
			next = eras[i+1].Contract
		}
		changed, renamed := changedTypes(era, next), renames(era)
		carried := map[string]string{}
		for _, kind := range era.Contract.Kinds {
			series := changedAt[kind.Name]
			kind.Type.Walk(func(t *shape.Type) {
				if changed[t.GoName] {
					series = shape.Series(next.Version)
				}
			})
			name, isRenamed := renamed[kind.Name]
			if !isRenamed {
				name = kind.Name
			}
			if shape.CompareSeries(series, carried[name]) > 0 {
				carried[name] = series
			}
		}
		changedAt = carried
	}
	for _, kind := range current.Kinds {
		if series := changedAt[kind.Name]; series != "" {
			all = append(all, shape.Outdated{Type: kind.Type.Resolve().GoName, Before: series})
		}
	}
	return all
}

func renames(era *shape.Era) map[string]string {
	names := map[string]string{}
	for _, step := range era.Steps {
		if step.Op == shape.Rename {
			names[step.Kind] = step.Text
		}
	}
	return names
}

// changedTypes returns the Go names of the era's types that have a step, or a default that the next
// era has changed. Migrating writes such a default out, so that a document keeps its meaning. A field
// that is gone counts too, since a version that is not released yet may still lack the step for it.
func changedTypes(era *shape.Era, next *shape.Contract) map[string]bool {
	typeOfKind := map[string]string{}
	for _, kind := range era.Contract.Kinds {
		typeOfKind[kind.Name] = kind.Type.Resolve().GoName
	}
	changed := map[string]bool{}
	for _, step := range era.Steps {
		changed[step.Type], changed[typeOfKind[step.Kind]] = true, true
	}
	delete(changed, "")
	successors := map[string]*shape.Type{}
	for _, t := range next.Types {
		successors[t.GoName] = t
	}
	for _, t := range era.Contract.Types {
		successor := successors[t.GoName]
		if successor == nil {
			continue
		}
		for _, f := range t.Fields {
			if kept := successor.Field(f.Key); kept == nil || !sameDefault(f, kept) {
				changed[t.GoName] = true
			}
		}
	}
	return changed
}

func sameDefault(a, b *shape.Field) bool {
	return a.Default == nil && b.Default == nil || jsontree.Equal(a.Default, b.Default)
}
