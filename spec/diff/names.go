package diff

import (
	"strings"

	"github.com/envgen/envgen/internal/gocode/goname"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

// compareNames returns the generated names that go away. It records a change for those that no other
// change accounts for.
func (c *comparison) compareNames() (gone []string) {
	before, after := c.contracts[older], c.contracts[newer]
	if before.Name != after.Name {
		c.record(Change{Sort: NameRemoved}, "The contract is renamed from %s to %s, and with it what is generated.", before.Name, after.Name)
	}
	kept := map[goname.Name]bool{}
	for _, name := range goname.List(after) {
		name.Node = nil
		kept[name] = true
	}
	explained := c.removedNodes()
	var nodes []any
	unexplained := map[any][]string{}
	for _, name := range goname.List(before) {
		node := name.Node
		if name.Node = nil; kept[name] {
			continue
		}
		gone = append(gone, name.String())
		ownerGoes := name.Owner != "" && !kept[goname.Name{Name: name.Owner, What: "type"}]
		if !ownerGoes && !explained[node] {
			if unexplained[node] == nil {
				nodes = append(nodes, node)
			}
			unexplained[node] = append(unexplained[node], name.String())
		}
	}
	for _, node := range nodes {
		change := Change{Sort: NameRemoved}
		switch node := node.(type) {
		case *shape.Kind:
			change.Kind, change.sides[older].Kind, change.sides[newer].Kind = node.Name, node, after.Kind(node.Name)
		case *shape.Type:
			change.sides[older].Type = node
		case *shape.Field:
			change.sides[older].Field = node
		case *shape.Member:
			change.sides[older].Member = node
		}
		if names := unexplained[node]; len(names) == 1 {
			c.record(change, "The generated Go name %s goes away.", names[0])
		} else {
			c.record(change, "The generated Go names %s go away.", strings.Join(names, ", "))
		}
	}
	return gone
}

// removedNodes returns what the major changes so far take away, with all that lies inside it.
func (c *comparison) removedNodes() map[any]bool {
	removed := map[any]bool{}
	var addType func(*shape.Type)
	addType = func(t *shape.Type) {
		if t == nil || removed[t] {
			return
		}
		removed[t] = true
		for _, m := range t.Members {
			removed[m] = true
		}
		for _, g := range t.Groups {
			removed[g] = true
		}
		for _, part := range append(t.Parts(), t.Target) {
			addType(part)
		}
	}
	for _, change := range c.changes {
		switch old := change.sides[older]; change.Sort {
		case KindRemoved:
			removed[old.Kind] = true
			addType(old.Type)
		case FieldRemoved:
			removed[old.Field] = true
			addType(old.Field.Type)
		case TypeChanged:
			addType(old.Type)
		case EnumMemberRemoved, UnionMemberRemoved, ConstChanged:
			if old.Member != nil {
				removed[old.Member] = true
				addType(old.Member.Type)
			}
		}
	}
	return removed
}
