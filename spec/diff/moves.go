package diff

import (
	"fmt"
	"slices"

	"github.com/envgen/envgen/internal/contract/sample"
	"github.com/envgen/envgen/internal/release/migration"
	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/envelope/shape"
	"github.com/envgen/envgen/spec"
)

// A plain comparison sees only that one field went and another came. A migration says that they are
// the same, and this file finds what has changed inside it.

// stepsBetween returns the migration that after has for the way from before, if it has one that fits.
func stepsBetween(before, after *spec.Spec) []*shape.Migration {
	// The migration is often written before the version is raised.
	next, contract := *after, *after.Contract
	next.Contract = &contract
	if !Covers(before.Version, after.Version, Major) {
		contract.Version = NextVersion(before.Version, Major)
	}
	era, err := after.Era(before, &next)
	if err != nil {
		return nil // Generating and releasing report its mistakes.
	}
	return era.Steps
}

// compareMoves compares the type that each moved field had with that of the place that it moves to.
func (c *comparison) compareMoves(share migration.Share, successor *shape.Kind) {
	kind := share.Kind
	for _, move := range share.Steps {
		start, found := share.Start(move)
		if move.Op != shape.Move || !found {
			continue
		}
		to := slices.Concat(migration.Moved(share.StepsAlong(nil, nil), migration.PathOf(start)), move.To)
		targets, _ := migration.TypesAt(successor.Type, to)
		// No path leads to all further keys, so the type is looked for at the place that it had.
		if slices.Contains(start, sample.Step{Into: sample.Extra}) {
			targets = nil
			if owner := migration.TypeAt(successor.Type, start); owner != nil {
				targets, _ = migration.TypesAt(owner, move.To)
			}
		}
		if len(targets) != 1 {
			continue
		}
		for _, source := range share.Sources(move) {
			for _, change := range c.changesOnTheWay(kind, source, targets[0]) {
				change.Kind = successor.Name
				change.Message = fmt.Sprintf("On its way to %s, %s", to, change.Message)
				change.sides[newer].Kind = successor
				change.sides[older].Move = move
				c.changes = append(c.changes, change)
			}
		}
	}
}

// changesOnTheWay returns the changes from the type at a place of an old kind to another type.
func (c *comparison) changesOnTheWay(kind *shape.Kind, source migration.TypedPlace, target *shape.Type) (changes []Change) {
	held := newComparison(holder(source.Type, c.contracts[older]), holder(target, c.contracts[newer]), Options{Schemas: true})
	held.compareContracts()
	for _, change := range held.changes {
		old := &change.sides[older]
		if len(old.Place) == 0 {
			continue
		}
		old.Kind = kind
		old.Place = slices.Concat(source.Place, old.Place[1:])
		change.Path = old.Place.String()
		change.Message = source.Place.String() + change.Message[len(heldKey):]
		// Only an old document can show the change, since the new one has the value elsewhere.
		value := change.Witness.Get(heldKey)
		change.Witness = nil
		if value != nil && change.Shows != OldRejects {
			isValue := func(v *jsontree.Value) bool { return jsontree.Equal(v, value) }
			change.Witness, _ = sample.Find(c.stamp, kind.Type, sample.Goal{At: source.Place, Try: []*jsontree.Value{value}, Accept: isValue})
		}
		if change.Witness == nil {
			change.Shows = ""
		}
		changes = append(changes, change)
	}
	return changes
}

const heldKey = "value"

// holder returns a contract whose one kind has one field, of type t.
func holder(t *shape.Type, of *shape.Contract) *shape.Contract {
	object := &shape.Type{GoName: "Holder", Form: shape.Object, Fields: []*shape.Field{{Key: heldKey, Type: t}}}
	contract := &shape.Contract{Name: of.Name, Version: of.Version}
	contract.Kinds = []*shape.Kind{{Name: "holder", Type: shape.RefTo(object), Contract: contract}}
	return contract
}
