package shape

import (
	"cmp"
	"strings"
)

// Outdated says that a migration has changed a kind, so that a reader of the contract would misread
// an envelope from before it.
type Outdated struct {
	// Type is the Go name of the kind's type. If it is empty, every kind is meant.
	Type string `json:"type,omitempty"`
	// Before is the [Series] that the migration leads to.
	Before string `json:"before"`
}

// OldestRead returns the oldest series whose envelopes of type t are read without a migration. It is
// empty if all are.
func (c *Contract) OldestRead(t *Type) string {
	oldest := ""
	for _, o := range c.Outdated {
		if (o.Type == "" || o.Type == t.Resolve().GoName) && CompareSeries(o.Before, oldest) > 0 {
			oldest = o.Before
		}
	}
	return oldest
}

// CompareSeries orders two results of [Series]. The empty one comes first.
func CompareSeries(a, b string) int {
	byNumber := func(a, b string) int { return cmp.Or(cmp.Compare(len(a), len(b)), cmp.Compare(a, b)) }
	aMajor, aMinor, _ := strings.Cut(a, ".")
	bMajor, bMinor, _ := strings.Cut(b, ".")
	return cmp.Or(byNumber(aMajor, bMajor), byNumber(aMinor, bMinor))
}

// HasStamp reports whether any field of the contract has the type version.
func (c *Contract) HasStamp() bool {
	found, seen := false, map[*Type]bool{}
	for _, t := range c.Types {
		t.walk(func(t *Type) { found = found || t.Form == Version }, seen)
	}
	return found
}
