package goname

import (
	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

// DroppedValue returns the value that Go takes for an absent field and a test does not, or nil if there
// is none. The field is at the given step of the test's path. The value need not be valid.
func DroppedValue(f *shape.Field, leaf *shape.Test, step int) *jsontree.Value {
	var dropped *jsontree.Value
	switch {
	case f.GoOptional == shape.GoWrapped:
		return nil
	case LosesNull(f.Type):
		dropped = jsontree.NewNull()
	case f.GoOptional == shape.GoPointer || HeldAs(f.Type) == shape.Any:
		return nil
	default:
		dropped = zeroOf(f.Type, 0)
	}
	candidates := []*jsontree.Value{dropped}
	if form := HeldAs(f.Type); f.GoOptional == shape.GoZero && LosesNull(f.Type) && (form == shape.List || form == shape.Map) {
		candidates = append(candidates, zeroOf(&shape.Type{Form: form}, 0)) // An empty one is absent too.
	}
	rest := leaf.Path[step+1:]
	for _, v := range candidates {
		if leaf.HoldsAt(rest, f.Type, v) != leaf.HoldsAt(rest, nil, nil) {
			return v
		}
	}
	return nil
}

// zeroOf returns the JSON of the zero value of t's Go type, which need not be valid.
func zeroOf(t *shape.Type, depth int) *jsontree.Value {
	const deepEnough = 4
	if t.AdmitsNull() || depth > deepEnough {
		return jsontree.NewNull()
	}
	switch form := HeldAs(t); {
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
