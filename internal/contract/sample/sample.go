// Package sample builds valid documents from a contract's types: the full example that a prompt
// shows, and the small document with a chosen value at a chosen place that witnesses a change.
//
// Every type has a lazy sequence of values, best first. Where an object breaks a rule, the part of
// the rule that fails becomes a demand on one field, and only that field is built again. The search
// is deterministic and its work is bounded.
package sample

import (
	"fmt"

	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

// Error says that no valid example was found.
type Error struct {
	Kind *shape.Kind
	// Field is the one that needs an example. It is nil if no one field is at fault.
	Field *shape.Field
	// Rule is set if the fields had values, but none that were found kept this rule.
	Rule *shape.Rule
}

func (e *Error) Error() string {
	text := "found no valid example of kind " + e.Kind.Name
	if e.Rule != nil {
		text += " that keeps the rule " + e.Rule.Name
	}
	if e.Field != nil {
		text += fmt.Sprintf(": give the field %s an example, or check that any value can fit it", jsontree.PathKey(e.Field.Key))
	}
	return text
}

// Example returns the document that the kind's prompt shows. As far as it stays valid, it has every
// field, one item in each list and map, the author's examples, and placeholders for free text. The
// kind must be linked to its contract. The error is an *Error.
func Example(kind *shape.Kind) (*jsontree.Value, error) {
	var blame Error
	for _, minimal := range []bool{false, true} {
		b := newBuilder(kind.Contract)
		b.forPrompt = true
		if v := first(b.values(kind.Type, request{minimal: minimal})); v != nil && b.valid(kind.Type, v) {
			return v.Clone(), nil
		}
		blame = b.blame
	}
	blame.Kind = kind
	return nil, &blame
}

// Goal says what a value must hold at one place.
type Goal struct {
	At Place
	// Absent asks that the key at the end of At be left out. The other fields then have no effect.
	Absent bool
	// Tests must all hold for the value at the place, where their paths start.
	Tests []*shape.Test
	// Accept, if set, must return true for the value at the place.
	Accept func(*jsontree.Value) bool
	// Try lists values to consider before any others.
	Try []*jsontree.Value
}

// Find returns a small valid value of type t that meets the goal. If it returns nil, impossible says
// whether there is none, as opposed to none within the search's bounds.
func Find(contract *shape.Contract, t *shape.Type, goal Goal) (v *jsontree.Value, impossible bool) {
	b := newBuilder(contract)
	b.unlisted = true
	if v = first(b.values(t, request{minimal: true, goal: &goal, way: goal.At})); v == nil {
		return nil, !b.unsure
	}
	if !b.valid(t, v) {
		return nil, false
	}
	return v.Clone(), false
}
