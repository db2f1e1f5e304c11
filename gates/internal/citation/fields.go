package citation

import (
	"strconv"
	"strings"

	"github.com/envgen/envgen/internal/gatespec"
	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

// Citation is one place that an envelope cites, as the agent wrote it. A part that it left out is empty.
type Citation struct{ Path, Line, Quote string }

// defaultsToEmpty reports a field whose default is "", so that an empty value is one that was left out.
func defaultsToEmpty(kind *shape.Type, path shape.Path) bool {
	holders, _ := path[:len(path)-1].Types(kind) // The spec's loader has checked the path.
	for _, holder := range holders {
		for _, object := range holder.Objects() {
			field := object.Field(path[len(path)-1].Key)
			if field != nil && field.Default.Is(jsontree.String) && field.Default.Text == "" {
				return true
			}
		}
	}
	return false
}

// Select returns the citations of an envelope. A field outside the innermost list holds for all its items.
func Select(fields gatespec.CitedFields, kind *shape.Type, document *jsontree.Value) []Citation {
	var citations []Citation
	list := fields.Innermost()
	mayBeEmpty := defaultsToEmpty(kind, fields[0])
	var visit func(v *jsontree.Value, depth int, parts [3]*jsontree.Value)
	visit = func(v *jsontree.Value, depth int, parts [3]*jsontree.Value) {
		for i, path := range fields {
			if path != nil && len(gatespec.ListOf(path)) == depth {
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
		c := Citation{textOf(path), textOf(line), textOf(quote)}
		if c != (Citation{}) || path.Is(jsontree.String) && !mayBeEmpty {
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
