package generator

import (
	"context"
	"go/types"
	"os"
	"path/filepath"
	"slices"

	"github.com/envgen/envgen/generator/internal/golang"
	"github.com/envgen/envgen/internal/gocode/godir"
	"github.com/envgen/envgen/internal/gocode/goname"
	"github.com/envgen/envgen/internal/gocode/gopkg"
	"github.com/envgen/envgen/runtime/envelope/shape"
	"github.com/envgen/envgen/spec"
)

// checkOwnTypes returns spec.Diagnostics if a go_type of the user's program does not exist, or cannot
// hold its field. Outside a module there is nothing to look at.
func (o *Output) checkOwnTypes(ctx context.Context) error {
	folder, files := o.goFiles()
	self := godir.ImportPath(o.path(folder))
	if len(files) == 0 || self == "" {
		return nil
	}
	c := ownTypeChecker{dir: existingFolder(o.path(folder)), self: self, loaded: map[string]loadedPackage{}}
	var uses []*shape.Type
	goname.EachType(o.spec.Contract, func(t *shape.Type) {
		if goname.IsOwnType(t.GoType) && !slices.Contains(uses, t) {
			uses = append(uses, t)
		}
	})
	var diagnostics spec.Diagnostics
	for _, t := range uses {
		if message, hint := c.mistake(ctx, t, o.spec.Contract); message != "" {
			diagnostics = append(diagnostics, o.spec.Diagnose(o.spec.Position(t), "bad_go_type", message, hint))
		}
	}
	if ctx.Err() != nil || diagnostics == nil {
		return ctx.Err()
	}
	return diagnostics
}

type ownTypeChecker struct {
	// dir is where the go command runs, and self is the import path of the generated package.
	dir, self string
	loaded    map[string]loadedPackage
}

type loadedPackage struct {
	*gopkg.Package
	err error
}

func (c *ownTypeChecker) mistake(ctx context.Context, t *shape.Type, contract *shape.Contract) (message, hint string) {
	importPath, name := goname.SplitType(t.GoType)
	pkg, done := c.loaded[importPath]
	if !done {
		pkg.Package, pkg.err = gopkg.Load(ctx, c.dir, importPath)
		c.loaded[importPath] = pkg
	}
	var own *types.TypeName
	if pkg.err == nil {
		own, _ = pkg.Types.Scope().Lookup(name).(*types.TypeName)
	}
	isSelf := importPath == c.self
	isGenerated := isSelf && slices.ContainsFunc(contract.Types, func(declared *shape.Type) bool { return declared.GoName == name })
	switch {
	case isGenerated && (own == nil || pkg.ByEnvgen(own.Pos())):
		return "", ""
	case pkg.err != nil:
		return "the package of " + t.GoType + " cannot be loaded: " + pkg.err.Error(), "write its whole import path, as an import declaration has it"
	case own == nil || !own.Exported() && !isSelf:
		return "the package " + importPath + " exports no type " + name, "declare it there, or remove go_type"
	}
	if named, ok := own.Type().(*types.Named); ok && named.TypeParams().Len() > 0 {
		return t.GoType + " has type parameters", "declare an alias of one instance, and name that"
	}
	reason := golang.Misfit(own.Type(), t, c.self)
	if reason == "" {
		return "", ""
	}
	_, isScalar := own.Type().Underlying().(*types.Basic)
	if isScalar && t.Resolve().Elem != nil {
		return t.GoType + " " + reason, "for items of that type, give a type under types this go_type, and make a list or a map of it"
	}
	return t.GoType + " " + reason, "choose another Go type, or change the field's type"
}

// existingFolder returns dir, or the nearest folder above it that exists.
func existingFolder(dir string) string {
	for dir != filepath.Dir(dir) {
		if _, err := os.Stat(dir); err == nil {
			break
		}
		dir = filepath.Dir(dir)
	}
	return dir
}
