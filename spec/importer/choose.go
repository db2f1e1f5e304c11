package importer

import (
	"cmp"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/envgen/envgen/internal/gocode/goname"
	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/spec/importer/internal/logic"
	"github.com/envgen/envgen/spec/importer/internal/pipeline"
	"github.com/envgen/envgen/spec/internal/suggest"
)

// chooser decides which parts of the files become kinds, and names them.
type chooser struct {
	Options
	filenames []string
	entries   []pipeline.Entry
}

func (c *chooser) choose(d *logic.Document) (contract string, entries []pipeline.Entry) {
	if c.Definitions == nil {
		c.chooseFiles(d)
	}
	for _, name := range c.Definitions {
		c.chooseDefinition(d, name)
	}
	if len(c.entries) == 1 && c.entries[0].Kind != "" {
		if c.Kind != "" {
			c.entries[0] = pipeline.Entry{Node: c.entries[0].Node, Kind: c.Kind}
		}
		return c.entries[0].Kind, c.entries
	}
	return cmp.Or(c.Kind, stemOf(c.filenames[0])), c.entries
}

func stemOf(filename string) string {
	stem, _, _ := strings.Cut(filepath.Base(filename), ".")
	return pipeline.Slug(stem)
}

func (c *chooser) chooseFiles(d *logic.Document) {
	for i, root := range d.Files {
		switch {
		case !root.IsData():
			c.addKind(root, "", pipeline.Slug(root.Text("title")), stemOf(c.filenames[i]))
		case len(root.Definitions()) == 0:
			d.Report(root.Pointer(), "nothing here says what a document must be; a schema has a keyword such as type, properties or $ref at its top")
		}
	}
	if c.entries == nil && d.Problems == nil {
		d.Report(d.Files[0].Pointer(), "there are only definitions here; choose some with --def: %s", listOf(definitionNames(d)))
	}
}

func (c *chooser) chooseDefinition(d *logic.Document, name string) {
	var found []*logic.Node
	for _, root := range d.Files {
		for _, n := range root.Definitions() {
			if n.Token == name && !slices.Contains(found, n.Original()) {
				found = append(found, n.Original())
			}
		}
	}
	switch {
	case len(found) == 0:
		names := definitionNames(d)
		hint := "the definitions are " + listOf(names)
		if near := suggest.Closest(name, names); near != "" {
			hint = "did you mean " + near + "?"
		}
		d.Report(d.Files[0].Pointer(), "there is no definition %q; %s", name, hint)
	case len(found) > 1:
		d.Report(found[1].Pointer(), "this differs from %s; import one of the two files", found[0].Pointer())
	case slices.ContainsFunc(c.entries, func(e pipeline.Entry) bool { return e.Node == found[0] }):
	case isOfObjects(found[0]):
		c.addKind(found[0], goname.Type(name), pipeline.Slug(name))
	default:
		c.entries = append(c.entries, pipeline.Entry{Node: found[0]})
	}
}

// isOfObjects takes a schema that has properties and leaves its type open for one of objects, as at a root.
func isOfObjects(n *logic.Node) bool {
	set := n.Set()
	for jsonType, f := range set {
		if jsontree.Type(jsonType) != jsontree.Object && f != logic.False {
			return n.Get("type") == nil && n.Get("properties") != nil
		}
	}
	return set[jsontree.Object] != logic.False
}

// addKind takes the first of the names that is free, or else numbers one.
func (c *chooser) addKind(n *logic.Node, goName string, names ...string) {
	isFree := func(name string) bool {
		return name != "" && !slices.ContainsFunc(c.entries, func(e pipeline.Entry) bool { return e.Kind == name })
	}
	base := cmp.Or(cmp.Or(names...), "report")
	names = append(names, base)
	for number := 2; !slices.ContainsFunc(names, isFree); number++ {
		names = []string{base + "_" + strconv.Itoa(number)}
	}
	c.entries = append(c.entries, pipeline.Entry{Node: n, Kind: names[slices.IndexFunc(names, isFree)], GoName: goName})
}

func definitionNames(d *logic.Document) (names []string) {
	for _, root := range d.Files {
		for _, n := range root.Definitions() {
			names = append(names, n.Token)
		}
	}
	return names
}

func listOf(names []string) string {
	const mostListed = 10
	switch {
	case len(names) == 0:
		return "none"
	case len(names) > mostListed:
		return strings.Join(names[:mostListed], ", ") + " and " + strconv.Itoa(len(names)-mostListed) + " more"
	}
	return strings.Join(names, ", ")
}
