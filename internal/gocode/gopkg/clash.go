package gopkg

import (
	"context"
	"go/parser"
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
	theirs := slices.DeleteFunc(handWritten(dir), func(file *sourceFile) bool { return generated[filepath.Base(file.name)] != nil })
	if len(theirs) == 0 {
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

// Declared returns the names that the files in dir which are not envgen's declare for the package
// of the given name. A method is Type.Method.
func Declared(dir, packageName string) map[string]bool {
	names := map[string]bool{}
	for _, file := range handWritten(dir) {
		for _, d := range file.declarations {
			if file.packageName == packageName {
				names[strings.TrimPrefix(d.owner+"."+d.name, ".")] = true
			}
		}
	}
	return names
}

func handWritten(dir string) (files []*sourceFile) {
	entries, _ := os.ReadDir(dir) // A folder that cannot be read is for the writer to report.
	for _, entry := range entries {
		if !isGoFile(entry.Name()) {
			continue
		}
		name := filepath.Join(dir, entry.Name())
		// The head tells that a file is envgen's, which saves parsing the longest ones.
		head, _ := parser.ParseFile(token.NewFileSet(), name, nil, parser.PackageClauseOnly|parser.ParseComments)
		if head != nil && byEnvgen(head) {
			continue
		}
		if file := readSource(name, nil); len(file.declarations) > 0 {
			files = append(files, file)
		}
	}
	return files
}

func isGoFile(name string) bool {
	return strings.HasSuffix(name, ".go") && !strings.ContainsAny(name[:1], "._") && !strings.Contains(name, "/")
}
