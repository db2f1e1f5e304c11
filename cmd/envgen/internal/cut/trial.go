package cut

import (
	"errors"
	"fmt"
	"slices"

	"github.com/envgen/envgen/internal/contract/sample"
	"github.com/envgen/envgen/internal/release"
	"github.com/envgen/envgen/runtime/envelope"
	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/envelope/migrate"
	"github.com/envgen/envgen/runtime/envelope/shape"
	"github.com/envgen/envgen/spec/diff"
)

// maxFixtures is how many pairs a release keeps for one kind.
const maxFixtures = 8

// pair is an old document and its migrated form, with their paths in the release.
type pair struct {
	Kind             string
	Old, New         *jsontree.Value
	OldName, NewName string
}

// try runs the migrations on valid old documents of each kind that has a break. It returns the
// failures that no "no_migration" accounts for, and fixtures from the documents that passed.
func (a audit) try(breaks []Break) (failures []Break, fixtures []pair, err error) {
	breaksOf := map[string][]Break{}
	for _, b := range breaks {
		breaksOf[b.Kind] = append(breaksOf[b.Kind], b)
	}
	for _, kind := range a.era.Contract.Kinds {
		own, share := breaksOf[kind.Name], a.kinds[kind.Name]
		if len(own) == 0 && !slices.ContainsFunc(share.steps, func(m *shape.Migration) bool { return m.Kind == kind.Name }) {
			continue
		}
		// With this kind alone in the old version, its new name can mean no other.
		alone, next := *a.era.Contract, *a.next.Contract
		alone.Kinds, alone.Types, next.Kinds = []*shape.Kind{kind}, share.types, nil
		if share.successor != nil {
			next.Kinds = []*shape.Kind{share.successor}
		}
		history, err := release.NewHistory([]*shape.Era{{Contract: &alone, Steps: share.steps}}, &next)
		if err != nil {
			return nil, nil, err
		}
		reported, kept := map[string]bool{}, 0
		for _, doc := range a.documents(kind, own) {
			text, err := history.Document(share.successorName, []byte(doc.value.String()), migrate.From(alone.Version))
			refusal, refused := errors.AsType[*migrate.Error](err)
			switch {
			case refused:
				for _, p := range refusal.Problems {
					if p.Code != migrate.CodeNoMigration && !reported[p.Path] {
						reported[p.Path] = true
						failures = append(failures, Break{Kind: kind.Name, Message: "A valid old document does not migrate: " + p.String() + ".", Document: doc.value})
					}
				}
			case err != nil:
				return nil, nil, fmt.Errorf("try the migration of %s: %w", kind.Name, err)
			case kept == 0 || doc.pins && kept < maxFixtures:
				kept++
				p := pair{Kind: kind.Name, Old: doc.value}
				p.OldName, p.NewName = release.FixtureNames(kind.Name, kept)
				if p.New, err = jsontree.Parse(string(text)); err != nil {
					return nil, nil, err
				}
				fixtures = append(fixtures, p)
			}
		}
	}
	return failures, fixtures, nil
}

type trialDocument struct {
	value *jsontree.Value
	// pins marks a document that takes a step which the first may not.
	pins bool
}

// documents returns the kind's full example, its smallest document, the breaks' witnesses, and a
// document for each field inside a removed one.
func (a audit) documents(kind *shape.Kind, breaks []Break) (docs []trialDocument) {
	seen := map[string]bool{}
	add := func(v *jsontree.Value, pins bool) {
		if v == nil || seen[v.Fingerprint()] {
			return
		}
		if _, problems := envelope.CheckValue(kind.Type, v, kind.Contract); problems == nil {
			seen[v.Fingerprint()] = true
			docs = append(docs, trialDocument{v, pins})
		}
	}
	find := func(place sample.Place) *jsontree.Value {
		v, _ := sample.Find(kind.Contract, kind.Type, sample.Goal{At: place, Accept: func(v *jsontree.Value) bool { return v.Type != jsontree.Null }})
		return v
	}
	add(kind.Example, false)
	add(find(nil), false)
	for _, b := range breaks {
		sort := b.change.Sort
		// A witness that both versions accept may have keys of the new one, which no stored document has.
		switch {
		case sort == diff.DefaultChanged:
			without, _ := sample.Find(kind.Contract, kind.Type, sample.Goal{At: b.place, Absent: true})
			add(without, true)
		case b.change.Shows == diff.NewRejects && sort != diff.UnknownFieldsLost && sort != diff.ReplyChanged:
			add(b.change.Witness, sort != diff.FieldRemoved && sort != diff.RequiredFieldAdded)
		}
		if t := typeAt(kind.Type, b.place); t != nil && (sort == diff.FieldRemoved || sort == diff.TypeChanged) {
			visited := map[*shape.Type]bool{}
			for queue := []typedPlace{{b.place, t}}; len(queue) > 0; queue = queue[1:] {
				if add(find(queue[0].place), false); !visited[queue[0].t.Resolve()] {
					visited[queue[0].t.Resolve()] = true
					queue = append(queue, inner(queue[0].t, queue[0].place)...)
				}
			}
		}
	}
	return docs
}
