package spec

import (
	"strings"

	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/envelope/shape"
	"github.com/envgen/envgen/spec/internal/yamltree"
)

// nodeValue reads YAML as a value of type t, so that 1.10 is text where a string is expected. It
// returns nil if a part of it is broken.
func nodeValue(n *node, t *shape.Type) *jsontree.Value {
	switch {
	case n.Kind == yamltree.Broken:
		return nil
	case n.Kind == yamltree.List:
		list := jsontree.NewArray()
		listType := typeFor(t, jsontree.Array)
		for i, item := range n.Items {
			v := nodeValue(item, itemOf(listType, i))
			if v == nil {
				return nil
			}
			list.Items = append(list.Items, v)
		}
		return list
	case n.Kind == yamltree.Map:
		return mappingValue(n, typeFor(t, jsontree.Object))
	case n.Style == yamltree.Literal:
		v, _ := jsontree.Parse(n.Text)
		return v
	case n.IsNull() && (t.AdmitsNull() || t.Resolve().Member(n.Text) == nil):
		return jsontree.NewNull()
	case n.Style == yamltree.Plain && !n.IsNull():
		if lower := strings.ToLower(n.Text); (lower == "true" || lower == "false") && t.Admits(jsontree.Bool) {
			return jsontree.NewBool(lower == "true")
		}
		return bareValue(n.Text, t.Admits)
	}
	return jsontree.NewString(n.Text)
}

func mappingValue(n *node, t *shape.Type) *jsontree.Value {
	if t.Form == shape.Union {
		t = objectOf(t, outline(n, t))
	}
	object := jsontree.NewObject()
	fields := fieldsByKey(t)
	for _, e := range n.Entries {
		var valueType *shape.Type
		if f := fields[e.Key.Text]; f != nil {
			valueType = f.Type
		} else {
			valueType = valueOf(t, e.Key.Text)
		}
		v := nodeValue(e.Value, valueType)
		if v == nil {
			return nil
		}
		object.Members = append(object.Members, jsontree.Member{Key: e.Key.Text, Value: v})
	}
	return object
}

// outline reads as much of a mapping as is needed to tell which member of a union it is: its keys,
// its scalars, and the sorts of its other values.
func outline(n *node, union *shape.Type) *jsontree.Value {
	object := jsontree.NewObject()
	for _, e := range n.Entries {
		value := jsontree.NewObject()
		switch {
		case e.Value.Kind == yamltree.List:
			value = jsontree.NewArray()
		case e.Value.Kind != yamltree.Scalar:
		case e.Key.Text == union.Tag && union.TagType == "":
			value = jsontree.NewString(e.Value.Text)
		default:
			value = nodeValue(e.Value, anyType)
		}
		object.Members = append(object.Members, jsontree.Member{Key: e.Key.Text, Value: value})
	}
	return object
}

// bareValue reads a word without quotes: as null, or as the boolean or number that it spells unless
// only a string will do.
func bareValue(word string, admits func(jsontree.Type) bool) *jsontree.Value {
	if v, err := jsontree.Parse(word); err == nil &&
		(v.Type == jsontree.Null || admits(v.Type) || !admits(jsontree.String)) {
		return v
	}
	return jsontree.NewString(word)
}

func isJSON(word string) bool {
	_, err := jsontree.Parse(word)
	return err == nil
}
