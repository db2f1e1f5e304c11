package envelope

import (
	"fmt"
	"slices"

	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

// checker is the interpreter: it holds a tree against a type, lists every problem, and returns the
// tree in its normal form. What it returns for a value with a problem is of no use.
type checker struct {
	contract *shape.Contract
	// reply is set for an agent's text, in which slips are repaired and echoes refused.
	reply    bool
	noRepair bool
	maxDepth int
	// oldestRead is the oldest series whose stamp is taken, or empty for any.
	oldestRead string

	trail    jsontree.Trail
	repairs  []Repair
	problems []Problem
	// count goes on past the cap on problems.
	count int
	// newer and older are the first stamps met of another major.
	newer, older stamp
	indexes      map[*shape.Type]*keyIndex
	// trials remembers which objects are valid as which members of unions.
	trials map[trial]bool
	// trying is set in a checker that only finds out whether a member is valid.
	trying bool
}

type stamp struct{ path, version string }

// document checks a whole value.
func (c *checker) document(t *shape.Type, v *Document) *Document {
	c.duplicates(v)
	// The stamp comes first, because a newer document may not even have a known tag.
	for _, object := range t.Objects() {
		for _, f := range object.Fields {
			if f.Type.Resolve().Form != shape.Version {
				continue
			}
			if value := v.Get(f.Key); value.Is(jsontree.String) {
				c.trail.Key(f.Key)
				c.noteStamp(value.Text)
				c.trail.Back()
			}
		}
	}
	return c.value(t, v, nil)
}

// refusal returns nil if there was no problem.
func (c *checker) refusal(name string) *Error {
	switch {
	case c.newer != stamp{}:
		err := &VersionError{Stamp: jsontree.Clip(c.newer.version, 80), Reader: c.contract.Version}
		return refusal(name, err, Problem{Path: c.newer.path, Code: "newer_version", Message: err.Error()})
	case c.count == 0:
		return nil
	}
	err := &Error{Kind: name, Class: ErrShape, Problems: c.problems, Omitted: c.count - len(c.problems)}
	if c.older != (stamp{}) {
		err.Problems = append(err.Problems, Problem{Path: c.older.path, Code: "older_version", Message: fmt.Sprintf(
			"version %s is older than the contract's %s; envgen migrate upgrades a stored envelope",
			jsontree.Clip(c.older.version, 80), c.contract.Version)})
	}
	return err
}

// problem takes its message as a function, since most of a flood of them are only counted.
func (c *checker) problem(code string, message func() string) {
	if c.count++; c.count <= maxProblems && !c.trying {
		c.problems = append(c.problems, Problem{Path: c.trail.String(), Code: code, Message: message()})
	}
}

func (c *checker) mismatch(code string, t *shape.Type, v *Document) {
	c.problem(code, func() string {
		got := "got " + quote(v)
		if code == "overflow" {
			got += ", which does not fit 64 bits"
		}
		return got + "; expected " + phrase(t, c.contract, true)
	})
}

// value checks v, which is the value of field or lies in its lists and maps.
func (c *checker) value(t *shape.Type, v *Document, field *shape.Field) *Document {
	if v.Type == jsontree.Null && t.AdmitsNull() {
		return v
	}
	if !t.Admits(v.Type) {
		if v = c.unquote(t, v); !t.Admits(v.Type) {
			code := "type"
			if form := t.Resolve().Form; form == shape.Const || form == shape.Enum {
				code = string(form)
			}
			c.mismatch(code, t, v)
			return v
		}
	}
	switch resolved := t.Resolve(); resolved.Form {
	case shape.Any, shape.Bool:
		return v
	case shape.Either:
		return c.value(resolved.Option(v.Type), v, field)
	case shape.List, shape.Tuple:
		return c.list(resolved, v, field)
	case shape.Map:
		return c.entries(resolved, v, field)
	case shape.Object:
		object, _ := c.object(resolved, v)
		return object
	case shape.Union:
		return c.union(resolved, v)
	}
	return c.scalar(t, v, field)
}

func (c *checker) list(t *shape.Type, v *Document, field *shape.Field) *Document {
	if lo, hi := t.IntRange(); int64(len(v.Items)) < lo || int64(len(v.Items)) > hi {
		c.problem("length", func() string {
			return fmt.Sprintf("got %s; expected %s", counted(int64(len(v.Items)), "item"), phrase(t, c.contract, true))
		})
	}
	list := jsontree.NewArray(make([]*Document, len(v.Items))...)
	first := map[string]int{}
	for i, item := range v.Items {
		if t.ItemType(i) == nil {
			list.Items[i] = item // The length has been reported.
			continue
		}
		c.trail.Index(i)
		list.Items[i] = c.value(t.ItemType(i), item, field)
		if t.Unique {
			// The schema compares what was written. A reply's items must also differ once read.
			if c.reply {
				item = list.Items[i]
			}
			fingerprint := item.Fingerprint()
			if earlier, repeated := first[fingerprint]; repeated {
				c.problem("unique", func() string {
					return fmt.Sprintf("got %s, the same as item %d; expected every item to differ", quote(item), earlier)
				})
			} else {
				first[fingerprint] = i
			}
		}
		c.trail.Back()
	}
	return list
}

// entries checks a Map.
func (c *checker) entries(t *shape.Type, v *Document, field *shape.Field) *Document {
	entries := jsontree.NewObject(slices.Clone(v.Members)...)
	for i, m := range v.Members {
		c.trail.Key(m.Key)
		if !c.admitsKey(t, m.Key) {
			c.problem("key", func() string { return "this key is not allowed; expected " + keyPhrase(t.Key, true) })
		}
		c.keyFitsGo(t, m.Key)
		entries.Members[i].Value = c.value(t.Elem, m.Value, field)
		c.trail.Back()
	}
	return entries
}

// holdsToMembers reports whether an open enum takes only what it lists. It does not while a union's
// member is being chosen, so that Parse and Decode choose alike.
func (c *checker) holdsToMembers() bool { return c.reply && !c.trying }

func (c *checker) admitsKey(t *shape.Type, key string) bool {
	return t.AdmitsKey(key) && (!c.holdsToMembers() || !t.Key.IsUnlisted(key))
}

// duplicates finds keys that come twice anywhere in v. In a reply it drops those that agree.
func (c *checker) duplicates(v *Document) {
	for i, item := range v.Items {
		c.trail.Index(i)
		c.duplicates(item)
		c.trail.Back()
	}
	first := map[string]*Document{}
	kept := 0
	for _, m := range v.Members {
		c.trail.Key(m.Key)
		c.duplicates(m.Value)
		if earlier, repeated := first[m.Key]; repeated {
			c.repeatedKey(earlier, m.Value)
		} else if first[m.Key] = m.Value; c.reply {
			v.Members[kept] = m
			kept++
		}
		c.trail.Back()
	}
	if c.reply {
		v.Members = v.Members[:kept]
	}
}

func (c *checker) repeatedKey(earlier, later *Document) {
	if jsontree.Equal(earlier, later) && c.repaired("duplicate_key", "dropped a second key with the same value") {
		return
	}
	c.problem("duplicate_key", func() string {
		return fmt.Sprintf("the key comes twice, with %s and with %s; expected it once", quote(earlier), quote(later))
	})
}
