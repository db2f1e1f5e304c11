package envelope

import (
	"slices"
	"strings"

	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

// union checks an object as the member that its tag names or, without a tag, that its keys select.
func (c *checker) union(t *shape.Type, v *Document) *Document {
	var member *shape.Member
	if tag := c.tagOf(t, v); tag != nil {
		member = c.memberByTag(t, tag)
	} else {
		member = c.memberByKeys(t, v)
	}
	if member == nil {
		return v
	}
	object, faulty := c.object(member.Type.Resolve(), v)
	if t.Tag == "" {
		object.Choice = int32(slices.Index(t.Members, member) + 1)
	}
	c.rules(t, object, faulty)
	return object
}

// tagOf returns the value of the union's tag, or nil. In a reply, the key may be spelled another
// way, and null may stand for a tag that has a default. The member's own check reports both repairs.
func (c *checker) tagOf(t *shape.Type, v *Document) *Document {
	tag := t.TagIn(v)
	if !c.reply || t.Tag == "" {
		return tag
	}
	if tag == nil {
		if i := slices.IndexFunc(v.Members, func(m jsontree.Member) bool { return foldKey(m.Key) == foldKey(t.Tag) }); i >= 0 {
			tag = v.Members[i].Value
		}
	}
	if tag.Is(jsontree.Null) && len(membersWithoutTag(t)) > 0 {
		return nil
	}
	return tag
}

// memberByTag reports a tag that names no member, and then returns nil.
func (c *checker) memberByTag(t *shape.Type, tag *Document) *shape.Member {
	member := t.Tagged(tag)
	if member == nil && c.reply && tag.Type == jsontree.String {
		// The member's own check makes and reports the repair.
		if t.TagType != "" {
			member = t.Member(tag.Text)
		} else if meant := onlyMatch(tagValues(t), tag); meant != nil {
			member = t.Tagged(meant)
		}
	}
	if member == nil {
		c.trail.Key(t.Tag)
		c.mismatch("enum", &shape.Type{Form: shape.Const, Values: tagValues(t)}, tag)
		c.trail.Back()
	}
	return member
}

// memberByKeys returns the member that an object without a tag is. For an object that is no member
// it returns the one that was meant, whose check then says what is wrong. It reports an object for
// which neither can be told, and then returns nil.
func (c *checker) memberByKeys(t *shape.Type, v *Document) *shape.Member {
	candidates := t.Candidates(v)
	if c.reply {
		candidates = spelledCandidates(t, v)
	}
	if len(candidates) == 1 {
		return candidates[0]
	}
	// The first match is one that needs no repair, if there is one. Where only one member may match,
	// a slip must not hide another: {"result": "done", "Error": "failed"} is still both.
	valid := c.validMembers(candidates, v, false, t.FirstMatch)
	if c.reply && (len(valid) == 0 || len(valid) == 1 && !t.FirstMatch) {
		if repaired := c.validMembers(candidates, v, true, t.FirstMatch); len(repaired) > len(valid) {
			valid = repaired
		}
	}
	switch {
	case len(valid) == 1:
		return valid[0]
	case len(valid) > 1:
		c.problem("ambiguous", func() string {
			return "got an object that is valid as " + memberList(valid, " and as ") + "; expected exactly one of them"
		})
		return nil
	case len(candidates) > 0:
		return closestMembers(candidates, v)[0]
	}
	if closest := closestMembers(membersWithoutTag(t), v); len(closest) == 1 {
		return closest[0]
	}
	if t.Tag == "" {
		c.mismatch("no_member", t, v)
		return nil
	}
	c.trail.Key(t.Tag)
	c.problem("missing", func() string {
		return "this key is missing; expected " + phrase(&shape.Type{Form: shape.Const, Values: tagValues(t)}, c.contract, true)
	})
	c.trail.Back()
	return nil
}

// spelledCandidates is Candidates for a reply, in which a key may be spelled another way.
func spelledCandidates(t *shape.Type, v *Document) []*shape.Member {
	present := foldedKeys(v)
	return slices.DeleteFunc(membersWithoutTag(t), func(m *shape.Member) bool {
		return slices.ContainsFunc(m.Type.Resolve().Fields, func(f *shape.Field) bool { return f.Required() && !present[foldKey(f.Key)] })
	})
}

func foldedKeys(v *Document) map[string]bool {
	keys := make(map[string]bool, len(v.Members))
	for _, m := range v.Members {
		keys[foldKey(m.Key)] = true
	}
	return keys
}

// trial is the question whether a value is valid as an object, with or without repairs.
type trial struct {
	object      *shape.Type
	value       *Document
	withRepairs bool
}

// validMembers returns the candidates as which v is valid, or only the first of them. It reports nothing.
func (c *checker) validMembers(candidates []*shape.Member, v *Document, withRepairs, onlyFirst bool) (valid []*shape.Member) {
	for _, m := range candidates {
		if c.passes(trial{m.Type.Resolve(), v, withRepairs}) {
			if valid = append(valid, m); onlyFirst {
				break
			}
		}
	}
	return valid
}

// passes remembers its answers, or else unions inside unions would double the work at each level.
func (c *checker) passes(question trial) bool {
	if c.trials == nil {
		c.trials = map[trial]bool{}
	}
	passed, asked := c.trials[question]
	if !asked {
		probe := checker{
			contract: c.contract, reply: question.withRepairs, maxDepth: c.maxDepth - c.trail.Depth(), trials: c.trials, trying: true,
		}
		probe.object(question.object, question.value)
		passed = probe.count == 0
		c.trials[question] = passed
	}
	return passed
}

// closestMembers returns the members that declare the most of v's keys, however those are spelled.
func closestMembers(members []*shape.Member, v *Document) (closest []*shape.Member) {
	present, most := foldedKeys(v), 0
	for _, m := range members {
		shared := 0
		for _, f := range m.Type.Resolve().Fields {
			if present[foldKey(f.Key)] {
				shared++
			}
		}
		if shared > most {
			most, closest = shared, nil
		}
		if shared == most {
			closest = append(closest, m)
		}
	}
	return closest
}

// membersWithoutTag returns the members that an object without a tag can be.
func membersWithoutTag(t *shape.Type) []*shape.Member {
	return slices.DeleteFunc(slices.Clone(t.Members), (*shape.Member).NeedsTag)
}

func tagValues(t *shape.Type) shape.Values {
	values := make(shape.Values, len(t.Members))
	for i, m := range t.Members {
		values[i] = m.Tag()
	}
	return values
}

// memberList names members with their required keys, as in: file (with "path") or link (with "url").
func memberList(members []*shape.Member, separator string) string {
	var names []string
	for _, m := range members[:min(len(members), maxChoices)] {
		name := printable(jsontree.PathKey(m.Value))
		if keys := requiredKeys(m.Type.Resolve()); len(keys) > 0 {
			name += " (with " + printable(keys.String()) + ")"
		}
		names = append(names, name)
	}
	if len(members) > maxChoices {
		names = append(names, counted(int64(len(members)-maxChoices), "other"))
	}
	return strings.Join(names, separator)
}

func requiredKeys(object *shape.Type) (keys shape.Values) {
	for _, f := range object.Fields {
		if f.Required() && len(keys) < maxChoices {
			keys = append(keys, jsontree.NewString(f.Key))
		}
	}
	return keys
}
