package citation

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

// Citation is one place that an envelope cites, as the agent wrote it. A part that it left out is empty.
type Citation struct{ Path, Line, Quote string }

// Fields says where an envelope keeps the parts of its citations. Line and Quote may be nil.
type Fields struct{ Path, Line, Quote shape.Path }

func (f Fields) all() [3]shape.Path { return [...]shape.Path{f.Path, f.Line, f.Quote} }

// listOf returns the part of a path up to its last list.
func listOf(path shape.Path) shape.Path {
	for len(path) > 0 && !path[len(path)-1].Each {
		path = path[:len(path)-1]
	}
	return path
}

// innermost returns the list that has one item for each citation.
func (f Fields) innermost() shape.Path {
	var list shape.Path
	for _, path := range f.all() {
		if len(listOf(path)) > len(list) {
			list = listOf(path)
		}
	}
	return list
}

// Validate refuses fields in different lists, whose items could not be paired.
func (f Fields) Validate() error {
	innermost := f.innermost()
	for _, path := range f.all() {
		if list := listOf(path); !slices.Equal(list, innermost[:len(list)]) {
			return fmt.Errorf("citations_exist cannot pair %s with the items of %s; keep a citation's parts in one list", path, innermost)
		}
	}
	return nil
}

// defaultsToEmpty reports a field whose default is "", so that an empty value is one that was left out.
func defaultsToEmpty(kind *shape.Type, path shape.Path) bool {
	holders, _ := path[:len(path)-1].Types(kind) // The spec's loader has checked the path.
	for _, holder := range holders {
		for _, object := range holder.Objects() {
			if field := object.Field(path[len(path)-1].Key); field != nil && field.Default.Is(jsontree.String) && field.Default.Text == "" {
				return true
			}
		}
	}
	return false
}

// Select returns the citations of an envelope. A field outside the innermost list holds for all its items.
func (f Fields) Select(kind *shape.Type, document *jsontree.Value) []Citation {
	var citations []Citation
	list, mayBeEmpty := f.innermost(), defaultsToEmpty(kind, f.Path)
	var visit func(v *jsontree.Value, depth int, parts [3]*jsontree.Value)
	visit = func(v *jsontree.Value, depth int, parts [3]*jsontree.Value) {
		for i, path := range f.all() {
			if path != nil && len(listOf(path)) == depth {
				parts[i] = path[depth:].Select(v)[0]
			}
		}
		switch {
		case depth < len(list) && !list[depth].Each:
			visit(v.Get(list[depth].Key), depth+1, parts)
		case depth < len(list) && v.Is(jsontree.Array) && len(v.Items) > 0:
			for _, item := range v.Items {
				visit(item, depth+1, parts)
			}
		default:
			citations = append(citations, citationsOf(parts[0], parts[1], parts[2], mayBeEmpty)...)
		}
	}
	visit(document, 0, [3]*jsontree.Value{})
	return citations
}

// citationsOf leaves out an item that cites nothing. An empty path that the agent wrote stays, and fails.
func citationsOf(path, line, quote *jsontree.Value, mayBeEmpty bool) []Citation {
	paths := []*jsontree.Value{path}
	if path.Is(jsontree.Array) {
		paths = path.Items
	}
	var citations []Citation
	for _, path := range paths {
		if c := (Citation{textOf(path), textOf(line), textOf(quote)}); c != (Citation{}) || path.Is(jsontree.String) && !mayBeEmpty {
			citations = append(citations, c)
		}
	}
	return citations
}

func textOf(v *jsontree.Value) string {
	switch {
	case v == nil:
		return ""
	case v.Is(jsontree.Number):
		// A line may be written as 12.0.
		if n, fits := v.Int(); fits {
			return strconv.FormatInt(n, 10)
		}
	}
	return strings.TrimSpace(v.Text)
}
