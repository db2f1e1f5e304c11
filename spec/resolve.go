package spec

import (
	"cmp"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/envgen/envgen/internal/contract/pattern"
	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/envelope/shape"
	"github.com/envgen/envgen/spec/internal/suggest"
	"github.com/envgen/envgen/spec/internal/syntax"
)

// resolver turns the type that one scalar spells into the model's.
type resolver struct {
	*builder
	site site
	node *node
	// self applies where the whole type is one enum or tuple, and groups where it is one enum.
	self   *declaration
	groups *node
	// declared counts the enums and tuples so far, and enumKeys the enums that are a map's keys.
	declared, enumKeys int
	failed             bool
}

func (r *resolver) resolve(written *syntax.Type) *shape.Type {
	t := &shape.Type{Form: written.Form}
	switch written.Form {
	case shape.Ref:
		d := r.named(written.Name)
		// A spec's own type wins over a format of the same name.
		if format, ok := shape.FormatNamed(written.Name); ok && d == nil {
			t = &shape.Type{Form: shape.String, Format: format.Name, Pattern: pattern.MustCompile(format.Pattern)}
			break
		}
		if d == nil {
			r.reportUnknown(written)
			r.failed = true
			return r.flawedType()
		}
		if bound := cmp.Or(written.Min.Number, written.Max.Number); bound != nil {
			r.report(inside(r.node, written.Offset), "bad_type", "%s takes nothing in parentheses", written.Name).
				hint("put the range on the type itself")
			r.failed = true
			return r.flawedType()
		}
		t = shape.RefTo(d.t)
	case shape.Enum:
		t = r.enum(written)
		if r.self != nil {
			return t
		}
	case shape.Const:
		seen := map[string]bool{}
		for _, v := range written.Values {
			if fingerprint := v.Fingerprint(); !seen[fingerprint] {
				seen[fingerprint] = true
				t.Values = append(t.Values, v)
				r.values = append(r.values,
					&givenValue{
						place: inside(r.node, written.Offset),
						json:  v,
						t:     &shape.Type{Form: shape.Any},
						what:  "const",
						into:  new(*jsontree.Value),
					})
			}
		}
	case shape.List, shape.Map:
		if written.Key != nil {
			t.Key = r.key(written.Key)
		}
		t.Elem = r.resolve(written.Elem)
	case shape.Tuple:
		t = r.tuple(written)
		if r.self != nil {
			return t
		}
	case shape.Either:
		for _, option := range written.Options {
			t.Options = append(t.Options, r.resolve(option))
		}
		r.eithers = append(r.eithers, t)
	}
	t.Nullable = written.Nullable && t.Form != shape.Any && !t.Values.Contains(jsontree.NewNull())
	r.spec.places[t] = inside(r.node, written.Offset)
	r.bound(t, written)
	return t
}

// part resolves a type whose enums and tuples get a Go name of their own.
func (r *resolver) part(goName string, written *syntax.Type) *shape.Type {
	inner := &resolver{builder: r.builder, site: site{r.site.owner, goName, r.site.key}, node: r.node}
	t := inner.resolve(written)
	r.failed = r.failed || inner.failed
	return t
}

// key resolves the type of a map's keys. Enums after the first get a number, as in declareNext.
func (r *resolver) key(written *syntax.Type) *shape.Type {
	goName := r.site.goName + "Key"
	if written.Form == shape.Enum {
		r.enumKeys++
		if r.enumKeys > 1 {
			goName += strconv.Itoa(r.enumKeys)
		}
	}
	return r.part(goName, written)
}

// declareNext returns the declaration for the next enum or tuple. All but the first get a number.
func (r *resolver) declareNext() *declaration {
	s := r.site
	r.declared++
	if r.declared > 1 {
		s.goName += strconv.Itoa(r.declared)
	}
	return r.declarationFor(s, r.self)
}

func (r *resolver) tuple(written *syntax.Type) *shape.Type {
	d := r.declareNext()
	t := d.t
	t.Form = shape.Tuple
	for i, item := range written.Items {
		t.Items = append(t.Items, r.part(t.GoName+"Item"+strconv.Itoa(i), item))
		if !item.Optional {
			t.Min = json.Number(strconv.Itoa(i + 1))
		}
	}
	if written.Elem != nil {
		t.Elem = r.part(t.GoName+"Rest", written.Elem)
	} else {
		t.Max = json.Number(strconv.Itoa(len(t.Items)))
	}
	return use(d, r.self)
}

func (r *resolver) enum(written *syntax.Type) *shape.Type {
	members := make([]enumMember, len(written.Members))
	for i, word := range written.Members {
		members[i] = enumMember{&shape.Member{Value: word.Text}, inside(r.node, word.Offset)}
	}
	d := r.declareNext()
	r.buildEnum(d.t, members, r.groups)
	return use(d, r.self)
}

var (
	builtinNames = []string{"string", "int", "number", "bool", "any", "timestamp", "version", "integer", "boolean"}
	// foreignTypes maps other languages' types to ours.
	foreignTypes = map[string]string{
		"str": "string", "text": "string", "float": "number", "float32": "number", "float64": "number",
		"double": "number", "decimal": "number", "int32": "int", "int64": "int", "long": "int",
		"uint": "int(0..)", "datetime": "timestamp", "date-time": "timestamp", "time.time": "timestamp",
		"date": "timestamp", "time": "timestamp", "object": "map(any)", "dict": "map(any)", "array": "any[]",
		"list": "any[]", "json": "any", "unknown": "any", "true": "const(true)", "timedelta": "duration",
		"tuple": "tuple(string, int)", "false": "const(false)", "none": "null", "nil": "null",
	}
)

func (r *resolver) reportUnknown(written *syntax.Type) {
	d := r.report(inside(r.node, written.Offset), "unknown_type", "there is no type %s", quote(written.Name))
	if d.Code == "" {
		return
	}
	if hint := r.importHint(written.Name); hint != "" {
		d.Hint = hint
	} else if meant := cmp.Or(foreignTypes[strings.ToLower(written.Name)],
		suggest.Closest(written.Name, slices.Concat(builtinNames, formatNames(), r.declaredNames()))); meant != "" {
		d.hint("did you mean %s?", meant)
	} else {
		d.hint("declare it under types, or use string, int, number, bool, any, timestamp, version, enum(...), const(...), map(...) or tuple(...)")
	}
}

// importHint is for a name that an imported contract lacks, or has behind the import's name.
func (r *resolver) importHint(name string) string {
	if im, _ := r.importOf(name); im != nil {
		return cmp.Or(r.choose(name, "the types of "+im.Name, im.names()),
			"use a name under types in the spec of "+im.Name)
	}
	for _, im := range r.spec.Imports {
		if meant := im.Name + "." + name; slices.Contains(r.importsByName[im.Name].names(), meant) {
			return "did you mean " + meant + "?"
		}
	}
	first, _, qualified := strings.Cut(name, ".")
	if qualified && foreignTypes[strings.ToLower(name)] == "" && suggest.Closest(name, r.declaredNames()) == "" {
		return "for a type of another contract, name its spec under imports, as in " + first + ": ../" + first +
			"/envgen.yaml"
	}
	return ""
}

func formatNames() (names []string) {
	for _, format := range shape.Formats() {
		names = append(names, format.Name)
	}
	return names
}
