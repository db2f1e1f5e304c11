package cut

import (
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/envgen/envgen/internal/contract/sample"
	"github.com/envgen/envgen/internal/release"
	"github.com/envgen/envgen/internal/release/migration"
	"github.com/envgen/envgen/runtime/envelope"
	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/envelope/migrate"
	"github.com/envgen/envgen/runtime/envelope/shape"
	"github.com/envgen/envgen/spec/diff"
)

// maxFixtures is how many pairs a release keeps for one kind, beside those that a step needs.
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
	successors := map[string]*shape.Kind{}
	for _, kind := range a.next.Kinds {
		successors[kind.Name] = kind
	}
	for _, kind := range a.era.Contract.Kinds {
		own, share := breaksOf[kind.Name], a.shares[kind.Name]
		if len(own) == 0 && !slices.ContainsFunc(share.Steps, func(m *shape.Migration) bool { return m.Kind == kind.Name }) {
			continue
		}
		// With this kind alone in the old version, its new name can mean no other.
		alone, next := *a.era.Contract, *a.next.Contract
		alone.Kinds, alone.Types, next.Kinds = []*shape.Kind{kind}, share.Types, nil
		if successor := successors[share.Successor]; successor != nil {
			next.Kinds = []*shape.Kind{successor}
		}
		history, err := release.NewHistory([]*shape.Era{{Contract: &alone, Steps: share.Steps}}, &next)
		if err != nil {
			return nil, nil, err
		}
		reported, kept := map[string]bool{}, 0
		unpinned := usesOf(share)
		for _, doc := range a.documents(kind, own, unpinned) {
			text, err := history.Document(share.Successor, []byte(doc.value.String()), migrate.From(alone.Version))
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
			case kept == 0 || doc.pins && kept < maxFixtures || slices.ContainsFunc(unpinned, doc.takes):
				unpinned = slices.DeleteFunc(unpinned, doc.takes)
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

// use is a place that a step reads, with what has to be there for the step to show its work.
type use struct {
	place sample.Place
	step  *shape.Migration
}

func usesOf(share migration.Share) (uses []use) {
	for _, step := range share.Steps {
		if step.Op == shape.Move || step.Op == shape.Replace || step.Op == shape.Drop {
			for _, source := range share.Sources(step) {
				uses = append(uses, use{source.Place, step})
			}
		}
	}
	return uses
}

// accepts reports a value that the step changes. An empty list would pin nothing of its items.
func (u use) accepts(v *jsontree.Value) bool {
	if u.step.Op == shape.Replace {
		return jsontree.Equal(v, u.step.Values[0])
	}
	isCollection := v.Type == jsontree.Array || v.Type == jsontree.Object
	return v.Type != jsontree.Null && (!isCollection || len(v.Items)+len(v.Members) > 0)
}

// takes reports whether the document has a value that shows a step's work.
func (d trialDocument) takes(u use) bool {
	values := []*jsontree.Value{d.value}
	for _, step := range migration.PathOf(u.place) {
		var inside []*jsontree.Value
		for _, v := range values {
			for i, item := range v.Items {
				if step.Each || step.Key == strconv.Itoa(i) {
					inside = append(inside, item)
				}
			}
			for _, member := range v.Members {
				if step.Each || step.Key == member.Key {
					inside = append(inside, member.Value)
				}
			}
		}
		values = inside
	}
	return slices.ContainsFunc(values, u.accepts)
}

// documents returns the kind's full example, its smallest document, the breaks' witnesses, a document
// for each field inside a removed one, and one for each use of a step.
func (a audit) documents(kind *shape.Kind, breaks []Break, uses []use) (docs []trialDocument) {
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
			// The first document lacks a new field too, but may not have the list or the object that gains it.
			isNested := len(b.place) > 1
			add(b.change.Witness, sort != diff.FieldRemoved && (sort != diff.RequiredFieldAdded || isNested))
		}
		if t := migration.TypeAt(kind.Type, b.place); t != nil && (sort == diff.FieldRemoved || sort == diff.TypeChanged) {
			visited := map[*shape.Type]bool{}
			for queue := []migration.TypedPlace{{Place: b.place, Type: t}}; len(queue) > 0; queue = queue[1:] {
				if add(find(queue[0].Place), false); !visited[queue[0].Type.Resolve()] {
					visited[queue[0].Type.Resolve()] = true
					queue = append(queue, migration.Inner(queue[0].Type, queue[0].Place)...)
				}
			}
		}
	}
	for _, u := range uses {
		if !slices.ContainsFunc(docs, func(doc trialDocument) bool { return doc.takes(u) }) {
			v, _ := sample.Find(kind.Contract, kind.Type, sample.Goal{At: u.place, Accept: u.accepts, Try: u.step.Values})
			add(v, false)
		}
	}
	return docs
}
