package cut

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/envgen/envgen/internal/contract/diffnode"
	"github.com/envgen/envgen/internal/contract/sample"
	"github.com/envgen/envgen/internal/release/migration"
	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/envelope/shape"
	"github.com/envgen/envgen/spec"
	"github.com/envgen/envgen/spec/diff"
)

// Break is a major change, with what becomes of stored documents.
type Break struct {
	// Kind is the kind's old name, and is empty for a change to the contract as a whole.
	Kind    string `json:"kind"`
	Message string `json:"message"`
	// Answer is empty while the spec's migrations say nothing of it.
	Answer string `json:"answer,omitempty"`
	// Document is a valid old one that the migrations fail on.
	Document *jsontree.Value `json:"document,omitempty"`

	change diff.Change
	// place is in the old kind, and path is the same as a migration writes it.
	place sample.Place
	path  shape.Path
}

func (b Break) String() string {
	if b.Document == nil && b.change.Path == "" {
		return b.Message
	}
	return b.Kind + ": " + b.Message
}

// breaks lists the major changes. Those inside a renamed kind or a moved field are among them,
// though a plain comparison sees only that the one went and another came.
func (a audit) breaks() []Break {
	old := a.era.Contract
	renamed := *old
	renamed.Kinds = nil
	originals := map[*shape.Kind]*shape.Kind{}
	var breaks []Break
	for _, kind := range old.Kinds {
		alias := *kind
		if alias.Name = a.kinds[kind.Name].successorName; alias.Name != kind.Name {
			breaks = append(breaks, Break{Kind: kind.Name, Message: "The kind " + kind.Name + " is renamed.", Answer: "renamed to " + alias.Name})
		}
		renamed.Kinds, originals[&alias] = append(renamed.Kinds, &alias), kind
	}
	for _, change := range diff.Compare(&spec.Spec{Contract: &renamed}, a.next, diff.Options{}).Changes {
		if change.Bump == diff.Major {
			breaks = append(breaks, a.judge(originals[diffnode.Old(change).Kind], change, diffnode.Old(change).Place))
		}
	}
	for _, kind := range old.Kinds {
		for _, step := range a.kinds[kind.Name].steps {
			if step.Op == shape.Move {
				breaks = append(breaks, a.breaksOnTheWay(kind, step)...)
			}
		}
	}
	return breaks
}

// breaksOnTheWay compares the type that a field had with that of the place it moves to.
func (a audit) breaksOnTheWay(kind *shape.Kind, move *shape.Migration) (breaks []Break) {
	successor := a.kinds[kind.Name].successor
	start, found := sample.Place(nil), move.Kind == kind.Name
	if move.Type != "" {
		start, found = placeOfType(kind.Type, move.Type, nil, map[*shape.Type]bool{})
	}
	if !found || successor == nil {
		return nil
	}
	to := slices.Concat(migration.Moved(a.stepsAlong(kind, nil), pathOf(start)), move.To)
	targets, _ := migration.TypesAt(successor.Type, to)
	if slices.Contains(start, sample.Step{Into: sample.Extra}) {
		// No path leads to all further keys, so the type is looked for at the place that it had.
		owner := typeAt(successor.Type, start)
		if owner == nil {
			return nil
		}
		targets, _ = migration.TypesAt(owner, move.To)
	}
	for _, source := range placesAt(typeAt(kind.Type, start), start, move.Path) {
		if len(targets) != 1 {
			continue
		}
		for _, change := range diff.Compare(holder(source.t, a.era.Contract), holder(targets[0], a.next.Contract), diff.Options{Schemas: true}).Changes {
			if change.Bump < diff.Major || len(diffnode.Old(change).Place) == 0 || harmless(change) != "" {
				continue
			}
			if value := change.Witness.Get(heldKey); value != nil {
				accept := func(v *jsontree.Value) bool { return jsontree.Equal(v, value) }
				change.Witness, _ = sample.Find(a.era.Contract, kind.Type, sample.Goal{At: source.place, Try: []*jsontree.Value{value}, Accept: accept})
			}
			change.Message = fmt.Sprintf("On its way to %s, %s%s", to, source.place, change.Message[len(heldKey):])
			breaks = append(breaks, a.judge(kind, change, slices.Concat(source.place, diffnode.Old(change).Place[1:]), move))
		}
	}
	return breaks
}

const heldKey = "value"

// holder returns a contract whose one kind has one field, of type t.
func holder(t *shape.Type, of *shape.Contract) *spec.Spec {
	object := &shape.Type{GoName: "Holder", Form: shape.Object, Fields: []*shape.Field{{Key: heldKey, Type: t}}}
	contract := &shape.Contract{Name: of.Name, Version: of.Version}
	contract.Kinds = []*shape.Kind{{Name: "holder", Type: shape.RefTo(object), Contract: contract}}
	return &spec.Spec{Contract: contract}
}

// judge finds the steps that answer a change. The move that led to the change is no answer to it.
func (a audit) judge(kind *shape.Kind, change diff.Change, place sample.Place, except ...*shape.Migration) Break {
	b := Break{Kind: change.Kind, Message: change.Message, change: change, place: place, path: pathOf(place), Answer: harmless(change)}
	if kind == nil {
		return b
	}
	if b.Kind = kind.Name; b.losesUntaggedMember() {
		place = place.Then(sample.Member, diffnode.Old(change).Member.Value) // The member's own steps count too.
	}
	steps := a.stepsAlong(kind, place, except...)
	newPath := migration.Moved(a.stepsAlong(kind, place), b.path)
	var answers []string
	for _, step := range steps {
		if change.Sort != diff.NameRemoved && change.Sort != diff.ReplyChanged && b.answeredBy(step, newPath) {
			answers = append(answers, describe(step))
		}
	}
	b.Answer = cmp.Or(joinAnswers(answers), b.Answer)
	return b
}

// losesUntaggedMember reports whether a member goes that has no tag to replace, so that steps must
// rearrange its fields.
func (b Break) losesUntaggedMember() bool {
	old := diffnode.Old(b.change)
	return b.change.Sort == diff.UnionMemberRemoved && old.Member != nil && old.Type.Tag == ""
}

// harmless says why a change needs no step, or returns "".
func harmless(change diff.Change) string {
	const unaffected = "stored documents are valid as they are"
	switch change.Sort {
	case diff.FieldNowOptional, diff.NullAllowed, diff.ReplyChanged, diff.NameRemoved:
		return unaffected
	case diff.UnknownFieldsLost:
		return "a stored document that has such a key is refused, never trimmed"
	case diff.DefaultChanged, diff.FieldNowRequired:
		if f := diffnode.Old(change).Field; f.Default != nil {
			return "the old default " + jsontree.Clip(f.Default.String(), 60) + " is written out"
		}
	case diff.RequiredFieldAdded:
		if diffnode.New(change).Type.Form == shape.Version {
			return "the stamp is written"
		}
	case diff.TypeChanged:
		if !change.Undecided && (change.Shows == diff.OldRejects || change.Witness == nil) {
			return unaffected
		}
	}
	return ""
}

// answeredBy reports whether a step speaks of the break. Whether it says enough shows when it runs.
func (b Break) answeredBy(step *shape.Migration, newPath shape.Path) bool {
	overlaps := func(p, q shape.Path) bool { return migration.HasPrefix(p, q) || migration.HasPrefix(q, p) }
	sort, rule := b.change.Sort, diffnode.New(b.change).Rule
	ofValue := sort == diff.EnumMemberRemoved || sort == diff.UnionMemberRemoved && !b.losesUntaggedMember() || sort == diff.ConstChanged
	lacking := sort == diff.RequiredFieldAdded || sort == diff.FieldNowRequired || sort == diff.DefaultChanged
	switch {
	case step.Op == shape.NoMigration && rule != nil && len(step.Path) > 0 && step.Path[len(step.Path)-1].Key == rule.Name:
		return true
	case step.Op == shape.NoMigration:
		return migration.HasPrefix(b.path, step.Path) || migration.HasPrefix(newPath, step.Path)
	case sort == diff.KindRemoved || step.Op == shape.Rename:
		return false
	case sort == diff.RuleTightened:
		return slices.ContainsFunc(slices.Concat(rule.When.Leaves(), rule.Require.Leaves(), rule.Otherwise.Leaves()), func(leaf *shape.Test) bool {
			read := slices.Concat(newPath, leaf.Path)
			return overlaps(step.Path, read) || step.To != nil && overlaps(step.To, read)
		})
	case step.Op == shape.Fill:
		return sort != diff.FieldRemoved && !ofValue && migration.HasPrefix(step.Path, newPath)
	case step.Op == shape.Replace:
		return sort != diff.FieldRemoved && !lacking && migration.HasPrefix(step.Path, b.path) &&
			(!ofValue || jsontree.Equal(step.Values[0], diffnode.Old(b.change).Value))
	case step.Op == shape.Move && (lacking || sort == diff.TypeChanged) && overlaps(step.To, newPath):
		return true
	case lacking || ofValue:
		return sort != diff.RequiredFieldAdded && migration.HasPrefix(b.path, step.Path)
	}
	return overlaps(step.Path, b.path)
}

// stepsAlong returns the kind's steps, and those of each type on the way to a place, with paths that
// start at the document.
func (a audit) stepsAlong(kind *shape.Kind, place sample.Place, except ...*shape.Migration) (steps []*shape.Migration) {
	for _, step := range a.kinds[kind.Name].steps {
		if slices.Contains(except, step) {
			continue
		}
		if step.Kind == kind.Name {
			steps = append(steps, step)
		}
		for i := range len(place) + 1 {
			if step.Type == "" || !declares(typeAt(kind.Type, place[:i]), step.Type) {
				continue
			}
			absolute, prefix := *step, pathOf(place[:i])
			if absolute.Path = slices.Concat(prefix, step.Path); step.To != nil {
				absolute.To = slices.Concat(prefix, step.To)
			}
			steps = append(steps, &absolute)
		}
	}
	return steps
}
