// Package fromgo writes a spec for the JSON that Go structs stand for. It is apart from package
// importer because it needs go/packages and the go command.
package fromgo

import (
	"context"
	"errors"
	"fmt"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/envgen/envgen/internal/gocode/goname"
	"github.com/envgen/envgen/internal/gocode/gopkg"
	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/envelope/shape"
	"github.com/envgen/envgen/spec/importer"
	"github.com/envgen/envgen/spec/importer/internal/logic"
	"github.com/envgen/envgen/spec/importer/internal/pipeline"
	"github.com/envgen/envgen/spec/internal/suggest"
)

// Types returns, as YAML, a spec with a kind for each of the named structs. pkg is an import path or
// a folder such as ./agent, as the go command sees it from dir. The package need not compile. The
// generated fields keep their Go types and tags, and a comment in the spec names any that cannot. If a
// type cannot be imported exactly, the error is an *importer.Error.
func Types(ctx context.Context, dir, pkg string, names ...string) ([]byte, error) {
	if len(names) == 0 {
		return nil, errors.New("name at least one type to import")
	}
	loaded, err := gopkg.Load(ctx, dir, pkg)
	if err != nil {
		return nil, err
	}
	d := &describer{Package: loaded, dir: dir, definitions: jsontree.NewObject(), places: map[string]token.Pos{}}
	var roots []*types.Named
	for _, name := range names {
		root, err := findStruct(loaded, name)
		if err != nil {
			return nil, err
		}
		if !slices.Contains(roots, root) {
			roots = append(roots, root)
			d.define(root) // The kinds get their names before types of other packages can.
		}
	}
	d.describeAll()

	yaml, problems := pipeline.Run(pipeline.Job{
		Files: []logic.File{{Root: object("$defs", d.definitions)}},
		Choose: func(document *logic.Document) (contract string, kinds []pipeline.Entry) {
			for _, root := range roots {
				kinds = append(kinds, kindFor(document.Files[0].At("$defs").At(d.define(root)), kinds))
			}
			return loaded.Types.Name(), kinds
		},
		Finish: func(kinds []*shape.Type) []string { return d.mapKinds(roots, kinds) },
	})
	for _, p := range problems {
		d.report(d.placeOf(p.Pointer), "%s", p.Message)
	}
	if d.problems != nil {
		return nil, &importer.Error{Problems: d.problems}
	}
	return yaml, nil
}

func findStruct(pkg *gopkg.Package, name string) (*types.Named, error) {
	scope := pkg.Types.Scope()
	declared, ok := scope.Lookup(name).(*types.TypeName)
	if !ok {
		message := fmt.Sprintf("package %s has no type %s", pkg.Types.Path(), name)
		if near := suggest.Closest(name, scope.Names()); near != "" && near != name {
			message += "; did you mean " + near + "?"
		} else if len(pkg.Errors) > 0 {
			message += "; perhaps because of " + pkg.Errors[0]
		}
		return nil, errors.New(message)
	}
	named, ok := types.Unalias(declared.Type()).(*types.Named)
	if _, isStruct := declared.Type().Underlying().(*types.Struct); !ok || !isStruct {
		return nil, fmt.Errorf("%s is not a named struct, and an envelope is always a JSON object", name)
	}
	if named.TypeParams().Len() > named.TypeArgs().Len() {
		return nil, fmt.Errorf("%s has type parameters; declare one instance of it, as in type Report %[1]s[Data], and import that", name)
	}
	return named, nil
}

func kindFor(definition *logic.Node, earlier []pipeline.Entry) pipeline.Entry {
	entry := pipeline.Entry{Node: definition, Kind: pipeline.Slug(definition.Token), GoName: goname.Type(definition.Token)}
	if entry.Kind == "" || slices.ContainsFunc(earlier, func(other pipeline.Entry) bool { return other.Kind == entry.Kind }) {
		entry.Kind = strings.TrimPrefix(fmt.Sprintf("%s_kind_%d", entry.Kind, len(earlier)+1), "_")
	}
	return entry
}

// placeOf returns the declaration that a JSON pointer into the described schema came from.
func (d *describer) placeOf(pointer string) token.Pos {
	for ; pointer != ""; pointer = pointer[:max(0, strings.LastIndexByte(pointer, '/'))] {
		if pos, ok := d.places[pointer]; ok {
			return pos
		}
	}
	return d.defined[0].Obj().Pos()
}

func (d *describer) report(at token.Pos, format string, args ...any) {
	problem := importer.Problem{Place: gopkg.Relative(d.dir, d.Fset.Position(at)).String(), Message: fmt.Sprintf(format, args...)}
	if !slices.Contains(d.problems, problem) {
		d.problems = append(d.problems, problem)
	}
}
