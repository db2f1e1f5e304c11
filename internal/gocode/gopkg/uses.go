package gopkg

import (
	"cmp"
	"context"
	"fmt"
	"go/ast"
	"go/types"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/tools/go/packages"
)

// Use is a line that mentions a name.
type Use struct {
	// File is relative to the module's root, with slashes.
	File string
	Line int
}

func (u Use) String() string { return fmt.Sprintf("%s:%d", u.File, u.Line) }

// Uses finds where the module around dir, tests included, uses names of the package in dir. A name
// is package-level, as Build, or a field or a method, as Build.Summary. The package need not declare
// the names any more, and nothing has to compile. Files that envgen generated are left out, as are
// those that this platform does not build. The result has each name that is used, in file order.
func Uses(ctx context.Context, dir string, names []string) (map[string][]Use, error) {
	root, importPath, err := findModule(dir)
	if err != nil {
		return nil, err
	}
	inModule := func(filename string) bool { return strings.HasPrefix(filename, root+string(filepath.Separator)) }
	loaded, err := load(&packages.Config{
		Context: ctx, Dir: root, Mode: fromSource | packages.NeedTypesInfo, Tests: true, ParseFile: parseFile(inModule),
	}, "./...")
	if err != nil {
		return nil, err
	}
	uses := map[string][]Use{}
	for _, name := range names {
		uses[name] = nil
	}
	for _, pkg := range loaded {
		finder := useFinder{pkg.TypesInfo, importPath, pkg.PkgPath == importPath}
		for _, file := range pkg.Syntax {
			if finder.Info == nil || byEnvgen(file) || !inModule(pkg.Fset.Position(file.Package).Filename) {
				continue
			}
			finder.inFile(file, func(name string, at *ast.Ident) {
				if found, wanted := uses[name]; wanted {
					position := Relative(root, pkg.Fset.Position(at.Pos()))
					uses[name] = append(found, Use{filepath.ToSlash(position.Filename), position.Line})
				}
			})
		}
	}
	for name, found := range uses {
		slices.SortFunc(found, func(a, b Use) int { return cmp.Or(strings.Compare(a.File, b.File), a.Line-b.Line) })
		// A file is loaded once for its package and once for that package's tests.
		if uses[name] = slices.Compact(found); found == nil {
			delete(uses, name)
		}
	}
	return uses, nil
}

// findModule returns the root of the module that dir is in, and dir's import path.
func findModule(dir string) (root, importPath string, err error) {
	if root, err = filepath.Abs(dir); err == nil {
		root, err = filepath.EvalSymlinks(root)
	}
	for err == nil {
		if goMod, err := os.ReadFile(filepath.Join(root, "go.mod")); err == nil {
			return root, path.Join(modfile.ModulePath(goMod), importPath), nil
		}
		if filepath.Dir(root) == root {
			err = fmt.Errorf("%s is not in a Go module", dir)
		}
		root, importPath = filepath.Dir(root), path.Join(filepath.Base(root), importPath)
	}
	return "", "", err
}

// useFinder recognises the names of one package in the files of that package or another.
type useFinder struct {
	*types.Info
	importPath string
	inside     bool
}

// inFile goes by what stands before a name, since a name that has been removed resolves to nothing.
func (f useFinder) inFile(file *ast.File, found func(name string, at *ast.Ident)) {
	qualified := map[*ast.Ident]bool{}
	member := func(t types.Type, name *ast.Ident) {
		qualified[name] = true
		for _, owner := range f.owners(t, name, map[types.Type]bool{}) {
			found(owner+"."+name.Name, name)
		}
	}
	dotImported := slices.ContainsFunc(file.Imports, func(spec *ast.ImportSpec) bool {
		return spec.Name != nil && spec.Name.Name == "." && strings.Trim(spec.Path.Value, "\"`") == f.importPath
	})
	ast.Inspect(file, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.SelectorExpr:
			left, _ := node.X.(*ast.Ident)
			if imported, ok := f.Uses[left].(*types.PkgName); ok && imported.Imported().Path() == f.importPath {
				found(node.Sel.Name, node.Sel)
			}
			member(f.TypeOf(node.X), node.Sel)
		case *ast.CompositeLit:
			if t := f.TypeOf(node); t != nil && structOf(t) != nil {
				for _, element := range node.Elts {
					if pair, ok := element.(*ast.KeyValueExpr); ok {
						if key, ok := pair.Key.(*ast.Ident); ok {
							member(t, key)
						}
					}
				}
			}
		case *ast.Ident:
			object := f.Uses[node]
			_, declares := f.Defs[node]
			resolved := object != nil && object.Pkg() != nil && object.Pkg().Path() == f.importPath && object.Parent() == object.Pkg().Scope()
			if !qualified[node] && (resolved || object == nil && !declares && (f.inside || dotImported)) {
				found(node.Name, node)
			}
		}
		return true
	})
}

// owners returns the package's types that a selector on t may mean: t itself, or those that it embeds.
func (f useFinder) owners(t types.Type, selector *ast.Ident, seen map[types.Type]bool) (owners []string) {
	if t == nil || seen[t] {
		return nil
	}
	seen[t] = true
	if named, ok := indirect(t).(*types.Named); ok && named.Obj().Pkg() != nil && named.Obj().Pkg().Path() == f.importPath {
		owners = append(owners, named.Obj().Name())
	}
	fields := structOf(t)
	if fields == nil {
		return owners
	}
	if object, path, _ := types.LookupFieldOrMethod(t, true, nil, selector.Name); object != nil {
		if len(path) > 1 {
			owners = append(owners, f.owners(fields.Field(path[0]).Type(), selector, seen)...)
		}
		return owners
	}
	for field := range fields.Fields() {
		if field.Embedded() {
			owners = append(owners, f.owners(field.Type(), selector, seen)...)
		}
	}
	return owners
}

func indirect(t types.Type) types.Type {
	if pointer, ok := types.Unalias(t).(*types.Pointer); ok {
		t = pointer.Elem()
	}
	return types.Unalias(t)
}

func structOf(t types.Type) *types.Struct {
	fields, _ := indirect(t).Underlying().(*types.Struct)
	return fields
}
