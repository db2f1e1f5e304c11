package gopkg

import (
	"context"
	"go/token"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"
)

// Clash is a hand-written declaration with a name that generated code declares or imports.
type Clash struct {
	// Owner is the type of which this is a method. It is empty at package level.
	Owner, Name string
	Position    token.Position
}

// Clashes compares the Go files that are about to be written to dir, by name, with those there that
// are not envgen's. The go command runs only if a name is in both, to say whether its file is built.
func Clashes(ctx context.Context, dir string, generated map[string][]byte) ([]Clash, error) {
	var theirs []*sourceFile
	entries, _ := os.ReadDir(dir) // A folder that cannot be read is for the writer to report.
	for _, entry := range entries {
		if name := entry.Name(); isGoFile(name) && generated[name] == nil {
			if file := readSource(filepath.Join(dir, name), nil); !file.ours && len(file.declarations) > 0 {
				theirs = append(theirs, file)
			}
		}
	}
	if theirs == nil {
		return nil, nil
	}
	ours := map[declaration]string{}
	for name, source := range generated {
		if isGoFile(name) {
			file := readSource(name, source)
			for _, d := range file.declarations {
				ours[d.declaration] = file.packageName
			}
			for _, name := range file.imports {
				ours[declaration{name: name}] = file.packageName
			}
		}
	}
	var clashes []Clash
	for _, file := range theirs {
		for _, d := range file.declarations {
			// The members of a type that itself clashes add nothing.
			ownType := slices.ContainsFunc(clashes, func(c Clash) bool { return c.Owner == "" && c.Name == d.owner })
			if ours[d.declaration] == file.packageName && !ownType {
				clashes = append(clashes, Clash{d.owner, d.name, d.position})
			}
		}
	}
	if clashes == nil {
		return nil, nil
	}
	// Outside a module or without the go command, every file counts as built.
	listed, _ := load(&packages.Config{Context: ctx, Dir: dir, Mode: packages.NeedFiles}, ".")
	for _, pkg := range listed {
		for _, ignored := range pkg.IgnoredFiles {
			clashes = slices.DeleteFunc(clashes, func(c Clash) bool { return filepath.Base(c.Position.Filename) == filepath.Base(ignored) })
		}
	}
	return clashes, ctx.Err()
}

func isGoFile(name string) bool {
	return strings.HasSuffix(name, ".go") && !strings.ContainsAny(name[:1], "._") && !strings.Contains(name, "/")
}
