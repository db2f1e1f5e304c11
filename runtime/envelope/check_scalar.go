package envelope

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

// scalar checks a value whose JSON type suits its declared type.
func (c *checker) scalar(declared *shape.Type, v *Document, field *shape.Field) *Document {
	t := declared.Resolve()
	code := ""
	switch t.Form {
	case shape.Enum:
		if t.Member(v.Text) == nil {
			v, code = c.recase(memberValues(t), v, "enum")
		}
		if t.Open && !c.holdsToMembers() {
			code = ""
		}
	case shape.Const:
		if i := slices.IndexFunc(t.Values, func(value *Document) bool { return jsontree.Equal(value, v) }); i >= 0 {
			return t.Values[i].Clone()
		}
		v, code = c.recase(t.Values, v, "const")
	case shape.Int:
		v, code = checkInt(t, v)
	case shape.Number:
		code = checkNumber(t, v)
	case shape.Version:
		if !c.noteStamp(v.Text) {
			code = "version"
		}
	case shape.Timestamp:
		if _, ok := shape.ParseTimestamp(v.Text); !ok {
			code = "timestamp"
		}
	case shape.String:
		c.text(declared, v, field)
	}
	if code != "" {
		c.mismatch(code, declared, v)
	} else if t.Pattern != nil && !t.Pattern.Matches(v.Text) {
		c.mismatch("pattern", declared, v)
	} else {
		c.fitsGo(declared, v)
	}
	return v
}

// fitsGo refuses a valid value that t's go_type cannot hold, if it is to be read into Go.
func (c *checker) fitsGo(t *shape.Type, v *Document) {
	if c.contract == nil || !c.contract.HeldInGo || c.trying { // Every reader picks the same member of a union.
		return
	}
	if need := t.GoMisfit(v); need != "" {
		c.problem("overflow", func() string { return "got " + quote(v) + ", which the reader cannot hold; expected " + need })
	}
}

// keyFitsGo is fitsGo for a key of a Map.
func (c *checker) keyFitsGo(t *shape.Type, key string) {
	if n, whole := shape.IntKey(key); whole && t.Key != nil && t.Key.Resolve().Form == shape.Int {
		c.fitsGo(t.Key, jsontree.NewInt(n))
	}
}

func (c *checker) text(declared *shape.Type, v *Document, field *shape.Field) {
	if c.reply && field != nil && strings.HasPrefix(v.Text, "<") && v.Text == field.Placeholder(declared) {
		c.problem("placeholder", func() string {
			return "got " + quote(v) + ", which is the example's placeholder; expected the real value"
		})
	}
	lo, hi := declared.Resolve().IntRange()
	if length := int64(utf8.RuneCountInString(v.Text)); length < lo || length > hi {
		c.problem("length", func() string {
			return fmt.Sprintf("got %s, %s; expected %s", counted(length, "character"), quote(v), phrase(declared, c.contract, true))
		})
	}
}

func checkInt(t *shape.Type, v *Document) (normalized *Document, code string) {
	n, fits := v.Int()
	step, _ := t.MultipleOf.Int64()
	switch lo, hi := t.IntRange(); {
	case !v.IsWhole():
		return v, "type"
	case !fits:
		return v, "overflow"
	case n < lo || n > hi:
		return v, "range"
	case step > 0 && n%step != 0:
		return v, "multiple"
	}
	return jsontree.NewInt(n), ""
}

func checkNumber(t *shape.Type, v *Document) (code string) {
	f, fits := v.Float()
	switch lo, hi := t.FloatRange(); {
	case !fits:
		return "overflow"
	case f < lo || f > hi:
		return "range"
	case t.MultipleOf != "" && !shape.IsMultiple(f, string(t.MultipleOf)):
		return "multiple"
	}
	return ""
}

// noteStamp remembers a stamp of another major, and reports whether it is a version that no
// migration has put out of date.
func (c *checker) noteStamp(version string) bool {
	major, ok := shape.StampMajor(version)
	outdated := c.oldestRead != "" && shape.CompareSeries(shape.Series(version), c.oldestRead) < 0
	switch {
	case !ok || c.contract == nil:
	case major > c.contract.Major() && c.newer == stamp{}:
		c.newer = stamp{c.trail.String(), version}
	case (major < c.contract.Major() || outdated) && c.older == stamp{}:
		c.older = stamp{c.trail.String(), version}
	}
	return ok && !outdated
}

func memberValues(t *shape.Type) shape.Values {
	values := make(shape.Values, len(t.Members))
	for i, m := range t.Members {
		values[i] = jsontree.NewString(m.Value)
	}
	return values
}
