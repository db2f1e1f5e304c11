// Package diffnode ties a diff.Change to the parts of the two models that it is about. Annotations
// and migrations need them, and they are no part of package diff's API.
package diffnode

import (
	"github.com/envgen/envgen/internal/contract/sample"
	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

// Node holds the parts of one version's model. What does not apply, or does not exist in that
// version, is nil.
type Node struct {
	Kind *shape.Kind
	// Place is the change's path step by step, in this version.
	Place sample.Place
	// Field is the last field on the path, and Owner the object that has it or lacks it.
	Owner *shape.Type
	Field *shape.Field
	// Type is the type at the path, resolved.
	Type *shape.Type
	// Member is one of an enum or a union, and Value one of an enum or a const.
	Member *shape.Member
	Value  *jsontree.Value
	Rule   *shape.Rule
	// Move is the step of a migration that takes the old value to where the change applies.
	Move *shape.Migration
}

// Pair is embedded in a change, under a name that is not exported. It has the old node, then the new.
type Pair [2]Node

func (p Pair) nodes() Pair { return p }

type change interface{ nodes() Pair }

// Old returns a change's node in the old version.
func Old(c change) Node { return c.nodes()[0] }

// New returns a change's node in the new version.
func New(c change) Node { return c.nodes()[1] }
