package sample

import (
	"slices"
	"strings"

	"github.com/envgen/envgen/runtime/envelope/jsontree"
)

// Place leads from a type to one of the types inside it.
type Place []Step

// Step is one move of a Place.
type Step struct {
	Into Into
	// Name is a field's key or a union member's tag.
	Name string
}

// Into says what a Step enters.
type Into int

// What a step can enter.
const (
	Field  Into = iota // of an object
	Item               // of a list
	Entry              // the value of a map
	Member             // of a union; the value stays the same
)

// Then returns a copy of the place that goes one step further.
func (p Place) Then(into Into, name string) Place { return append(slices.Clip(p), Step{into, name}) }

// In returns the value that Find put at the place, or nil.
func (p Place) In(v *jsontree.Value) *jsontree.Value {
	for _, step := range p {
		switch {
		case step.Into == Member:
		case step.Into == Field:
			v = v.Get(step.Name)
		case step.Into == Item && v != nil && len(v.Items) > 0:
			v = v.Items[0]
		case step.Into == Entry && v != nil && len(v.Members) > 0:
			v = v.Members[0].Value
		default:
			return nil
		}
	}
	return v
}

// String writes the place as in steps[](run).env.*, with a union's member in parentheses.
func (p Place) String() string {
	var b strings.Builder
	for _, step := range p {
		if b.Len() > 0 && (step.Into == Field || step.Into == Entry) {
			b.WriteByte('.')
		}
		switch step.Into {
		case Field:
			b.WriteString(jsontree.PathKey(step.Name))
		case Item:
			b.WriteString("[]")
		case Entry:
			b.WriteString("*")
		case Member:
			b.WriteString("(" + jsontree.PathKey(step.Name) + ")")
		}
	}
	return b.String()
}
