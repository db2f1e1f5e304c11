package spectest

import (
	"math/rand/v2"

	"github.com/envgen/envgen/runtime/envelope/jsontree"
)

type dice struct{ *rand.Rand }

func newDice(seed, stream uint64) dice { return dice{rand.New(rand.NewPCG(seed, stream))} }

func (d dice) oneIn(n int) bool { return d.IntN(n) == 0 }

func (d dice) between(least, most int) int { return least + d.IntN(most-least+1) }

func pick[T any](d dice, items []T) T { return items[d.IntN(len(items))] }

// several picks from least to most of the items, each at most once.
func several[T any](d dice, items []T, least, most int) []T {
	picked := make([]T, min(d.between(least, most), len(items)))
	for i, at := range d.Perm(len(items))[:len(picked)] {
		picked[i] = items[at]
	}
	return picked
}

func literals(texts ...string) []*jsontree.Value {
	values := make([]*jsontree.Value, len(texts))
	for i, text := range texts {
		var err error
		if values[i], err = jsontree.Parse(text); err != nil {
			panic(err)
		}
	}
	return values
}

func number(text string) *jsontree.Value { return &jsontree.Value{Type: jsontree.Number, Text: text} }
