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

// ClaimsSuccess reports whether a valid envelope, with its defaults filled in, claims success. A member
// that this version does not know may mean anything, so it is never taken for a success.
func (k *Kind) ClaimsSuccess(envelope *jsontree.Value) bool {
	if k.Unlisted != nil && k.Unlisted.Holds(k.Type, envelope) {
		return false
	}
	return k.SelfReport == nil || k.SelfReport.Holds(k.Type, envelope)
}
