package generator_test

import (
	"slices"
	"strconv"
	"time"

	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

// essence returns what must survive of a valid value under the spec's Go mapping. It has one spelling
// for each time, duration and float32, and lacks the values that go_optional may take for absent.
func essence(t *shape.Type, v *jsontree.Value) *jsontree.Value {
	if t == nil || v.Type == jsontree.Null {
		return v
	}
	resolved := t.Resolve()
	switch goType := t.ChosenGoType(); {
	case goType == "float32":
		f, _ := strconv.ParseFloat(v.Text, 32)
		return &jsontree.Value{Type: jsontree.Number, Text: strconv.FormatFloat(f, 'g', -1, 32)}
	case goType == "time.Time":
		moment, _ := shape.ParseTimestamp(v.Text)
		return jsontree.NewString(moment.Format(time.RFC3339Nano))
	case goType == "time.Duration" && v.Type == jsontree.String:
		length, _ := shape.ParseDuration(v.Text)
		return jsontree.NewString(length.String())
	case resolved.Form == shape.Union:
		return essence(resolved.MemberOf(v).Type, v)
	case resolved.Form == shape.List || resolved.Form == shape.Tuple:
		list := jsontree.NewArray()
		for i, item := range v.Items {
			list.Items = append(list.Items, essence(resolved.ItemType(i), item))
		}
		return list
	case resolved.Form == shape.Object || resolved.Form == shape.Map:
		object := jsontree.NewObject()
		for _, m := range v.Members {
			field := resolved.Field(m.Key)
			value := essence(resolved.ValueType(m.Key), m.Value)
			if isEmptyOpenEnum(field, value) {
				value = field.Default
			}
			if !mayVanish(field, value) {
				object.Set(m.Key, value)
			}
		}
		return object
	}
	return v
}

// isEmptyOpenEnum reports a value that Go may write as its field's default.
func isEmptyOpenEnum(f *shape.Field, v *jsontree.Value) bool {
	return f != nil && f.Default != nil && f.Type.Resolve().Open && v.Is(jsontree.String) && v.Text == ""
}

func mayVanish(f *shape.Field, v *jsontree.Value) bool {
	switch {
	case f == nil || f.GoOptional == shape.GoWrapped:
		return false
	case f.GoOptional == shape.GoPointer:
		return v.Type == jsontree.Null
	}
	return looksZero(v)
}

func looksZero(v *jsontree.Value) bool {
	isSet := func(v *jsontree.Value) bool { return !looksZero(v) }
	if number, ok := v.Float(); ok {
		return number == 0
	}
	return slices.Contains([]string{"", "false", "0s"}, v.Text) && !slices.ContainsFunc(v.Items, isSet) &&
		!slices.ContainsFunc(v.Members, func(m jsontree.Member) bool { return isSet(m.Value) })
}
