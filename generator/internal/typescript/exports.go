package typescript

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/envgen/envgen/runtime/envelope"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

// exports lists what index.js exports and index.d.ts declares.
type exports struct {
	Contract *shape.Contract
	// RuntimeTypes are those whose names the contract has not taken.
	RuntimeTypes string
	Kinds        []kindExport
	Enums        []enumExport
	Predicates   []predicateExport
	ShortNames   []*shortName

	// owners says what each name stands for.
	owners  map[string]string
	clashes []error
}

type kindExport struct {
	Name, Doc, Type                          string
	Value, Parse, Decode, Validate           string
	Example, Prompt, SystemPrompt, ShapeText string
}

// enumExport is an enum or one of its groups.
type enumExport struct {
	Type                             *shape.Type
	Members                          []string
	Doc, List, Guard, Narrowed, Info string
}

type predicateExport struct {
	Name, Doc, Type  string
	TypeIndex, Index int
}

// shortName is isTerminal beside isStateTerminal. It exists where it can mean only one thing: one
// group, one predicate, or a predicate that several objects inherit.
type shortName struct {
	Name, For, Doc string
	// narrowed is set for a group, and types and test for a predicate.
	narrowed  string
	types     []*shape.Type
	test      *shape.Test
	ambiguous bool
}

func (s *shortName) Signature() string {
	if s.test == nil {
		return "(value: unknown): value is " + s.narrowed
	}
	names := make([]string, len(s.types))
	for i, t := range s.types {
		names[i] = t.GoName
	}
	return "(value: " + strings.Join(names, " | ") + "): boolean"
}

func exportsOf(contract *shape.Contract) (*exports, error) {
	e := &exports{Contract: contract, owners: map[string]string{}}
	for _, name := range []string{"contractName", "contractVersion", "isReadableVersion", "extractLastJsonBlock", "kinds"} {
		e.claim(name, "every package")
	}
	for _, kind := range contract.Kinds {
		e.addKind(kind)
	}
	runtimeTypes := []string{"Accepted", "Json", "Kind", "Options", "Problem", "Refused", "Repair", "Result"}
	for i, t := range contract.Types {
		runtimeTypes = slices.DeleteFunc(runtimeTypes, func(name string) bool { return name == t.GoName })
		if t.Form == shape.Enum {
			e.addEnum(t)
		}
		for j, predicate := range t.Predicates {
			doc := "Reports whether " + predicate.Test.String() + "."
			name := e.claim("is"+t.GoName+predicate.GoName, "the predicate "+predicate.Name+" of "+t.GoName)
			e.Predicates = append(e.Predicates, predicateExport{name, doc, t.GoName, i, j})
			e.offer(&shortName{
				Name:  "is" + predicate.GoName,
				For:   name,
				Doc:   doc,
				types: []*shape.Type{t},
				test:  predicate.Test,
			})
		}
	}
	e.RuntimeTypes = strings.Join(runtimeTypes, ", ")
	e.ShortNames = slices.DeleteFunc(e.ShortNames,
		func(s *shortName) bool { return s.ambiguous || e.owners[s.Name] != "" })
	return e, errors.Join(e.clashes...)
}

func (e *exports) claim(name, owner string) string {
	if earlier, taken := e.owners[name]; taken {
		e.clashes = append(e.clashes,
			fmt.Errorf("the TypeScript name %s is needed by both %s and %s; give one another go_name", name,
				earlier, owner))
	}
	e.owners[name] = owner
	return name
}

func (e *exports) addKind(kind *shape.Kind) {
	typeName := kind.Type.Target.GoName
	owner := "the kind " + kind.Name
	texts := envelope.FromShape(kind, "")
	onlyShape := func(_ *envelope.Error, shapeText string) string { return shapeText }
	e.Kinds = append(e.Kinds, kindExport{
		Name: kind.Name, Doc: kind.Doc, Type: typeName,
		Value: e.claim(lowerCamel(typeName)+"Kind", owner), Parse: e.claim("parse"+typeName, owner),
		Decode: e.claim("decode"+typeName, owner), Validate: e.claim("validate"+typeName, owner),
		Example: texts.Example(), Prompt: texts.Prompt(), SystemPrompt: texts.SystemPrompt(),
		ShapeText: texts.WithCorrection(onlyShape).Correction(new(envelope.Error)),
	})
}

func (e *exports) addEnum(t *shape.Type) {
	owner := "the enum " + t.GoName
	prefix := lowerCamel(t.GoName)
	all := enumExport{
		Type:  t,
		Doc:   "Every " + t.GoName + ".",
		List:  e.claim(prefix+"Values", owner),
		Guard: e.claim("is"+t.GoName, owner),
	}
	// A guard narrows to the listed members, which for an open enum are less than its type.
	all.Narrowed = "(typeof " + all.List + ")[number]"
	if t.Open {
		all.Doc = "The listed members of " + t.GoName + ". A later version may have more."
	}
	for _, m := range t.Members {
		all.Members = append(all.Members, m.Value)
		if all.Info == "" && m.Doc+m.Action != "" {
			all.Info = e.claim(prefix+"Info", owner)
		}
	}
	e.Enums = append(e.Enums, all)
	for _, group := range t.Groups {
		owner := "the group " + group.Name + " of " + t.GoName
		list := e.claim(prefix+group.GoName+"Values", owner)
		export := enumExport{
			Members: group.Members, Doc: "The members of " + owner + ".",
			List: list, Guard: e.claim("is"+t.GoName+group.GoName, owner), Narrowed: "(typeof " + list + ")[number]",
		}
		e.Enums = append(e.Enums, export)
		e.offer(&shortName{
			Name:     "is" + group.GoName,
			For:      export.Guard,
			Doc:      "Reports whether a value is in " + owner + ".",
			narrowed: export.Narrowed,
		})
	}
}

func (e *exports) offer(short *shortName) {
	i := slices.IndexFunc(e.ShortNames, func(other *shortName) bool { return other.Name == short.Name })
	if i < 0 {
		e.ShortNames = append(e.ShortNames, short)
		return
	}
	first := e.ShortNames[i]
	first.ambiguous = first.ambiguous || !sameTest(first, short)
	first.types = append(first.types, short.types...)
}

// sameTest reports whether two predicates ask the same of the same fields.
func sameTest(a, b *shortName) bool {
	if a.test == nil || b.test == nil || a.test.String() != b.test.String() {
		return false
	}
	return !slices.ContainsFunc(a.test.Leaves(), func(leaf *shape.Test) bool {
		mine := a.types[0].Field(leaf.Path[0].Key)
		theirs := b.types[0].Field(leaf.Path[0].Key)
		return mine == nil || theirs == nil || mine.Type.Resolve() != theirs.Type.Resolve()
	})
}

// lowerCamel turns DAGDispatch into dagDispatch.
func lowerCamel(goName string) string {
	runes := []rune(goName)
	for i := 0; i < len(runes) && unicode.IsUpper(runes[i]); i++ {
		if i > 0 && i+1 < len(runes) && unicode.IsLower(runes[i+1]) {
			break
		}
		runes[i] = unicode.ToLower(runes[i])
	}
	return string(runes)
}
