package spectest

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

// Documents returns n JSON texts for the kind, the same ones for the same seed. Some are valid, and
// most of the others miss by one bound, key, type or rule. All are well-formed, in many spellings.
func Documents(kind *shape.Kind, seed uint64, n int) []string {
	m := &maker{dice: newDice(seed, 0), major: kind.Contract.Major(), tested: testedValues(kind)}
	documents := make([]string, n)
	for i := range documents {
		document := m.value(kind.Type, 4)
		// However hard the rules are to keep, the example keeps them.
		if kind.Example != nil && m.oneIn(3) {
			document = kind.Example.Clone()
		}
		for range pick(m.dice, []int{0, 1, 1, 1, 2}) {
			m.mutate(kind.Type, document)
		}
		documents[i] = m.spell(document)
	}
	return documents
}

func testedValues(kind *shape.Kind) map[*shape.Type]shape.Values {
	tested := map[*shape.Type]shape.Values{}
	kind.Type.Walk(func(t *shape.Type) {
		var leaves []*shape.Test
		for _, rule := range t.Rules {
			leaves = slices.Concat(leaves, rule.When.Leaves(), rule.Require.Leaves(), rule.Otherwise.Leaves())
		}
		for _, predicate := range t.Predicates {
			leaves = append(leaves, predicate.Test.Leaves()...)
		}
		for _, leaf := range leaves {
			ends, _ := leaf.Path.Types(t)
			for _, end := range ends {
				end = end.Resolve()
				if !leaf.Length && end.Form != shape.Const {
					tested[end] = append(tested[end], leaf.Values...)
				}
			}
		}
	})
	return tested
}

func (m *maker) spell(document *jsontree.Value) string {
	switch m.IntN(6) {
	case 0:
		return document.Indent() + "\n"
	case 1:
		return "\r\n\t " + strings.ReplaceAll(document.Indent(), "\n", " \r\n\t")
	case 2:
		// These characters occur only in strings, and never in an escape.
		var b strings.Builder
		for _, c := range document.String() {
			if c < 0x7f && !strings.ContainsRune("io_x", c) {
				b.WriteRune(c)
				continue
			}
			for _, unit := range utf16.Encode([]rune{c}) {
				fmt.Fprintf(&b, `\u%04X`, unit)
			}
		}
		return b.String()
	}
	return document.String()
}
