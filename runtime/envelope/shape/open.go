package shape

import "github.com/envgen/envgen/runtime/envelope/jsontree"

// OpenEnum returns the open Enum that takes t's strings, or nil.
func (t *Type) OpenEnum() *Type {
	switch t = t.Resolve(); {
	case t.Open:
		return t
	case t.Form == Either && t.Admits(jsontree.String):
		return t.Option(jsontree.String).OpenEnum()
	}
	return nil
}

// IsUnlisted reports whether a string is valid as t only because an enum is open. t may be nil.
func (t *Type) IsUnlisted(text string) bool {
	if t == nil {
		return false
	}
	enum := t.OpenEnum()
	return enum != nil && enum.Member(text) == nil
}

// ReachesOpenEnum reports whether an open Enum is t or lies anywhere inside it.
func (t *Type) ReachesOpenEnum() bool {
	reaches := false
	t.Walk(func(part *Type) { reaches = reaches || part.Open })
	return reaches
}

// holdsUnlisted reports whether a valid value is or contains an unlisted member, also as a map's key. t may be nil.
func (t *Type) holdsUnlisted(v *jsontree.Value) bool {
	if t == nil {
		return false
	}
	switch t = t.Resolve(); t.Form {
	case Enum:
		return v.Type == jsontree.String && t.IsUnlisted(v.Text)
	case Either:
		return t.Option(v.Type).holdsUnlisted(v)
	case List, Tuple:
		for i, item := range v.Items {
			if t.ItemType(i).holdsUnlisted(item) {
				return true
			}
		}
	case Map, Object, Union:
		return v.Type == jsontree.Object && t.objectOf(v).membersHoldUnlisted(v)
	}
	return false
}

func (t *Type) membersHoldUnlisted(v *jsontree.Value) bool {
	keys := t.Key
	if t.Further != nil {
		keys = t.Further.Key
	}
	for _, m := range v.Members {
		keyIsUnlisted := t.Field(m.Key) == nil && keys.IsUnlisted(m.Key)
		if keyIsUnlisted || t.ValueType(m.Key).holdsUnlisted(m.Value) {
			return true
		}
	}
	return false
}

// ClaimsSuccess reports whether a valid envelope, with its defaults filled in, claims success. A member
// that this version does not know may mean anything, so it is never taken for a success.
func (k *Kind) ClaimsSuccess(envelope *jsontree.Value) bool {
	if k.Unlisted != nil && k.Unlisted.Holds(k.Type, envelope) {
		return false
	}
	return k.SelfReport == nil || k.SelfReport.Holds(k.Type, envelope)
}
