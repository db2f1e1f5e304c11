// Package gopkg reads users' Go code, and is the one place that uses go/packages. It takes packages
// as they are: code that does not compile still has names and types, and envgen's stale output
// does not get in the way of hand-written declarations.
package gopkg

import (
	"context"
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"
)

// Package is a package's types, with the comments of its own and its dependencies' declarations.
type Package struct {
	Types *types.Package
	Fset  *token.FileSet
	// Errors are what keeps it from compiling, function bodies aside.
	Errors []string

	files map[*token.File]*ast.File
	docs  map[*ast.File]map[token.Pos]string
}

// Dependencies are checked from source, without their function bodies. That needs no build, so it
// is as quick with a cold cache, and it works where a build would fail.
const fromSource = packages.NeedName | packages.NeedFiles | packages.NeedImports | packages.NeedDeps | packages.NeedSyntax | packages.NeedTypes

// Load returns the one package that an import path or a folder names, as seen from dir.
func Load(ctx context.Context, dir, pattern string) (*Package, error) {
	listed, err := load(&packages.Config{Context: ctx, Dir: dir, Mode: packages.NeedName | packages.NeedFiles}, pattern)
	switch {
	case err != nil:
		return nil, err
	case len(listed) != 1:
		return nil, fmt.Errorf("%s names %d packages, and one is needed", pattern, len(listed))
	case len(listed[0].GoFiles) == 0 && len(listed[0].Errors) > 0:
		return nil, fmt.Errorf("%s: %s", pattern, listed[0].Errors[0].Msg)
	}
	loaded, err := load(&packages.Config{
		Context: ctx, Dir: dir, Mode: fromSource | packages.NeedModule, Overlay: withoutStale(listed[0].GoFiles),
		ParseFile: parseFile(func(string) bool { return false }),
	}, pattern)
	if err != nil {
		return nil, err
	}
	if len(loaded) != 1 || loaded[0].Types == nil {
		return nil, fmt.Errorf("%s could not be loaded", pattern)
	}
	pkg := &Package{Types: loaded[0].Types, Fset: loaded[0].Fset, files: map[*token.File]*ast.File{}, docs: map[*ast.File]map[token.Pos]string{}}
	for _, problem := range loaded[0].Errors {
		if !strings.Contains(problem.Msg, "and not used") {
			pkg.Errors = append(pkg.Errors, problem.Error())
		}
	}
	for p := range packages.Postorder(loaded) {
		for _, file := range p.Syntax {
			if p.Module != nil || p == loaded[0] {
				pkg.files[p.Fset.File(file.FileStart)] = file
			}
		}
	}
	return pkg, nil
}

func load(config *packages.Config, pattern string) ([]*packages.Package, error) {
	loaded, err := packages.Load(config, pattern)
	if config.Context.Err() != nil {
		return nil, config.Context.Err()
	}
	if err != nil {
		message := err.Error()
		if _, stderr, ok := strings.Cut(message, "stderr: "); ok {
			message = stderr
		}
		return nil, errors.New("load " + pattern + ": " + strings.TrimSpace(message))
	}
	return loaded, nil
}

func parseFile(needsBodies func(filename string) bool) func(*token.FileSet, string, []byte) (*ast.File, error) {
	return func(fset *token.FileSet, filename string, source []byte) (*ast.File, error) {
		file, err := parser.ParseFile(fset, filename, source, parser.AllErrors|parser.ParseComments|parser.SkipObjectResolution)
		if file != nil && !needsBodies(filename) {
			for _, decl := range file.Decls {
				if f, ok := decl.(*ast.FuncDecl); ok && f.Body != nil {
					f.Body.List = []ast.Stmt{&ast.ForStmt{For: f.Body.Lbrace, Body: &ast.BlockStmt{}}} // Needs no return.
				}
			}
		}
		return file, err
	}
}

// withoutStale returns an overlay that empties the generated files which do not parse, or which
// disagree with the hand-written ones about the package's name or about who declares what.
func withoutStale(filenames []string) map[string][]byte {
	var generated []*sourceFile
	var packageName string
	declared := map[declaration]bool{}
	for _, filename := range filenames {
		switch file := readSource(filename, nil); {
		case file.generated:
			generated = append(generated, file)
		case file.packageName != "":
			packageName = file.packageName
			for _, d := range file.declarations {
				declared[d.declaration] = true
			}
		}
	}
	overlay := map[string][]byte{}
	for _, file := range generated {
		clashes := slices.ContainsFunc(file.declarations, func(d placed) bool { return declared[d.declaration] })
		if packageName != "" && (file.broken || clashes || file.packageName != packageName) {
			overlay[file.name] = []byte("package " + packageName + "\n")
		}
	}
	return overlay
}

// Doc returns the comment above, or else behind, the type, constant or field that is declared at pos.
// The standard library's comments are left out, since they are about Go and not about the user's data.
func (p *Package) Doc(pos token.Pos) string {
	file := p.files[p.Fset.File(pos)]
	if file == nil {
		return ""
	}
	if p.docs[file] == nil {
		p.docs[file] = comments(file)
	}
	return p.docs[file][pos]
}

// ByEnvgen reports whether pos is in a file that envgen generated.
func (p *Package) ByEnvgen(pos token.Pos) bool {
	file := p.files[p.Fset.File(pos)]
	return file != nil && byEnvgen(file)
}

func comments(file *ast.File) map[token.Pos]string {
	docs := map[token.Pos]string{}
	add := func(names []*ast.Ident, groups ...*ast.CommentGroup) {
		for _, name := range names {
			for _, group := range groups {
				if docs[name.Pos()] == "" {
					docs[name.Pos()] = strings.TrimSpace(group.Text())
				}
			}
		}
	}
	var outer *ast.CommentGroup
	ast.Inspect(file, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.GenDecl:
			if outer = nil; len(node.Specs) == 1 {
				outer = node.Doc
			}
		case *ast.TypeSpec:
			add([]*ast.Ident{node.Name}, node.Doc, outer, node.Comment)
		case *ast.ValueSpec:
			add(node.Names, node.Doc, outer, node.Comment)
		case *ast.Field:
			add(node.Names, node.Doc, node.Comment)
		}
		return true
	})
	return docs
}

// Relative returns a position with its file's name relative to dir, if the file lies below it.
func Relative(dir string, position token.Position) token.Position {
	if dir, err := filepath.Abs(dir); err == nil {
		if name, err := filepath.Rel(dir, position.Filename); err == nil && filepath.IsLocal(name) {
			position.Filename = name
		}
	}
	return position
}
