package envelope

import (
	"errors"
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

// WithChoices returns a kind in which the string at a path, such as assignee or findings[].file, must
// be one of the values. Its prompt, its schemas and its corrections show an enum there. The path may
// also name a list of strings, or an enum that is to have fewer members. A field whose default is not
// among the values becomes required, so that no other value can be read.
func (k *Kind[T]) WithChoices(path string, values ...string) (*Kind[T], error) {
	kind := k.editable()
	if err := restrict(kind, path, values); err != nil {
		return nil, fmt.Errorf("choices of %s: %w", path, err)
	}
	return k.edited(kind), nil
}

func restrict(kind *shape.Kind, path string, values []string) error {
	if len(values) == 0 {
		return errors.New("there are none; give at least one")
	}
	place, types, err := stringsAt(kind.Type, path)
	if err != nil {
		return err
	}
	enums := map[*shape.Type]*shape.Type{}
	for _, t := range types {
		if enums[t], err = enumOf(t, values, kind.Contract); err != nil {
			return err
		}
	}
	asEnum := func(t *shape.Type) *shape.Type { return enums[t] }
	dropUnfitDefault := func(f *shape.Field) {
		if f.Default != nil && !isValid(f.Type, f.Default, kind.Contract) {
			f.Default = nil
		}
	}
	kind.Type = place.Replace(kind.Type, asEnum, dropUnfitDefault)
	kind.Example = exampleWithChoices(kind, place, values)
	return nil
}

// stringsAt follows a path, and goes on into the lists at its end.
func stringsAt(root *shape.Type, path string) (shape.Path, []*shape.Type, error) {
	place, err := shape.ParsePath(path)
	if err != nil {
		return nil, nil, err
	}
	types, err := place.Types(root)
	for entered := []*shape.Type{}; err == nil && types[0].Resolve().Form == shape.List; {
		if slices.Contains(entered, types[0]) {
			break // The list holds only itself.
		}
		entered = append(entered, types[0])
		place = append(place, shape.Step{Each: true})
		types, err = place.Types(root)
	}
	return place, types, err
}

// enumOf returns the type that has only the given ones of t's values, and null if t has it.
func enumOf(t *shape.Type, values []string, contract *shape.Contract) (*shape.Type, error) {
	resolved := t.Resolve()
	if resolved.Form != shape.String && resolved.Form != shape.Enum {
		return nil, fmt.Errorf("only a string can have choices, and this is %s", phrase(t, contract, true))
	}
	enum := &shape.Type{Form: shape.Enum, Doc: resolved.Doc}
	seen := map[string]bool{}
	for _, value := range values {
		if !utf8.ValidString(value) {
			return nil, fmt.Errorf("%q is not UTF-8", value)
		}
		if _, problems := CheckValue(t, jsontree.NewString(value), contract); problems != nil {
			return nil, errors.New(problems[0].Message)
		}
		member := resolved.Member(value)
		if member == nil && resolved.Form == shape.Enum {
			return nil, fmt.Errorf("%q is no member of the enum", value) // An open one lets any string be stored.
		}
		if member == nil {
			member = &shape.Member{Value: value}
		}
		if !seen[value] {
			enum.Members = append(enum.Members, member)
		}
		seen[value] = true
	}
	use := shape.RefTo(enum)
	use.Nullable = t.AdmitsNull()
	return use, nil
}

// exampleWithChoices puts choices into the kind's example, the first ones with which it keeps the rules.
func exampleWithChoices(kind *shape.Kind, place shape.Path, values []string) *Document {
	starting := func(first int) *Document {
		example := kind.Example.Clone()
		for i, v := range place.Select(example) {
			if v.Is(jsontree.String) {
				v.Text = values[(first+i)%len(values)] // The items of a list may have to differ.
			}
		}
		return example
	}
	if isValid(kind.Type, kind.Example, kind.Contract) {
		return kind.Example
	}
	for first := range values {
		if example := starting(first); isValid(kind.Type, example, kind.Contract) {
			return example
		}
	}
	return starting(0)
}

func isValid(t *shape.Type, v *Document, contract *shape.Contract) bool {
	_, problems := CheckValue(t, v, contract)
	return problems == nil
}
