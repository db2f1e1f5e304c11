package project

import (
	"fmt"
	"go/types"
	"strings"
	"testing"

	"golang.org/x/tools/go/packages"

	"github.com/envgen/envgen/internal/testing/baseline"
)

// TestPublicAPI includes the bundled and golden packages, which stand for the generated API.
func TestPublicAPI(t *testing.T) {
	loaded, err := packages.Load(&packages.Config{Dir: root, Mode: packages.NeedName | packages.NeedTypes},
		"./...", "./testdata/golden/tour", "./testdata/golden/features")
	must(t, err)
	if packages.PrintErrors(loaded) > 0 {
		t.FailNow()
	}
	var features []string
	for _, pkg := range loaded {
		if pkg.Name == "main" || strings.Contains(pkg.PkgPath, "/internal/") {
			continue
		}
		for _, name := range pkg.Types.Scope().Names() {
			for _, feature := range featuresOf(pkg.Types.Scope().Lookup(name)) {
				features = append(features, strings.TrimPrefix(pkg.PkgPath, module+"/")+": "+feature)
			}
		}
	}
	baseline.Hold(t, "testdata/api.txt", features, *update)
}

// featuresOf lists what a program can rely on, so that an addition adds a line and a break removes one.
func featuresOf(object types.Object) []string {
	if !object.Exported() {
		return nil
	}
	name, show := object.Name(), func(t types.Type) string { return typeText(t, object.Pkg()) }
	switch object := object.(type) {
	case *types.Const:
		features := []string{fmt.Sprint("const ", name, " ", show(object.Type()))}
		if _, isMember := object.Type().(*types.Named); isMember {
			features[0] += " = " + object.Val().ExactString()
		}
		return features
	case *types.Var:
		return []string{fmt.Sprint("var ", name, " ", show(object.Type()))}
	case *types.Func:
		return []string{"func " + name + strings.TrimPrefix(show(object.Type()), "func")}
	}
	var features []string
	switch underlying := object.Type().Underlying().(type) {
	case *types.Struct:
		features = append(features, "type "+name+" struct")
		if types.Comparable(underlying) {
			features = append(features, "type "+name+" is comparable")
		}
		for field := range underlying.Fields() {
			if field.Exported() {
				features = append(features, fmt.Sprint("field ", name, ".", field.Name(), " ", show(field.Type())))
			}
		}
	default:
		features = append(features, fmt.Sprint("type ", name, " ", show(underlying)))
	}
	for _, receiver := range []string{"", "*"} {
		t := object.Type()
		if receiver == "*" {
			t = types.NewPointer(t)
		}
		for method := range types.NewMethodSet(t).Methods() {
			onValue := types.NewMethodSet(object.Type()).Lookup(object.Pkg(), method.Obj().Name()) != nil
			if method.Obj().Exported() && onValue == (receiver == "") {
				features = append(features, fmt.Sprint("method (", receiver, name, ") ", method.Obj().Name(), strings.TrimPrefix(show(method.Type()), "func")))
			}
		}
	}
	return features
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
