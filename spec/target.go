package spec

import (
	"go/token"
	"slices"

	"github.com/envgen/envgen/internal/contract/pkgname"
	"github.com/envgen/envgen/spec/internal/format"
	"github.com/envgen/envgen/spec/internal/yamltree"
)

// Target is one sort of output, with its options.
type Target struct {
	// Name is go, schema, prompt, docs, ts or python.
	Name string
	// Dialects lists further dialects for the schema target.
	Dialects []string
	// Out is the target's folder, if it is not the usual one.
	Out string
	// Package names the Go, npm or Python package.
	Package string
	// Listing is what the ts or python target says of its own package. See [Spec.ListingOf].
	Listing Listing
}

var (
	targetNames   = []string{"go", "schema", "prompt", "docs", "ts", "python"}
	targetOptions = map[string][]string{
		"go": {"out", "package", "optional"}, "schema": {"out", "dialects"}, "prompt": {"out"}, "docs": {"out"},
		"ts": format.Keys[format.PublishedTarget](), "python": format.Keys[format.PublishedTarget](),
	}
	dialects = []string{"2020-12", "draft-07", "openai", "anthropic", "gemini"}
)

func (r *settingsReader) readTargets(n *node) {
	if n == nil {
		return
	}
	entries := n.Entries
	if n.Kind != yamltree.Map {
		entries = r.namedItems(n)
	}
	for _, e := range entries {
		name := r.oneOf(e.Key, "target", targetNames...)
		if name == "" {
			continue
		}
		if slices.ContainsFunc(r.spec.Targets, func(t Target) bool { return t.Name == name }) {
			r.report(at(e.Key), "duplicate", "the target %s comes twice", name).hint("remove one")
		}
		m := r.mapping(e.Value, "the target "+name, targetOptions[name]...)
		target := Target{Name: name, Listing: r.readListing(m)}
		target.Out, _ = r.text(m.get("out"))
		target.Package, _ = r.text(m.get("package"))
		if name == "go" && target.Package != "" && (!token.IsIdentifier(target.Package) || target.Package == "_") {
			r.report(at(m.get("package")), "bad_name", "%s cannot name a Go package", quote(target.Package)).
				hint("use one lower-case word that is not a keyword")
		}
		if name == "python" && target.Package != "" {
			if _, err := pkgname.Python("", target.Package); err != nil {
				r.report(at(m.get("package")), "bad_name", "%s cannot name a Python package", quote(target.Package)).
					hint("use letters, digits and underscores, and no keyword")
			}
		}
		if n := m.get("optional"); n != nil {
			r.optionalInGo = r.goOptional(n, "optional")
		}
		for _, item := range r.items(m.get("dialects")) {
			if dialect := r.oneOf(item, "dialect", dialects...); !slices.Contains(target.Dialects, dialect) {
				target.Dialects = append(target.Dialects, dialect)
			}
		}
		r.spec.Targets = append(r.spec.Targets, target)
		r.spec.Dialects = append(r.spec.Dialects, target.Dialects...)
	}
}

// namedItems reads a list whose items are each a name, or a name with its options below it.
func (r *reader) namedItems(n *node) []entry {
	var entries []entry
	for _, item := range r.items(n) {
		switch {
		case item.Kind != yamltree.Map || len(item.Entries) == 0:
			if _, ok := r.text(item); ok {
				entries = append(entries, entry{Key: item})
			}
		case len(item.Entries) == 1:
			entries = append(entries, item.Entries[0])
		default:
			r.report(at(item.Entries[1].Key), "bad_value", "an item of %s has one name, but this is a second", n.Name()).
				hint("indent an option below %s, or start another item with a dash", item.Entries[0].Key.Text)
		}
	}
	return entries
}
