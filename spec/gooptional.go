package spec

import (
	"slices"

	"github.com/envgen/envgen/internal/gocode/goname"
	"github.com/envgen/envgen/runtime/envelope"
	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

func (m *goMapper) setOptional(f *shape.Field, n *node) {
	switch {
	case n != nil:
		f.GoOptional = m.goOptional(n, "go_optional")
	case !goname.LosesNull(f.Type):
		// A field that may be absent or null gives up that difference only if it says so itself.
		f.GoOptional = m.optional
	}
	if f.GoOptional == shape.GoZero && holdsByValue(f.Type, f, map[*shape.Type]bool{}) {
		f.GoOptional = shape.GoPointer // A struct cannot contain itself, and nil is a zero value too.
	}
}

// holdsByValue reports whether t's struct could have the field inside it, with no pointer on the way.
// It takes every optional field for one by value, so that the order of fields does not matter.
func holdsByValue(t *shape.Type, field *shape.Field, seen map[*shape.Type]bool) bool {
	if t.AdmitsNull() || seen[t.Resolve()] {
		return false
	}
	t = t.Resolve()
	seen[t] = true
	inField := func(f *shape.Field) bool { return f == field || holdsByValue(f.Type, field, seen) }
	inItem := func(item *shape.Type) bool { return holdsByValue(item, field, seen) }
	return slices.ContainsFunc(t.Fields, inField) || slices.ContainsFunc(t.Items, inItem)
}

// checkClaims refuses a mapping that drops a value which self_report tells from an absent one. A Go
// value could then claim a success that the agent did not.
func (m *goMapper) checkClaims() {
	reported := map[*shape.Field]bool{}
	for _, kind := range m.spec.Kinds {
		for _, leaf := range kind.SelfReport.Leaves() {
			for step, fields := range goname.FieldsOn(leaf.Path, kind.Type) {
				for _, f := range fields {
					dropped := goname.DroppedValue(f, leaf, step)
					if dropped == nil || reported[f] {
						continue
					}
					if _, problems := envelope.CheckValue(f.Type, dropped, m.spec.Contract); problems != nil {
						continue
					}
					reported[f] = true
					m.report(m.spec.places[f], "bad_go_type", "self_report tells %s from an absent %s, and go_optional: %s does not",
						jsontree.Clip(dropped.String(), 40), jsontree.PathKey(f.Key), f.GoOptional).
						hint("give this field go_optional: %s", keeping(f))
				}
			}
		}
	}
}

func keeping(f *shape.Field) string {
	if goname.LosesNull(f.Type) {
		return "wrapped"
	}
	return string(shape.GoPointer)
}
