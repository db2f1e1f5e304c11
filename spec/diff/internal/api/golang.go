package api

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"
)

// goReader reads the declarations of a Go package. It goes by their syntax, since checking types
// would need the source of every package that they import.
type goReader struct {
	*Package
	declared map[string]declaredType
	// comparable remembers the answer for each declared type.
	comparable map[string]bool
}

// declaredType is a type's declaration, with the import paths of its file by their names.
type declaredType struct {
	*ast.TypeSpec
	imports map[string]string
}

func readGo(p *Package, sources map[string][]byte) error {
	r := goReader{Package: p, declared: map[string]declaredType{}, comparable: map[string]bool{}}
	var files []*ast.File
	for _, name := range slices.Sorted(maps.Keys(sources)) {
		if path.Ext(name) != ".go" || strings.HasSuffix(name, "_test.go") {
			continue
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, sources[name], parser.SkipObjectResolution)
		if err != nil {
			return err
		}
		files = append(files, file)
		imports := importsOf(file)
		for _, spec := range specsOf(file) {
			if t, ok := spec.(*ast.TypeSpec); ok {
				r.declared[t.Name.Name] = declaredType{t, imports}
			}
		}
	}
	for _, file := range files {
		r.addFile(file)
	}
	return nil
}

func importsOf(file *ast.File) map[string]string {
	imports := map[string]string{}
	for _, spec := range file.Imports {
		importPath, _ := strconv.Unquote(spec.Path.Value) // The parser has checked it.
		if spec.Name != nil {
			imports[spec.Name.Name] = importPath
		} else {
			imports[path.Base(importPath)] = importPath
		}
	}
	return imports
}

func specsOf(file *ast.File) (specs []ast.Spec) {
	for _, declaration := range file.Decls {
		if group, ok := declaration.(*ast.GenDecl); ok {
			specs = append(specs, group.Specs...)
		}
	}
	return specs
}

func (r goReader) addFile(file *ast.File) {
	imports := importsOf(file)
	for _, spec := range specsOf(file) {
		switch spec := spec.(type) {
		case *ast.TypeSpec:
			r.addType(spec, imports)
		case *ast.ValueSpec:
			for _, name := range spec.Names {
				r.addExported("", name.Name, r.text(spec.Type, imports))
			}
		}
	}
	for _, declaration := range file.Decls {
		function, ok := declaration.(*ast.FuncDecl)
		if !ok || !function.Name.IsExported() {
			continue
		}
		owner := ""
		if function.Recv != nil {
			owner = baseName(function.Recv.List[0].Type)
		}
		r.addExported(owner, function.Name.Name, r.text(function.Type, imports))
	}
}

func (r goReader) addExported(owner, name, itsType string) {
	if token.IsExported(name) && (owner == "" || token.IsExported(owner)) {
		r.add(owner, name, itsType)
	}
}

func (r goReader) addType(spec *ast.TypeSpec, imports map[string]string) {
	name := spec.Name.Name
	object, isStruct := spec.Type.(*ast.StructType)
	if !isStruct {
		text := r.text(spec.Type, imports)
		if spec.Assign.IsValid() {
			text = "= " + text
		}
		r.addExported("", name, text)
		return
	}
	r.addExported("", name, "struct")
	if spec.Name.IsExported() && r.isComparable(spec.Name) {
		r.Comparable = append(r.Comparable, name)
	}
	for _, field := range object.Fields.List {
		text := r.text(field.Type, imports)
		if field.Tag != nil {
			text += " " + field.Tag.Value
		}
		if field.Names == nil {
			r.addExported(name, baseName(field.Type), text)
		}
		for _, fieldName := range field.Names {
			r.addExported(name, fieldName.Name, text)
		}
	}
}

// baseName returns the name of a receiver's type or of an embedded field.
func baseName(t ast.Expr) string {
	text := types.ExprString(t)
	return text[strings.LastIndexAny(text, "*.")+1:]
}

// text writes a type so that identical types are equal: without aliases and the names of parameters.
func (r goReader) text(t ast.Expr, imports map[string]string) string {
	switch t := t.(type) {
	case nil:
		return ""
	case *ast.Ident:
		if alias, ok := r.declared[t.Name]; ok && alias.Assign.IsValid() {
			return r.text(alias.Type, alias.imports)
		}
	case *ast.SelectorExpr:
		return packageText(imports[types.ExprString(t.X)]) + "." + t.Sel.Name
	case *ast.StarExpr:
		return "*" + r.text(t.X, imports)
	case *ast.Ellipsis:
		return "..." + r.text(t.Elt, imports)
	case *ast.ArrayType:
		return "[" + r.text(t.Len, imports) + "]" + r.text(t.Elt, imports)
	case *ast.MapType:
		return "map[" + r.text(t.Key, imports) + "]" + r.text(t.Value, imports)
	case *ast.IndexExpr:
		return r.text(t.X, imports) + "[" + r.text(t.Index, imports) + "]"
	case *ast.FuncType:
		return "func(" + r.listText(t.Params, imports) + ") (" + r.listText(t.Results, imports) + ")"
	}
	return types.ExprString(t)
}

// packageText shortens the import paths that need no telling apart.
func packageText(importPath string) string {
	if importPath == "encoding/json" || strings.HasPrefix(importPath, "github.com/envgen/envgen/runtime/") {
		return path.Base(importPath)
	}
	return importPath
}

func (r goReader) listText(list *ast.FieldList, imports map[string]string) string {
	if list == nil {
		return ""
	}
	var texts []string
	for _, field := range list.List {
		texts = append(texts, slices.Repeat([]string{r.text(field.Type, imports)}, max(len(field.Names), 1))...)
	}
	return strings.Join(texts, ", ")
}

func (r goReader) isComparable(t ast.Expr) bool {
	switch t := t.(type) {
	case *ast.Ident:
		declaration, isDeclared := r.declared[t.Name]
		if _, known := r.comparable[t.Name]; isDeclared && !known {
			r.comparable[t.Name] = r.isComparable(declaration.Type)
		}
		return !isDeclared || r.comparable[t.Name]
	case *ast.StructType:
		return !slices.ContainsFunc(t.Fields.List, func(f *ast.Field) bool { return !r.isComparable(f.Type) })
	case *ast.IndexExpr:
		return r.isComparable(t.Index) // An Optional holds its value.
	case *ast.SelectorExpr:
		return t.Sel.Name != "RawMessage"
	case *ast.ArrayType:
		return t.Len != nil && r.isComparable(t.Elt)
	case *ast.MapType, *ast.FuncType:
		return false
	}
	return true
}
