package sample

import (
	"slices"
	"strconv"
	"strings"

	"github.com/envgen/envgen/runtime/envelope/jsontree"
)

// Place leads from a type to one of the types inside it.
type Place []Step

// Step is one move of a Place.
type Step struct {
	Into Into
	// Name is a field's key, a union member's value, or the index of a tuple's item. For an entry or a
	// further key, it is the key, or empty if any will do.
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
	Slot               // the item of a tuple at one index
	Extra              // the value of an object's further key, which is the object's last
)

// index returns the index that a step into a Slot names.
func (s Step) index() int {
	index, _ := strconv.Atoi(s.Name)
	return index
}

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
		case step.Into == Slot && v != nil && step.index() < len(v.Items):
			v = v.Items[step.index()]
		case step.Into == Extra && v != nil && len(v.Members) > 0:
			v = v.Members[len(v.Members)-1].Value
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
		if b.Len() > 0 && (step.Into == Field || step.Into == Entry || step.Into == Extra) {
			b.WriteByte('.')
		}
		switch step.Into {
		case Field:
			b.WriteString(jsontree.PathKey(step.Name))
		case Item:
			b.WriteString("[]")
		case Slot:
			b.WriteString("[" + step.Name + "]")
		case Entry, Extra:
			b.WriteString("*")
		case Member:
			b.WriteString("(" + jsontree.PathKey(step.Name) + ")")
		}
	}
	return b.String()
}
