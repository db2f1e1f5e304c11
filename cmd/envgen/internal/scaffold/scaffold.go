// Package scaffold writes the files that a new contract starts from.
package scaffold

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/envgen/envgen/gen"
	"github.com/envgen/envgen/internal/gocode/godir"
	"github.com/envgen/envgen/internal/release/frozen"
	"github.com/envgen/envgen/internal/system/atomicfile"
	"github.com/envgen/envgen/templates"
)

const commandPath = "github.com/envgen/envgen/cmd/envgen"

// Presets lists the bundled contracts.
func Presets() []string {
	entries, _ := gen.Specs.ReadDir(".")
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name()
	}
	return names
}

// Write puts a spec at specPath and a Go file with its go:generate line beside it, and returns
// their paths. It replaces nothing. The preset may be empty.
func Write(specPath, preset string) ([]string, error) {
	dir := filepath.Dir(specPath)
	if err := frozen.Guard(dir); err != nil {
		return nil, err
	}
	if exists(filepath.Join(dir, frozen.LockFile)) {
		return nil, fmt.Errorf("%s holds a contract that envgen get has pinned; start yours in another folder", dir)
	}
	pkg := godir.Read(dir, preset)
	spec := fmt.Appendf(nil, templates.StarterSpec, pkg.Name)
	if preset != "" {
		if !slices.Contains(Presets(), preset) {
			return nil, fmt.Errorf("there is no preset %q; the presets are %s", preset, strings.Join(Presets(), ", "))
		}
		spec, _ = gen.Specs.ReadFile(preset + "/envgen.yaml")
	}
	arguments := ""
	if name := filepath.Base(specPath); name != "envgen.yaml" {
		arguments = fmt.Sprintf(" --spec %q", name)
	}
	goPath, source := GoFile(dir, pkg, arguments)
	for _, path := range []string{specPath, goPath} {
		if exists(path) {
			return nil, fmt.Errorf("%s exists already", path)
		}
	}
	if err := atomicfile.Write(specPath, spec, 0o666); err != nil {
		return nil, err
	}
	if err := atomicfile.Write(goPath, source, 0o666); err != nil {
		return nil, errors.Join(err, os.Remove(specPath))
	}
	return []string{specPath, goPath}, nil
}

// GoFile returns a path in dir, and the source of a Go file whose go:generate line runs envgen generate.
func GoFile(dir string, pkg godir.Package, arguments string) (path string, source []byte) {
	path = filepath.Join(dir, "generate.go")
	if exists(path) {
		path = filepath.Join(dir, "envgen_generate.go")
	}
	if !pkg.HasDoc { // Linters do not look for a package's comment in generated files.
		source = fmt.Appendf(nil, "// Package %s reads and writes the envelopes that agents end their turns with.\n", pkg.Name)
	}
	return path, fmt.Appendf(source, "package %s\n\n//go:generate %s generate%s\n", pkg.Name, Command(dir), arguments)
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// Command returns how envgen can be started in dir: as the module's tool if it is one.
func Command(dir string) string {
	dir, _ = filepath.Abs(dir)
	data, err := os.ReadFile(filepath.Join(dir, "go.mod"))
	if errors.Is(err, fs.ErrNotExist) && filepath.Dir(dir) != dir {
		return Command(filepath.Dir(dir))
	}
	module, err := modfile.Parse("go.mod", data, nil)
	if err == nil && slices.ContainsFunc(module.Tool, func(tool *modfile.Tool) bool { return tool.Path == commandPath }) {
		return "go tool envgen"
	}
	return "envgen"
}
