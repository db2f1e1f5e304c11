package specfile

import (
	"cmp"

	"github.com/envgen/envgen/internal/gocode/goname"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

// goTypeOf returns the go_type of t, or of the items that are spelled out in it.
func (n *namer) goTypeOf(t *shape.Type) string {
	for t.GoType == "" && t.Elem != nil && n.hoisted[t.Elem] == nil {
		t = t.Elem
	}
	return t.GoType
}

// goOptionalOf returns the field's go_optional, or "" if it follows from targets.go.optional.
func (f *File) goOptionalOf(field *shape.Field) string {
	implied := f.optional
	if goname.LosesNull(field.Type) {
		implied = shape.GoWrapped
	}
	if !field.Optional || field.GoOptional == implied {
		return ""
	}
	return cmp.Or(string(field.GoOptional), "wrapped")
}

func (f *File) hasGoKeys(field *shape.Field) bool {
	return f.goTypeOf(field.Type) != "" || f.goOptionalOf(field) != "" || field.GoTags != nil
}

func (f *File) goKeys(field *shape.Field) {
	f.entry("go_type", f.goTypeOf(field.Type))
	f.entry("go_optional", f.goOptionalOf(field))
	if field.GoTags == nil {
		return
	}
	f.block("go_tags", func() {
		for _, tag := range field.GoTags {
			f.line(scalar(tag.Key) + ": " + cmp.Or(scalar(tag.Value), `""`))
		}
	})
}
