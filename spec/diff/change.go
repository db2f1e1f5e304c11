package diff

import (
	"github.com/envgen/envgen/internal/contract/diffnode"
	"github.com/envgen/envgen/runtime/envelope/jsontree"
)

// Change is one difference between the two versions.
type Change struct {
	// Kind is the name of the kind that changes. It is empty for the contract as a whole.
	Kind string `json:"kind"`
	// Path is the place in the kind's documents, such as steps[](run).env.*: [] is each item of a list,
	// * each value of a map, and (run) one member of a union. It is empty for the document itself.
	Path string `json:"path"`
	Bump Bump   `json:"bump"`
	Sort Sort   `json:"sort"`
	// Message is a plain sentence.
	Message string `json:"message"`
	// Witness is a whole document that shows the change, and Shows is what becomes of it. A major
	// change has one if it is to the wire format and such a document was found. A minor change has one
	// if older readers refuse what it allows.
	Witness *jsontree.Value `json:"witness,omitempty"`
	Shows   Shows           `json:"shows,omitempty"`
	// OlderReadersRefuse marks a minor change that allows documents which the old version refuses.
	OlderReadersRefuse bool `json:"older_readers_refuse,omitempty"`
	// Undecided marks a change that is called major because it could not be shown to be harmless.
	Undecided bool `json:"undecided,omitempty"`

	sides `json:"-"`
}

type (
	node  = diffnode.Node
	sides = diffnode.Pair
)

// Shows says what a witness shows.
type Shows string

// What a witness can show.
const (
	NewRejects       Shows = "new_rejects"       // valid only under the old version
	OldRejects       Shows = "old_rejects"       // valid only under the new version
	ReadsDifferently Shows = "reads_differently" // valid under both, but a value is lost or changed
)

// Sort says what sort of change a Change is.
type Sort string

// The sorts of major changes.
const (
	KindRemoved         Sort = "kind_removed"
	FieldRemoved        Sort = "field_removed"
	RequiredFieldAdded  Sort = "required_field_added"
	FieldNowRequired    Sort = "field_now_required"
	FieldNowOptional    Sort = "field_now_optional"
	DefaultChanged      Sort = "default_changed" // or added to an optional field, or taken from one
	TypeChanged         Sort = "type_changed"
	ConstChanged        Sort = "const_changed"
	NullAllowed         Sort = "null_allowed"
	NullDisallowed      Sort = "null_disallowed"
	EnumMemberRemoved   Sort = "enum_member_removed"
	UnionMemberRemoved  Sort = "union_member_removed"
	ConstraintTightened Sort = "constraint_tightened"
	RuleTightened       Sort = "rule_tightened"
	UnknownFieldsLost   Sort = "unknown_fields_lost" // now refused, or no longer kept
	ReplyChanged        Sort = "reply_changed"       // reply or within
	NameRemoved         Sort = "name_removed"        // a generated name, or a package's
	CodeChanged         Sort = "code_changed"        // the type of a generated name
)

// The sorts of minor changes.
const (
	KindAdded            Sort = "kind_added"
	TypeAdded            Sort = "type_added"           // a named type that no kind uses
	OptionalFieldAdded   Sort = "optional_field_added" // or one with a default
	EnumMemberAdded      Sort = "enum_member_added"
	UnionMemberAdded     Sort = "union_member_added"
	ConstraintLoosened   Sort = "constraint_loosened"
	RuleLoosened         Sort = "rule_loosened"
	UnknownFieldsAllowed Sort = "unknown_fields_allowed" // no longer refused, or now kept
	PredicateChanged     Sort = "predicate_changed"      // a predicate or an enum's group, new or changed
	SettingChanged       Sort = "setting_changed"        // gates, writes, protected, retries or self_report
)

// DocsChanged is the sort of every patch: docs, examples, hints, actions and deprecations.
const DocsChanged Sort = "docs_changed"

func (s Sort) bump() Bump {
	switch s {
	case DocsChanged:
		return Patch
	case KindAdded, TypeAdded, OptionalFieldAdded, EnumMemberAdded, UnionMemberAdded, ConstraintLoosened, RuleLoosened,
		UnknownFieldsAllowed, PredicateChanged, SettingChanged:
		return Minor
	}
	return Major
}
