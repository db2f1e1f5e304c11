package spec

import (
	"errors"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/module"

	"github.com/envgen/envgen/internal/gocode/goname"
	"github.com/envgen/envgen/internal/release/frozen"
	"github.com/envgen/envgen/runtime/envelope/shape"
	"github.com/envgen/envgen/spec/internal/format"
	"github.com/envgen/envgen/spec/internal/syntax"
	"github.com/envgen/envgen/spec/internal/yamltree"
)

// maxImportDepth ends a circle of imports that links to folders hide.
const maxImportDepth = 32

// Import is an entry under "imports". The types that the spec uses of it are among the contract's own.
type Import struct {
	// Name is what the spec calls the other contract.
	Name string
	// Types holds the declared types that were copied from it. The Go name of each, and of each member
	// of an enum, is the one in the other contract behind GoPrefix.
	Types    []*shape.Type
	GoPrefix string
	// GoPackage is the import path of the other contract's Go package, if the spec names one.
	GoPackage string
	// GoDir is the folder in which the other contract has its Go package. It is empty if it has none.
	GoDir string
	// Bundled is set if the spec is a bundle, which depends on nothing outside itself.
	Bundled bool
}

// importReader loads the contracts that a spec imports.
type importReader struct {
	*library
	// from is the key of the spec.
	from string
}

var importKeys = format.Keys[format.Import]()

func (r *importReader) readImports(n *node) (all []*imported) {
	entries, _ := r.entries(n, "imports")
	for _, e := range entries {
		if !syntax.IsName(e.Key.Text) || strings.Contains(e.Key.Text, ".") {
			r.report(at(e.Key), "bad_name", "%s cannot name an import", quote(e.Key.Text)).
				hint("use one word of letters, digits and _, and no name of a built-in type")
		}
		all = append(all, r.readImport(e))
	}
	return all
}

func (r *importReader) readImport(e entry) *imported {
	m := mapping{entries: map[string]entry{"spec": e}}
	if e.Value.Kind == yamltree.Map {
		m = r.mapping(e.Value, "an import", importKeys...)
	}
	im := &imported{Import: Import{Name: e.Key.Text, GoPrefix: goname.Exported(e.Key.Text), Bundled: r.bundled}}
	if goPackage, ok := r.text(m.get("go_package")); ok {
		im.GoPackage = goPackage
		if module.CheckImportPath(goPackage) != nil {
			r.report(at(m.get("go_package")), "bad_value", "%s is not the import path of a Go package", quote(goPackage)).
				hint("write one such as example.com/contracts/common")
		}
	}
	if m.get("spec") == nil && !m.flawed {
		r.report(at(e.Key), "missing_key", "the import %s has no spec", im.Name).
			hint("add spec, with the path of the other contract")
	}
	if written, ok := r.relativePath(m.get("spec")); ok {
		r.loadImport(im, m.get("spec"), path.Join(path.Dir(r.from), written))
	}
	return im
}

// loadImport gives an import its contract, unless that has a mistake.
func (r *importReader) loadImport(im *imported, n *node, key string) {
	if !slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(path.Ext(key))) {
		key = path.Join(key, DefaultName)
	}
	found, text, err := findSpec(key, r.read)
	if errors.Is(err, fs.ErrNotExist) && !r.bundled {
		found = key
		text, err = r.readPinned(key)
	}
	if errors.Is(err, fs.ErrNotExist) {
		r.report(at(n), "bad_import", "there is no spec at %s", r.label(key)).
			hint("name a spec, its folder or a folder that envgen get has filled, from this spec's folder")
		return
	} else if err != nil {
		r.report(at(n), "bad_import", "cannot import %s: %v", r.label(key), err)
		return
	}
	if r.closesCircle(n, found) {
		return
	}
	im.from = r.load(found, text)
	if im.from != nil && !r.bundled {
		im.GoDir = r.goDir(found, im.from.spec)
	}
}

// goDir returns the folder in which envgen generate puts the Go package of an imported spec, or "".
func (r *importReader) goDir(key string, s *Spec) string {
	dir := filepath.Dir(r.nameOf(key))
	i := slices.IndexFunc(s.Targets, func(t Target) bool { return t.Name == "go" })
	switch {
	case r.pins[key] != "":
		return dir // The owner's targets do not apply to a consumer.
	case frozen.IsRelease(dir) || i < 0 && len(s.Targets) > 0:
		return ""
	case i < 0:
		return dir
	}
	return filepath.Join(dir, filepath.FromSlash(s.Targets[i].Out))
}

// closesCircle reports the import of a spec that is itself waiting for this one.
func (r *importReader) closesCircle(n *node, key string) bool {
	start := slices.IndexFunc(r.chain, func(waiting string) bool { return r.sameFile(waiting, key) })
	if start < 0 && len(r.chain) >= maxImportDepth {
		r.report(at(n), "limit", "imports nest deeper than %d contracts", maxImportDepth).
			hint("look for a circle through a link")
		return true
	}
	if start < 0 {
		return false
	}
	var circle []string
	for _, step := range append(slices.Clone(r.chain[start:]), r.chain[start]) {
		circle = append(circle, r.label(step))
	}
	r.report(at(n), "import_cycle", "the imports go round in a circle: %s", strings.Join(circle, " > ")).
		hint("move the types that they share into a third contract, and import that")
	return true
}
