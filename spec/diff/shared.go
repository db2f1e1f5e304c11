package diff

import (
	"cmp"
	"slices"

	"github.com/envgen/envgen/internal/gocode/godir"
	"github.com/envgen/envgen/runtime/envelope/shape"
	"github.com/envgen/envgen/spec"
)

// compareSharing compares what a contract offers to others, and what it takes from them.
func (c *comparison) compareSharing(specs both[*spec.Spec]) {
	c.compareUnusedTypes()
	c.compareGoImports(specs)
	for _, name := range []string{"ts", "python"} {
		old, _ := targetOf(specs[older], name)
		now, _ := targetOf(specs[newer], name)
		listings := both[spec.Listing]{specs[older].ListingOf(old), specs[newer].ListingOf(now)}
		// A description that comes from the contract's doc has been compared as that.
		listings[older].Description = old.Listing.Description
		listings[newer].Description = now.Listing.Description
		if listings[older] != listings[newer] {
			c.record(Change{Sort: DocsChanged}, "A package has another license, repository or description.")
			return
		}
	}
}

// compareUnusedTypes compares the named types that no kind has led to, since another contract may import them.
func (c *comparison) compareUnusedTypes() {
	before := map[string]*shape.Type{}
	for _, t := range c.contracts[older].Types {
		before[t.Name] = t
	}
	used := map[*shape.Type]bool{}
	for _, kind := range slices.Concat(c.contracts[older].Kinds, c.contracts[newer].Kinds) {
		markUsed(kind.Type, used)
	}
	for _, t := range c.contracts[newer].Types {
		switch old := before[t.Name]; {
		case t.Name == "":
		case old == nil && !used[t]:
			c.record(Change{Sort: TypeAdded, sides: sides{newer: {Type: t}}}, "The type %s is new.", t.Name)
		case old == nil || used[old] && used[t]:
		case c.pairs[pairKey{types: both[*shape.Type]{old.Resolve(), t.Resolve()}}] == nil:
			c.compareAlone(both[*shape.Type]{old, t})
		}
	}
}

// markUsed is Walk for many roots, which visits what they share only once.
func markUsed(t *shape.Type, used map[*shape.Type]bool) {
	if t == nil || used[t] {
		return
	}
	used[t] = true
	for _, part := range append(t.Parts(), t.Target) {
		markUsed(part, used)
	}
}

// compareAlone compares two types as if each were a kind. No envelope shows such a change.
func (c *comparison) compareAlone(types both[*shape.Type]) {
	var kinds both[*shape.Kind]
	for s, t := range types {
		kinds[s] = &shape.Kind{Name: t.Name, Type: shape.RefTo(t), Contract: c.contracts[s]}
	}
	root := &pair{}
	at := both[node]{{Kind: kinds[older]}, {Kind: kinds[newer]}}
	c.compareUse(root, at, both[*shape.Type]{kinds[older].Type, kinds[newer].Type})
	start := len(c.changes)
	c.listChanges(root, kinds)
	for i := start; i < len(c.changes); i++ {
		change := &c.changes[i]
		if change.Path != "" && change.Path[0] != '(' {
			change.Message = change.Kind + ": " + change.Message
		}
		change.Kind = ""
		change.Path = ""
		change.Witness = nil
		change.Shows = ""
		for s := range change.sides {
			change.sides[s].Kind = nil
			change.sides[s].Place = nil
		}
	}
}

// compareGoImports records an import whose types are now those of another Go package.
func (c *comparison) compareGoImports(specs both[*spec.Spec]) {
	for _, now := range specs[newer].Imports {
		i := slices.IndexFunc(specs[older].Imports, func(im spec.Import) bool { return im.Name == now.Name })
		if i < 0 {
			continue
		}
		old := specs[older].Imports[i]
		// A release does not say where the other contract's folder was, so today's stands in for it.
		usual := "the package in its folder"
		if now.GoDir != "" {
			usual = cmp.Or(godir.ImportPath(now.GoDir), usual)
		}
		paths := both[string]{cmp.Or(old.GoPackage, usual), cmp.Or(now.GoPackage, usual)}
		if paths[older] != paths[newer] && len(old.Types) > 0 {
			c.record(Change{Sort: CodeChanged}, "In Go, the types of %s come from %s in place of %s.", now.Name, paths[newer], paths[older])
		}
	}
}
