package envelope

import (
	"strings"
	"unicode"

	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

// The repairs that need the type are here. Those of the syntax are in package jsontree.

// repaired records a repair and reports whether it may be made.
func (c *checker) repaired(code, message string) bool {
	if !c.reply || c.noRepair {
		return false
	}
	if len(c.repairs) < jsontree.MaxRepairs {
		c.repairs = append(c.repairs, Repair{Path: c.trail.String(), Code: code, Message: message})
	}
	return true
}

// unquote reads a string that is exactly the JSON of the boolean, number or list that t wants.
func (c *checker) unquote(t *shape.Type, v *Document) *Document {
	room := c.maxDepth - c.trail.Depth()
	if !c.reply || v.Type != jsontree.String {
		return v
	}
	inner, err := (&jsontree.Reader{MaxDepth: max(room, 1)}).ReadAll(v.Text)
	if err != nil || !t.Admits(inner.Type) {
		return v
	}
	exact := (inner.Type == jsontree.Bool || inner.Type == jsontree.Number) && inner.Text == v.Text
	if !exact && (inner.Type != jsontree.Array || room < 1) || !c.repaired("quoted_value", "read a string as the "+inner.Type.String()+" that it spells") {
		return v
	}
	c.duplicates(inner)
	return inner
}

// recase returns the one allowed string that v is but for case, or else v and the problem's code.
func (c *checker) recase(allowed shape.Values, v *Document, code string) (*Document, string) {
	if meant := onlyMatch(allowed, v); meant != nil && c.repaired("letter_case", "read "+quote(v)+" as "+quote(meant)) {
		return jsontree.NewString(meant.Text), ""
	}
	return v, code
}

func onlyMatch(allowed shape.Values, v *Document) (match *Document) {
	for _, value := range allowed {
		if v.Type == jsontree.String && value.Type == jsontree.String && strings.EqualFold(value.Text, v.Text) {
			if match != nil {
				return nil
			}
			match = value
		}
	}
	return match
}

// respell reports whether an unknown key is a field spelled another way. Such a key is never
// ignored, since that would drop a claim: it is repaired or it is a problem.
func (c *checker) respell(t *shape.Type, m jsontree.Member, given []*Document) bool {
	matches := c.indexOf(t).folded[foldKey(m.Key)]
	if len(matches) == 0 {
		return false
	}
	field := matches[0]
	c.trail.Key(t.Fields[field].Key)
	defer c.trail.Back()
	written := quote(jsontree.NewString(m.Key))
	switch {
	case len(matches) > 1 || !c.repaired("key_spelling", "read the key "+written+" as this one"):
		c.problem("key_spelling", func() string {
			meant := make([]*shape.Field, len(matches))
			for i, match := range matches {
				meant[i] = t.Fields[match]
			}
			return "got the key " + written + "; expected it spelled exactly as one of " + keyList(meant)
		})
	case given[field] != nil:
		c.repeatedKey(given[field], m.Value)
	}
	if given[field] == nil {
		given[field] = m.Value
	}
	return true
}

// keyIndex finds an object's fields by their keys, and by their keys without case, _ and -.
type keyIndex struct {
	exact  map[string]int
	folded map[string][]int
}

func (c *checker) indexOf(t *shape.Type) *keyIndex {
	if index := c.indexes[t]; index != nil {
		return index
	}
	index := &keyIndex{make(map[string]int, len(t.Fields)), map[string][]int{}}
	for i, f := range t.Fields {
		index.exact[f.Key] = i
		if folded := foldKey(f.Key); c.reply && folded != "" {
			index.folded[folded] = append(index.folded[folded], i)
		}
	}
	if c.indexes == nil {
		c.indexes = map[*shape.Type]*keyIndex{}
	}
	c.indexes[t] = index
	return index
}

func foldKey(key string) string {
	return strings.Map(func(r rune) rune {
		if r == '_' || r == '-' {
			return -1
		}
		return unicode.ToLower(r)
	}, key)
}
