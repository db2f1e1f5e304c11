// Package godir says which Go package a folder holds, or would hold.
package godir

import (
	"go/ast"
	"go/build"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"strings"
)

// Package is what a folder's hand-written Go files say of their package.
type Package struct {
	Name   string
	HasDoc bool
}

// Read looks at the package clauses in dir, which need not exist. With no hand-written file there,
// the name is made from the folder's, or else from fallback.
func Read(dir, fallback string) Package {
	var pkg Package
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		name := entry.Name()
		if !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go") {
			continue
		}
		// This leaves out a generator script marked "go:build ignore".
		if built, _ := build.Default.MatchFile(dir, name); !built {
			continue
		}
		file, err := parser.ParseFile(token.NewFileSet(), filepath.Join(dir, name), nil, parser.PackageClauseOnly|parser.ParseComments)
		if err == nil && !ast.IsGenerated(file) {
			pkg = Package{Name: file.Name.Name, HasDoc: pkg.HasDoc || file.Doc != nil}
		}
	}
	absolute, _ := filepath.Abs(dir)
	for _, source := range []string{filepath.Base(absolute), fallback, "contract"} {
		if name := packageName(source); pkg.Name == "" && token.IsIdentifier(name) && name != "main" && name != "init" {
			pkg.Name = name
		}
	}
	return pkg
}

func packageName(text string) string {
	return strings.Map(func(r rune) rune {
		if 'a' <= r && r <= 'z' || '0' <= r && r <= '9' {
			return r
		}
		return -1
	}, strings.ToLower(text))
}
