package cut

import (
	"cmp"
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

// audit holds the breaks between an era and the next version against the era's steps.
type audit struct {
	era    *shape.Era
	next   *spec.Spec
	shares map[string]migration.Share
	report *diff.Report
}

// newAudit takes the last version of an era, with the era.
func newAudit(old *spec.Spec, era *shape.Era, next *spec.Spec) audit {
	return audit{era, next, migration.Shares(era), diff.Compare(old, next, diff.Options{Steps: era.Steps})}
}

// breaks lists the major changes, with their answers.
func (a audit) breaks() (breaks []Break) {
	for _, change := range a.report.Changes {
		if change.Bump == diff.Major {
			breaks = append(breaks, a.judge(change))
		}
	}
	return breaks
}

// judge finds the steps that answer a change. The move that led to the change is no answer to it.
func (a audit) judge(change diff.Change) Break {
	old := diffnode.Old(change)
	b := Break{Kind: change.Kind, Message: change.Message, change: change, place: old.Place, path: migration.PathOf(old.Place), Answer: harmless(change)}
	if old.Kind == nil {
		b.Answer = cmp.Or(b.Answer, "no envelope of this contract holds this type")
	}
	if old.Kind == nil || isInCodeOnly(change) || change.Sort == diff.ReplyChanged {
		return b
	}
	b.Kind = old.Kind.Name
	place, share := old.Place, a.shares[b.Kind]
	if b.losesUntaggedMember() {
		place = place.Then(sample.Member, old.Member.Value) // The member's own steps count too.
	}
	newPath := migration.Moved(share.StepsAlong(place, nil), b.path)
	var answers []string
	for _, step := range share.StepsAlong(place, old.Move) {
		if b.answeredBy(step, newPath) {
			answers = append(answers, describe(step))
		}
	}
	b.Answer = cmp.Or(joinAnswers(answers), b.Answer)
	return b
}

func isInCodeOnly(change diff.Change) bool {
	return change.Sort == diff.NameRemoved || change.Sort == diff.CodeChanged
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
	case diff.FieldNowOptional, diff.NullAllowed, diff.ReplyChanged, diff.NameRemoved, diff.CodeChanged:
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
		return sort == diff.KindRemoved && step.Op == shape.Rename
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
