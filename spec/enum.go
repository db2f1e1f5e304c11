package spec

import (
	"cmp"

	"github.com/envgen/envgen/internal/gocode/goname"
	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/envelope/shape"
	"github.com/envgen/envgen/spec/internal/format"
	"github.com/envgen/envgen/spec/internal/yamltree"
)

type enumMember struct {
	*shape.Member
	place place
}

var enumMemberKeys = format.Keys[format.EnumMember]()

// readEnumMembers reads a list of members, or a mapping from each to its doc or its details.
func (r *reader) readEnumMembers(enum entry) []enumMember {
	entries := enum.Value.Entries
	if enum.Value.Kind != yamltree.Map && !enum.Value.IsNull() {
		entries = r.namedItems(enum.Value)
	}
	if len(entries)+len(enum.Value.Items) == 0 &&
		(enum.Value.IsNull() || enum.Value.Kind == yamltree.Map || enum.Value.Kind == yamltree.List) {
		r.report(at(enum.Key), "missing_key", "the enum has no members").hint("list them, as in [open, closed]")
	}
	members := make([]enumMember, len(entries))
	for i, e := range entries {
		member := &shape.Member{Value: e.Key.Text}
		if e.Value != nil && e.Value.Kind == yamltree.Scalar {
			member.Doc = r.prose(e.Value)
		} else {
			m := r.mapping(e.Value, "an enum's member", enumMemberKeys...)
			member.Doc = r.prose(m.get("doc"))
			member.Action = r.prose(m.get("action"))
			member.GoName = r.goName(m.get("go_name"), "")
		}
		members[i] = enumMember{member, at(e.Key)}
	}
	return members
}

func (b *builder) buildEnum(t *shape.Type, members []enumMember, groups *node) {
	if len(members) == 0 {
		b.flawed[t] = true
		return
	}
	t.Form = shape.Enum
	places := make(map[string]place, len(members))
	var values []string
	for _, m := range members {
		if earlier, repeated := places[m.Value]; repeated {
			b.relate(b.report(m.place, "duplicate", "the member %s comes twice", jsontree.PathKey(m.Value)).
				hint("remove one"), earlier, "the first is here")
			continue
		}
		places[m.Value] = m.place
		b.spec.places[m.Member] = m.place
		t.Members = append(t.Members, m.Member)
		values = append(values, m.Value)
	}
	entries, ok := b.entries(groups, "groups")
	if !ok {
		b.flawed[t] = true
	}
	var groupNames []string
	for _, e := range entries {
		group := b.readGroup(e, values, places)
		t.Groups = append(t.Groups, group)
		groupNames = append(groupNames, group.GoName)
	}
	for i, name := range goname.EnumMembers(t.GoName, values, groupNames...) {
		t.Members[i].GoName = cmp.Or(t.Members[i].GoName, name)
	}
}

func (b *builder) readGroup(e entry, values []string, isMember map[string]place) *shape.Group {
	group := &shape.Group{Name: e.Key.Text, GoName: goname.Suffix(e.Key.Text)}
	b.spec.places[group] = at(e.Key)
	b.checkWord(e.Key, "group")
	if e.Value.Kind == yamltree.List && len(e.Value.Items) == 0 {
		b.report(at(e.Value), "bad_value", "the group %s has no members", group.Name).hint("list some, or remove it")
	}
	seen := map[string]bool{}
	for _, item := range b.items(e.Value) {
		value, ok := b.text(item)
		switch {
		case !ok:
		case isMember[value].node == nil:
			b.report(at(item), "unknown_member", "the enum has no member %s", quote(value)).Hint = b.choose(value,
				"its members", values)
		case seen[value]:
			b.report(at(item), "duplicate", "the member %s comes twice", jsontree.PathKey(value)).hint("remove one")
		default:
			seen[value] = true
			group.Members = append(group.Members, value)
		}
	}
	return group
}

func (r *reader) checkWord(n *node, what string) {
	if n.Text == "" || jsontree.WordLen(n.Text) != len(n.Text) {
		r.report(at(n), "bad_name", "%s cannot name a %s", quote(n.Text), what).
			hint("use one word of letters, digits, _ and -")
	}
}
