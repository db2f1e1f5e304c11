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
					dropped := m.droppedValue(f)
					rest := leaf.Path[step+1:]
					if dropped == nil || reported[f] || leaf.HoldsAt(rest, f.Type, dropped) == leaf.HoldsAt(rest, nil, nil) {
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

// droppedValue returns the valid value that the field's Go type takes for an absent one, or nil.
func (m *goMapper) droppedValue(f *shape.Field) *jsontree.Value {
	switch {
	case f.GoOptional == shape.GoWrapped:
		return nil
	case goname.LosesNull(f.Type):
		return jsontree.NewNull()
	case f.GoOptional == shape.GoPointer || goname.HeldAs(f.Type) == shape.Any:
		return nil
	}
	zero, _ := envelope.CheckValue(f.Type, zeroOf(f.Type, 0), m.spec.Contract)
	return zero
}

// zeroOf returns the JSON of the zero value of t's Go type, which need not be valid.
func zeroOf(t *shape.Type, depth int) *jsontree.Value {
	const deepEnough = 4
	if t.AdmitsNull() || depth > deepEnough {
		return jsontree.NewNull()
	}
	switch form := goname.HeldAs(t); {
	case form == shape.Int || form == shape.Number:
		return jsontree.NewInt(0)
	case form == shape.Bool:
		return jsontree.NewBool(false)
	case form == shape.List || form == shape.Tuple:
		list := jsontree.NewArray()
		for _, item := range t.Resolve().Items {
			list.Items = append(list.Items, zeroOf(item, depth+1))
		}
		return list
	case form == shape.Map || form == shape.Object:
		object := jsontree.NewObject()
		for _, f := range t.Resolve().Fields {
			if !f.Optional {
				object.Set(f.Key, zeroOf(f.Type, depth+1))
			}
		}
		return object
	case t.ChosenGoType() == "time.Time":
		return jsontree.NewString("0001-01-01T00:00:00Z")
	case t.ChosenGoType() == "time.Duration":
		return jsontree.NewString("PT0S")
	}
	return jsontree.NewString("")
}
