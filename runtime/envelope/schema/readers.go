package schema

import (
	"slices"
	"strings"

	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

// A provider may take a keyword and still refuse some of the text in it.

var (
	// complexPattern finds a word boundary or a count of a hundred or more. A false find only moves a
	// pattern into the description.
	complexPattern = &shape.Pattern{Go: `\\[bB]|\{(\d+,)?\d{3}`}
	// unicodeProperty finds \p{ or \P{ whose backslash is not itself escaped.
	unicodeProperty = &shape.Pattern{Go: `(^|[^\\])(\\\\)*\\[pP]\{`}
	plainKey        = &shape.Pattern{Go: `^[a-zA-Z0-9_.-]{1,64}$`}
)

func (d *dialect) takesPattern(source string) bool {
	return d.has(simplePatterns) &&
		(d.has(complexPatterns) || !complexPattern.Matches(source)) &&
		(d.has(unicodeProperties) || !unicodeProperty.Matches(source))
}

// takesValues reports whether the values may stand in an enum or a const.
func (d *dialect) takesValues(values shape.Values) bool {
	return d.has(anyTextInValues) || !slices.ContainsFunc(values, func(v *jsontree.Value) bool { return strings.ContainsAny(v.Text, "\"\n\r") })
}

// describeRefusedMembers moves the members of an enum into the description, if the dialect refuses one of them.
func (d *dialect) describeRefusedMembers(s *node, enum *shape.Type) *node {
	members := make(shape.Values, len(enum.Members))
	for i, m := range enum.Members {
		members[i] = jsontree.NewString(m.Value)
	}
	if !d.takesValues(members) {
		s.Enum = nil
		note(s, "Write one of: "+members.String()+".")
	}
	return s
}

// checkTopKeys refuses the keys of a kind that the dialect does not take at the top of a schema.
func (c *checker) checkTopKeys(root *shape.Type) {
	for _, f := range root.Fields {
		if !c.has(anyTopKeys) && !plainKey.Matches(f.Key) {
			c.refuse(fieldPath("", f), "takes only 1 to 64 ASCII letters, digits, _, . and - as a key at the top; rename the key, or move it into an object")
		}
	}
}
