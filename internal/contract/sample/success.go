package sample

import (
	"strings"

	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

// Success returns a small document that an agent could have sent: it is valid, has the author's
// examples and no placeholders, and claims success if the search finds one that does. Lists are empty
// where they may be, so it claims no files for a gate to miss.
func Success(kind *shape.Kind) *jsontree.Value {
	attempts := []request{{minimal: true}}
	if kind.SelfReport != nil {
		claim := request{minimal: true, goal: &Goal{Tests: []*shape.Test{kind.SelfReport}}}
		attempts = append([]request{claim}, attempts...)
	}
	inGo := *kind.Contract
	inGo.HeldInGo = true
	for _, r := range attempts {
		b := newBuilder(&inGo)
		b.forAgent = true
		if v := first(b.values(kind.Type, r)); v != nil && b.valid(kind.Type, v) {
			return v.Clone()
		}
	}
	return kind.Example
}

// usesExample reports whether the search may take a value that the spec's author wrote.
func (b *builder) usesExample(example *jsontree.Value) bool {
	return example != nil && (b.forPrompt || b.forAgent && !hasPlaceholder(example))
}

func hasPlaceholder(v *jsontree.Value) bool {
	for _, item := range v.Items {
		if hasPlaceholder(item) {
			return true
		}
	}
	for _, m := range v.Members {
		if hasPlaceholder(m.Value) {
			return true
		}
	}
	return strings.HasPrefix(v.Text, "<") && strings.HasSuffix(v.Text, ">")
}

// vanishesInGo reports a value that the field's Go type cannot tell from an absent one.
func vanishesInGo(f *shape.Field, v *jsontree.Value) bool {
	if !f.Optional || f.GoOptional == shape.GoWrapped {
		return false
	}
	return v.Type == jsontree.Null || f.GoOptional == shape.GoZero && isZero(v)
}

func isZero(v *jsontree.Value) bool {
	for _, m := range v.Members {
		if !isZero(m.Value) {
			return false
		}
	}
	number, isNumber := v.Float()
	isFalse := v.Type == jsontree.Bool && v.Text == "false"
	return len(v.Items) == 0 && (v.Text == "" || isFalse || isNumber && number == 0)
}
