package project

import (
	"fmt"
	"go/types"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/go/packages"

	"github.com/envgen/envgen/internal/testing/baseline"
)

// TestPublicAPI holds the names that the manual shows, or has shown, to stay as they are. The
// bundled and golden packages stand for the generated API.
func TestPublicAPI(t *testing.T) {
	loaded, err := packages.Load(&packages.Config{Dir: root, Mode: packages.NeedName | packages.NeedTypes},
		"./...", "./testdata/golden/tour", "./testdata/golden/features")
	must(t, err)
	if packages.PrintErrors(loaded) > 0 {
		t.FailNow()
	}
	api := publicAPI{shown: namesInTheManual(t), reached: map[*types.TypeName]bool{}}
	var objects []types.Object
	for _, pkg := range loaded {
		if pkg.Name == "main" || below(pkg.PkgPath, module+"/examples") || strings.Contains(pkg.PkgPath, "/internal/") {
			continue
		}
		for _, name := range pkg.Types.Scope().Names() {
			if object := pkg.Types.Scope().Lookup(name); object.Exported() {
				objects = append(objects, object)
			}
		}
	}
	for _, object := range objects {
		if api.shown.has(object.Pkg().Name(), object.Name()) {
			api.reach(object.Type())
		}
	}
	var all, promised []string
	for _, object := range objects {
		folder := strings.TrimPrefix(object.Pkg().Path(), module+"/")
		for _, f := range featuresOf(object) {
			all = append(all, folder+": "+f.text)
			if api.promises(object, f) {
				promised = append(promised, folder+": "+f.text)
			}
		}
	}
	baseline.HoldSome(t, "testdata/api.txt", all, promised, *update)
}

// publicAPI decides which of the exported names are promised.
type publicAPI struct {
	shown shownNames
	// reached has the types that a reader of the manual gets hold of, by name or through what it shows.
	reached map[*types.TypeName]bool
}

// toolkits serve generated code and envgen itself. Their names are so common that one counts as shown
// only with its package before it.
var toolkits = []string{"shape", "jsontree", "wire"}

// internalType matches a feature that only envgen can use, since it needs a type that is not public.
var internalType = regexp.MustCompile(`\b(worktree|gitrepo|change|state)\.[A-Z]`)

func (a publicAPI) promises(object types.Object, f feature) bool {
	pkg := object.Pkg().Name()
	if slices.Contains(toolkits, pkg) {
		return f.member == "" && a.shown[pkg+"."+object.Name()]
	}
	if internalType.MatchString(f.text) {
		return false
	}
	named, isNamed := types.Unalias(object.Type()).(*types.Named)
	isReached := isNamed && a.reached[named.Obj()]
	if f.member != "" {
		return isReached && a.shown[f.member]
	}
	// The constants of an enum go with their type.
	_, isVariable := object.(*types.Var)
	return a.shown.has(pkg, object.Name()) || isReached && !isVariable
}

// reach follows a type to the types in it, through the fields and methods that the manual shows.
func (a publicAPI) reach(t types.Type) {
	switch t := types.Unalias(t).(type) {
	case *types.Signature:
		for _, variables := range []*types.Tuple{t.Params(), t.Results()} {
			for variable := range variables.Variables() {
				a.reach(variable.Type())
			}
		}
	case *types.Struct:
		for _, field := range fieldsOf(t) {
			if a.shown[field.Name()] {
				a.reach(field.Type())
			}
		}
	case *types.Named:
		pkg := t.Obj().Pkg()
		if a.reached[t.Obj()] || pkg == nil || !below(pkg.Path(), module) {
			return
		}
		a.reached[t.Obj()] = true
		a.reach(t.Underlying())
		for method := range t.Methods() {
			if a.shown[method.Name()] {
				a.reach(method.Type())
			}
		}
	case interface{ Elem() types.Type }:
		a.reach(t.Elem())
	}
}

// feature is one thing that a program can rely on. member names the field or method, if it is one.
type feature struct{ member, text string }

// featuresOf lists them so that an addition adds a line, and a break removes one.
func featuresOf(object types.Object) []feature {
	name := object.Name()
	show := func(t types.Type) string { return typeText(t, object.Pkg()) }
	switch object := object.(type) {
	case *types.Const:
		text := fmt.Sprint("const ", name, " ", show(object.Type()))
		if _, isMember := types.Unalias(object.Type()).(*types.Named); isMember {
			text += " = " + object.Val().ExactString()
		}
		return []feature{{text: text}}
	case *types.Var:
		return []feature{{text: fmt.Sprint("var ", name, " ", show(object.Type()))}}
	case *types.Func:
		return []feature{{text: "func " + name + strings.TrimPrefix(show(object.Type()), "func")}}
	}
	var features []feature
	switch underlying := object.Type().Underlying().(type) {
	case *types.Struct:
		features = append(features, feature{text: "type " + name + " struct"})
		for _, field := range fieldsOf(underlying) {
			if field.Exported() {
				text := fmt.Sprint("field ", name, ".", field.Name(), " ", show(field.Type()))
				features = append(features, feature{field.Name(), text})
			}
		}
	default:
		features = append(features, feature{text: fmt.Sprint("type ", name, " ", show(underlying))})
	}
	onValue := types.NewMethodSet(object.Type())
	for method := range types.NewMethodSet(types.NewPointer(object.Type())).Methods() {
		member := method.Obj().Name()
		receiver := name
		if onValue.Lookup(object.Pkg(), member) == nil {
			receiver = "*" + name
		}
		if method.Obj().Exported() {
			text := fmt.Sprint("method (", receiver, ") ", member, strings.TrimPrefix(show(method.Type()), "func"))
			features = append(features, feature{member, text})
		}
	}
	return features
}

// fieldsOf includes the fields of the structs that a struct embeds, which a program reads as its own.
func fieldsOf(t *types.Struct) (fields []*types.Var) {
	for field := range t.Fields() {
		fields = append(fields, field)
		if inner, isStruct := field.Type().Underlying().(*types.Struct); isStruct && field.Embedded() {
			fields = append(fields, fieldsOf(inner)...)
		}
	}
	return fields
}

// typeText leaves out the names of a function's parameters, which no caller depends on.
func typeText(t types.Type, from *types.Package) string {
	qualify := func(pkg *types.Package) string {
		if pkg == from {
			return ""
		}
		return pkg.Name()
	}
	signature, ok := t.(*types.Signature)
	if !ok {
		return types.TypeString(t, qualify)
	}
	unnamed := func(tuple *types.Tuple) *types.Tuple {
		var variables []*types.Var
		for variable := range tuple.Variables() {
			variables = append(variables, types.NewParam(0, nil, "", variable.Type()))
		}
		return types.NewTuple(variables...)
	}
	var constraints []string
	for parameter := range signature.TypeParams().TypeParams() {
		constraints = append(constraints, parameter.Obj().Name()+" "+types.TypeString(parameter.Constraint(), qualify))
	}
	text := types.TypeString(types.NewSignatureType(nil, nil, nil, unnamed(signature.Params()), unnamed(signature.Results()), signature.Variadic()), qualify)
	if constraints != nil {
		text = "func[" + strings.Join(constraints, ", ") + "]" + strings.TrimPrefix(text, "func")
	}
	return text
}
