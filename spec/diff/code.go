package diff

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/envgen/envgen/internal/gocode/goname"
	"github.com/envgen/envgen/runtime/envelope/shape"
	"github.com/envgen/envgen/spec"
	"github.com/envgen/envgen/spec/diff/internal/api"
)

// This file holds the generated code to its promise: below major, what compiled against it still
// compiles. Every language counts, whatever the spec's targets, since a consumer chooses its own.

// generated is a target's package in both versions.
type generated struct {
	target, language string
	packages         both[*api.Package]
	failures         both[error]
}

// generate starts to build the packages of both versions, and returns what waits for them.
func generate(specs both[*spec.Spec]) (wait func() []*generated) {
	all := []*generated{{target: "go", language: "Go"}, {target: "ts", language: "TypeScript"}, {target: "python", language: "Python"}}
	if text := specs[older].Bundle(); text != nil && bytes.Equal(text, specs[newer].Bundle()) {
		all = nil // One text gives one API.
	}
	var running sync.WaitGroup
	for _, g := range all {
		for s := range specs {
			running.Go(func() { g.packages[s], g.failures[s] = api.Of(specs[s], g.target) })
		}
	}
	return func() []*generated {
		running.Wait()
		return all
	}
}

// losses returns the names that go away, and those that stay with another type.
func (g *generated) losses() (gone, retyped []api.Name) {
	before, after := g.packages[older], g.packages[newer]
	for _, name := range before.Names {
		if !after.Has(name) {
			gone = append(gone, name)
		} else if before.Types[name] != after.Types[name] {
			retyped = append(retyped, name)
		}
	}
	return gone, retyped
}

// compareCode records the breaks of the generated code that no other change accounts for. It returns
// all the Go names that go away.
func (c *comparison) compareCode(all []*generated) (goneNames []string) {
	// reshaped has the Go types that go away or lose a name, which their twins in other languages do too.
	// It has the lost methods and fields behind a dot.
	reshaped := map[string]bool{}
	for _, g := range all {
		switch {
		case g.failures[older] != nil:
			// Nobody has code for a package that could not be generated.
		case g.failures[newer] != nil:
			c.record(Change{Sort: NameRemoved}, "The %s package can no longer be generated: %v.", g.language, g.failures[newer])
		case g.target == "go":
			gone, retyped := g.losses()
			c.compareGo(g.packages, gone, retyped)
			for _, name := range gone {
				goneNames = append(goneNames, name.String())
				reshaped[fold(cmp.Or(name.Owner, name.Name))] = true
				reshaped["."+fold(name.Name)] = true
			}
		default:
			c.compareExports(g, reshaped)
		}
	}
	return goneNames
}

func (c *comparison) compareGo(packages both[*api.Package], gone, retyped []api.Name) {
	origins := both[map[api.Name]any]{originsOf(c.contracts[older]), originsOf(c.contracts[newer])}
	removed, broken := c.removedNodes(), c.brokenNodes()
	var nodes []any
	unexplained := map[any][]string{}
	for _, name := range gone {
		origin := origins[older][name]
		ownerGoes := name.Owner != "" && !packages[newer].Has(api.Name{Name: name.Owner})
		if ownerGoes || removed[origin] {
			continue
		}
		if unexplained[origin] == nil {
			nodes = append(nodes, origin)
		}
		unexplained[origin] = append(unexplained[origin], name.String())
	}
	for _, origin := range nodes {
		change := c.changeAt(NameRemoved, both[any]{origin})
		if names := unexplained[origin]; len(names) == 1 {
			c.record(change, "The generated Go name %s goes away.", names[0])
		} else {
			c.record(change, "The generated Go names %s go away.", strings.Join(names, ", "))
		}
	}
	for _, name := range retyped {
		if origin := origins[older][name]; !removed[origin] && !broken[origin] {
			change := c.changeAt(CodeChanged, both[any]{origin, origins[newer][name]})
			was, now := withoutSharedTag(packages[older].Types[name], packages[newer].Types[name])
			c.record(change, "In Go, %s changes from %s to %s.", name, was, now)
		}
	}
	// Beside another break, this one is not worth a line.
	if !slices.ContainsFunc(c.changes, func(change Change) bool { return change.Bump == Major }) {
		c.compareComparable(packages, origins)
	}
}

func (c *comparison) compareComparable(packages both[*api.Package], origins both[map[api.Name]any]) {
	still := map[string]bool{}
	for _, name := range packages[newer].Comparable {
		still[name] = true
	}
	lost := slices.DeleteFunc(slices.Clone(packages[older].Comparable), func(name string) bool { return still[name] })
	if len(lost) == 0 {
		return
	}
	first := api.Name{Name: lost[0]}
	c.record(c.changeAt(CodeChanged, both[any]{origins[older][first], origins[newer][first]}),
		"In Go, a first slice or map comes into %s, so code that compares one with == or uses it as a map's key stops compiling.",
		strings.Join(lost, " and "))
}

// withoutSharedTag drops the struct tag from two types of a field, unless it is what differs.
func withoutSharedTag(was, now string) (string, string) {
	oldType, oldTag, _ := strings.Cut(was, " `")
	newType, newTag, _ := strings.Cut(now, " `")
	if oldTag == newTag {
		return oldType, newType
	}
	return was, now
}

// originsOf returns the part of the contract that each Go name comes from.
func originsOf(contract *shape.Contract) map[api.Name]any {
	origins := map[api.Name]any{}
	for _, name := range goname.List(contract) {
		origins[api.Name{Owner: name.Owner, Name: name.Name}] = name.Node
	}
	return origins
}

// changeAt returns a change that is about a part of each version. Either may be nil.
func (c *comparison) changeAt(sort Sort, parts both[any]) Change {
	change := Change{Sort: sort}
	for s, part := range parts {
		switch part := part.(type) {
		case *shape.Kind:
			change.Kind = part.Name
			change.sides[s].Kind = part
			change.sides[newer].Kind = c.contracts[newer].Kind(part.Name)
		case *shape.Type:
			change.sides[s].Type = part
		case *shape.Field:
			change.sides[s].Field = part
		case *shape.Member:
			change.sides[s].Member = part
		}
	}
	return change
}

// compareExports records what the TypeScript or the Python package loses, apart from the reshaped types.
func (c *comparison) compareExports(g *generated, reshaped map[string]bool) {
	followsGo := func(name api.Name) bool {
		text := fold(cmp.Or(name.Owner, name.Name))
		for start := range len(text) {
			for end := start + 1; end <= len(text); end++ {
				if reshaped[text[start:end]] {
					return true
				}
			}
		}
		return reshaped["."+text]
	}
	gone, retyped := g.losses()
	for _, name := range slices.DeleteFunc(gone, followsGo) {
		c.record(Change{Sort: NameRemoved}, "The generated %s name %s goes away.", g.language, name)
	}
	for _, name := range slices.DeleteFunc(retyped, followsGo) {
		was, now := g.packages[older].Types[name], g.packages[newer].Types[name]
		c.record(Change{Sort: CodeChanged}, "In %s, %s changes from %s to %s.", g.language, name, was, now)
	}
}

// fold makes one text of the ways in which the languages spell a name.
func fold(name string) string { return strings.ToLower(strings.ReplaceAll(name, "_", "")) }
