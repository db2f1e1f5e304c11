// Package api lists what a contract's generated packages export. It reads the generated code itself,
// so whatever a target learns to write is compared without a rule of its own.
package api

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/envgen/envgen/generator"
	"github.com/envgen/envgen/spec"
)

// Name is an exported name. Owner is the type of which it is a field or a method, if it is one.
type Name struct{ Owner, Name string }

func (n Name) String() string {
	if n.Owner == "" {
		return n.Name
	}
	return n.Owner + "." + n.Name
}

// Package is the API of one generated package.
type Package struct {
	// Names is in the order of the source.
	Names []Name
	// Types has, for each name, as much of its type as must stay the same for its users to compile.
	Types map[Name]string
	// Comparable lists the Go structs that == can compare.
	Comparable []string
}

func (p *Package) add(owner, name, itsType string) {
	key := Name{owner, name}
	if !p.Has(key) {
		p.Names = append(p.Names, key)
	}
	p.Types[key] = itsType
}

// Has reports whether the package exports a name.
func (p *Package) Has(name Name) bool {
	_, ok := p.Types[name]
	return ok
}

var readers = map[string]func(*Package, map[string][]byte) error{"go": readGo, "ts": readTypeScript, "python": readPython}

// Of generates a target, which is go, ts or python, and returns its API.
func Of(s *spec.Spec, target string) (*Package, error) {
	// The result must be the same for a spec and for its frozen copy. So nothing on the disk has a say,
	// and imported types are written out as a release has them.
	alone := *s
	alone.Path = ""
	alone.Imports = nil
	alone.Targets = slices.DeleteFunc(slices.Clone(s.Targets), func(t spec.Target) bool { return t.Name != target })
	for i := range alone.Targets {
		alone.Targets[i].Out = ""
	}
	nowhere := filepath.Join(os.DevNull, "contract")
	output, err := generator.Generate(&alone, generator.Options{Out: nowhere, Targets: []string{target}})
	if err != nil {
		return nil, err
	}
	p := &Package{Types: map[Name]string{}}
	return p, readers[target](p, output.Files)
}
