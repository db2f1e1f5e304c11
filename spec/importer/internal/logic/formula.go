// Package logic reads a JSON Schema as logic: for each of JSON's six types, a formula whose atoms
// are the keywords that constrain that type. Drafts, references and keywords that are vacuous for a
// type end here.
package logic

import (
	"encoding/binary"
	"maps"
	"math/big"
	"slices"

	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

// Op is a connective, or what an atom demands.
type Op uint8

// The connectives, then the atoms.
const (
	Constant Op = iota // True or False
	And
	Or
	One // exactly one of Parts
	Not
	If // Parts are the condition, then and else

	Values     // equals one of Values
	Integer    // has no fraction
	Minimum    // Number, perhaps Exclusive
	Maximum    // Number, perhaps Exclusive
	MultipleOf // Number
	MinSize    // Count of code points, items or keys
	MaxSize    // Count of code points, items or keys
	Matches    // Pattern
	DateTime   // is an RFC 3339 date-time
	Item       // the item at index Count fits Child
	Items      // each item from index Count on fits Child
	Contains   // some item fits Child
	Unique     // no two items are equal
	Record     // demands nothing, but marks an object that declares an empty list of properties
	Property   // the value of Key, if there is one, fits Child
	Required   // Key is present
	Others     // the value of each key that the atom Covers fits Child
	Names      // each key fits Child
	NumberKeys // each key spells a number that fits Child
	Unknown    // cannot be judged, for Reason
)

// Formula is a condition on the values of one JSON type. Formulas that are built from the same
// parts are the same pointer.
type Formula struct {
	Op    Op
	Parts []*Formula

	// Node and Keyword say where the formula was first read. Node is nil for one that was derived.
	Node    *Node
	Keyword string

	// Keyed is set if the formula is about the property Key and nothing else.
	Keyed bool
	Key   string

	Values    shape.Values
	Number    *big.Rat
	Exclusive bool
	Count     int64
	Pattern   *shape.Pattern
	Child     *Node
	Reason    string

	id           int
	fingerprints map[string]bool
	exceptKeys   map[string]bool
	exceptLike   []*shape.Pattern
}

// The constants.
var (
	True  = &Formula{id: 1}
	False = &Formula{id: 2}
)

// Of returns True or False.
func Of(holds bool) *Formula {
	if holds {
		return True
	}
	return False
}

// Conjuncts returns the formulas that together make up f.
func (f *Formula) Conjuncts() []*Formula {
	switch {
	case f == True:
		return nil
	case f.Op == And:
		return f.Parts
	}
	return []*Formula{f}
}

// IsAtom reports whether f is a single keyword's demand.
func (f *Formula) IsAtom() bool { return f.Op > If }

// Covers reports whether an Others atom applies to the key.
func (f *Formula) Covers(key string) bool {
	if f.Pattern != nil {
		return f.Pattern.Matches(key)
	}
	return !f.exceptKeys[key] && !slices.ContainsFunc(f.exceptLike, func(p *shape.Pattern) bool { return p.Matches(key) })
}

// CoversRest reports whether an Others atom applies to every key but some that are named.
func (f *Formula) CoversRest() bool { return f.Pattern == nil && len(f.exceptLike) == 0 }

// Spares reports whether an Others atom applies to no key that matches the pattern.
func (f *Formula) Spares(pattern *shape.Pattern) bool {
	return pattern != nil && slices.ContainsFunc(f.exceptLike, func(p *shape.Pattern) bool { return p.Source == pattern.Source })
}

// ForbidsAllBut reports whether an Others atom refuses every key that it does not name and that does
// not match the pattern.
func (f *Formula) ForbidsAllBut(pattern *shape.Pattern) bool {
	return len(f.exceptLike) == 1 && f.Spares(pattern) && f.Child.Set() == Nothing
}

// Excepted returns the keys that an Others atom names as not its own, sorted.
func (f *Formula) Excepted() []string { return slices.Sorted(maps.Keys(f.exceptKeys)) }

// Pointer returns the JSON pointer of the keyword that f came from, or "".
func (f *Formula) Pointer() string {
	if f.Node != nil {
		return f.Node.PointerTo(f.Keyword)
	}
	if len(f.Parts) > 0 {
		return f.Parts[0].Pointer()
	}
	return ""
}

// Set is a set of JSON values, as one formula for each jsontree.Type.
type Set [6]*Formula

// Everything and Nothing are the sets of the schemas true and false.
var (
	Everything = Set{True, True, True, True, True, True}
	Nothing    = Set{False, False, False, False, False, False}
)

// Join returns the formula that combines parts with op, as simple as constants make it.
func (d *Document) Join(op Op, parts ...*Formula) *Formula {
	d.Spend(len(parts))
	switch op {
	case And:
		return d.junction(And, True, False, parts)
	case Or:
		return d.junction(Or, False, True, parts)
	case One:
		return d.exactlyOne(parts)
	case If:
		return d.conditional(parts[0], parts[1], parts[2])
	}
	switch part := parts[0]; part.Op {
	case Constant:
		return Of(part == False)
	case Not:
		return part.Parts[0]
	}
	return d.intern(Not, parts)
}

// JoinSets is Join for each JSON type.
func (d *Document) JoinSets(op Op, sets ...Set) (joined Set) {
	for t := range joined {
		parts := make([]*Formula, len(sets))
		for i, set := range sets {
			parts[i] = set[t]
		}
		joined[t] = d.Join(op, parts...)
	}
	return joined
}

func (d *Document) junction(op Op, neutral, decisive *Formula, parts []*Formula) *Formula {
	if slices.Contains(parts, decisive) {
		return decisive
	}
	var kept []*Formula
	seen := map[*Formula]bool{neutral: true}
	for _, part := range parts {
		flat := []*Formula{part}
		if part.Op == op {
			flat = part.Parts
			d.Spend(len(flat))
		}
		for _, f := range flat {
			if !seen[f] {
				seen[f], kept = true, append(kept, f)
			}
		}
	}
	switch len(kept) {
	case 0:
		return neutral
	case 1:
		return kept[0]
	}
	return d.intern(op, kept)
}

func (d *Document) exactlyOne(parts []*Formula) *Formula {
	parts = slices.DeleteFunc(slices.Clone(parts), func(f *Formula) bool { return f == False })
	if i := slices.Index(parts, True); i >= 0 {
		return d.Join(Not, d.Join(Or, slices.Delete(parts, i, i+1)...))
	}
	if len(parts) < 2 {
		return d.Join(Or, parts...)
	}
	return d.intern(One, parts)
}

func (d *Document) conditional(when, then, otherwise *Formula) *Formula {
	switch {
	case when == True || then == otherwise:
		return then
	case when == False:
		return otherwise
	case then == True && otherwise == False:
		return when
	case then == False && otherwise == True:
		return d.Join(Not, when)
	}
	return d.intern(If, []*Formula{when, then, otherwise})
}

func (d *Document) intern(op Op, parts []*Formula) *Formula {
	key := []byte{byte(op)}
	for _, part := range parts {
		key = binary.AppendUvarint(key, uint64(part.id))
	}
	if f := d.formulas[string(key)]; f != nil {
		return f
	}
	f := &Formula{Op: op, Parts: slices.Clone(parts), id: d.newID()}
	for _, part := range parts {
		if part.Op == Constant {
			continue
		}
		if !part.Keyed || f.Keyed && part.Key != f.Key {
			f.Keyed = false
			break
		}
		f.Keyed, f.Key = true, part.Key
	}
	d.formulas[string(key)] = f
	return f
}

func (d *Document) newID() int {
	d.lastID++
	return False.id + d.lastID
}

// Atoms calls visit once for each atom of f, in the schema's order.
func (d *Document) Atoms(f *Formula, visit func(*Formula)) {
	seen := map[*Formula]bool{}
	var walk func(*Formula)
	walk = func(f *Formula) {
		if d.Spend(1); seen[f] {
			return
		}
		if seen[f] = true; f.IsAtom() {
			visit(f)
		}
		for _, part := range f.Parts {
			walk(part)
		}
	}
	walk(f)
}

// Given returns what is left of a formula on objects once the key is known to hold the value.
func (d *Document) Given(f *Formula, key string, value *jsontree.Value) *Formula {
	d.Spend(1)
	switch {
	case f.Keyed && f.Key != key || f.Op == Constant:
		return f
	case f.Keyed:
		if verdict := d.Judge(f, jsontree.NewObject(jsontree.Member{Key: key, Value: value})); verdict.Op == Constant {
			return verdict
		}
		return f
	case f.IsAtom():
		return f
	}
	parts := make([]*Formula, len(f.Parts))
	for i, part := range f.Parts {
		if parts[i] = d.Given(part, key, value); f.Op == And && parts[i] == False {
			return False
		}
	}
	rest := d.Join(f.Op, parts...)
	if rest.Node == nil && rest.Op == f.Op {
		rest.Node, rest.Keyword = f.Node, f.Keyword
	}
	return rest
}

// Split takes a Keyed formula apart: whether it holds without the key, and for which of the key's values.
func (d *Document) Split(f *Formula) (absent bool, present Set) {
	return d.Judge(f, jsontree.NewObject()) == True, d.whenPresent(f)
}

func (d *Document) whenPresent(f *Formula) Set {
	switch {
	case f == False:
		return Nothing
	case f == True || f.Op == Required:
		return Everything
	case f.Op == Property:
		return f.Child.Set()
	}
	sets := make([]Set, len(f.Parts))
	for i, part := range f.Parts {
		sets[i] = d.whenPresent(part)
	}
	return d.JoinSets(f.Op, sets...)
}

// Bound returns a set that holds all that f allows at some place inside a value, given what each
// atom allows there.
func (d *Document) Bound(f *Formula, ofAtom func(*Formula) Set) Set {
	d.Spend(1)
	switch {
	case f == False:
		return Nothing
	case f == True || f.Op == Not:
		return Everything
	case f.IsAtom():
		return ofAtom(f)
	}
	sets := make([]Set, len(f.Parts))
	for i, part := range f.Parts {
		sets[i] = d.Bound(part, ofAtom)
	}
	switch f.Op {
	case And:
		return d.JoinSets(And, sets...)
	case If:
		return d.JoinSets(Or, d.JoinSets(And, sets[0], sets[1]), sets[2])
	}
	return d.JoinSets(Or, sets...)
}

// Implies reports whether every way to satisfy f goes through an atom that match accepts.
func (d *Document) Implies(f *Formula, match func(*Formula) bool) bool {
	return d.Bound(f, func(atom *Formula) Set {
		if match(atom) {
			return Nothing
		}
		return Everything
	}) == Nothing
}
