package shape

import "slices"

// ExpectedValue is the name of a rule that demands one value, which a program has set at run time.
// A spec cannot spell it.
const ExpectedValue = "\x00expected"

// Replace returns a copy of root in which each type at the end of the path is what replace makes of
// it. The types on the way are copied too and lose their names, so that other uses of them stay as
// they were. adjust may change the copy of each field on the way, innermost first.
func (p Path) Replace(root *Type, replace func(*Type) *Type, adjust func(*Field)) *Type {
	if len(p) == 0 {
		return replace(root)
	}
	t := *root.Resolve()
	t.Name = ""
	t.Example = nil
	t.Nullable = false
	switch step := p[0]; {
	case step.Each && t.Form == List:
		t.Elem = p[1:].Replace(t.Elem, replace, adjust)
		t.Nullable = root.AdmitsNull()
		return &t
	case !step.Each && t.Form == Union:
		t.Members = slices.Clone(t.Members)
		for i, m := range t.Members {
			member := *m
			member.Type = p.Replace(m.Type, replace, adjust)
			t.Members[i] = &member
		}
	case !step.Each && t.Field(step.Key) != nil:
		t.Fields = slices.Clone(t.Fields)
		i := slices.Index(t.Fields, t.Field(step.Key))
		field := *t.Fields[i]
		field.Type = p[1:].Replace(field.Type, replace, adjust)
		field.Example = nil
		adjust(&field)
		t.Fields[i] = &field
	default:
		return root
	}
	copied := RefTo(&t)
	copied.Nullable = root.AdmitsNull()
	return copied
}
