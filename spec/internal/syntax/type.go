package syntax

import (
	"regexp"
	"strings"
	"unicode"

	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

// Field is what follows a field's name: type ["=" JSON] ["--" doc].
type Field struct {
	Type          *Type
	Default       *jsontree.Value
	DefaultOffset int
	Doc           string
}

// Type is a type as it was written.
type Type struct {
	Offset int
	// Form is shape.Ref for a Name that is not built in.
	Form     shape.Form
	Name     string
	Nullable bool
	Min, Max Bound
	// Optional marks an item of a tuple that may be left out.
	Optional bool
	Key      *Type
	Elem     *Type
	Items    []*Type
	Options  []*Type
	Values   shape.Values
	Members  []Word
}

// Bound is one end of a range. Its Number is nil if that end is open.
type Bound struct {
	Offset    int
	Number    *jsontree.Value
	Exclusive bool
}

// Word is a piece of text with its place.
type Word struct {
	Offset int
	Text   string
}

var builtins = map[string]shape.Form{
	"string": shape.String, "int": shape.Int, "integer": shape.Int, "number": shape.Number, "bool": shape.Bool,
	"boolean": shape.Bool, "any": shape.Any, "timestamp": shape.Timestamp, "version": shape.Version,
	"enum": shape.Enum, "const": shape.Const, "map": shape.Map, "null": shape.Const,
}

// IsName reports whether a type can be referred to by this name.
func IsName(name string) bool {
	return name != "" && nameLen(name) == len(name) && builtins[name] == ""
}

func nameLen(text string) int {
	for i, r := range text {
		inner := i > 0 && (r == '.' || r == '-' && !strings.HasPrefix(text[i:], "--") || unicode.IsMark(r))
		if !inner && r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) {
			return i
		}
	}
	return len(text)
}

// ParseField reads a type with its default and its doc.
func ParseField(text string) (*Field, *Error) {
	s := &scanner{text: text}
	field := &Field{Type: s.alternatives()}
	if s.accept("=") {
		field.DefaultOffset = s.offset()
		field.Default = s.json()
	}
	switch {
	case s.accept("--"):
		field.Doc = strings.TrimSpace(s.rest())
	case s.sees("?"):
		s.fail(s.pos, "a ? goes on the field's name, not on its type",
			"write name?: type for a key that may be absent, or type | null for a value that may be null")
	case s.sees("|"):
		s.fail(s.pos, "the default comes after the whole type", "write it as in int | null = 1")
	case s.rest() != "":
		s.expected("the end of the type", "a default starts with = and a doc with --")
	}
	if s.err != nil {
		return nil, s.err
	}
	return field, nil
}

func (s *scanner) alternatives() *Type {
	defer func(depth int) { s.depth = depth }(s.depth)
	s.descend()
	either := &Type{Offset: s.offset(), Form: shape.Either}
	var null *Type
	for more := true; more; more = s.accept("|") {
		option := s.lists()
		either.Nullable = either.Nullable || option.Nullable
		option.Nullable = false
		switch {
		case option.Form == shape.Const && len(option.Values) == 1 && option.Values[0].Is(jsontree.Null):
			null = option
			either.Nullable = true
		case option.Form == shape.Either:
			either.Options = append(either.Options, option.Options...)
		default:
			either.Options = append(either.Options, option)
		}
	}
	switch len(either.Options) {
	case 0:
		if null.Name == "null" {
			s.fail(null.Offset, "null is no type by itself",
				"write string | null, or const(null) for a value that is always null")
		}
		return null
	case 1:
		either.Options[0].Nullable = either.Nullable
		return either.Options[0]
	}
	return either
}

func (s *scanner) lists() *Type {
	t := s.atom()
	defer func(depth int) { s.depth = depth }(s.depth)
	for s.accept("[") {
		s.descend()
		if t.Name == "null" {
			s.fail(t.Offset, "[] binds tighter than |, so this is a list of nulls",
				"write (string | null)[] or string[] | null")
		}
		t = &Type{Offset: t.Offset, Form: shape.List, Elem: t}
		if !s.accept("]") {
			s.bounds(t, "]")
		}
	}
	return t
}

func (s *scanner) atom() *Type {
	t := &Type{Offset: s.offset(), Form: shape.Ref}
	if s.accept("(") {
		t = s.alternatives()
		s.expect(")", "")
		return t
	}
	t.Name = s.rest()[:nameLen(s.rest())]
	s.pos += len(t.Name)
	if form, ok := builtins[t.Name]; ok {
		t.Form = form
	}
	switch {
	case t.Name == "":
		s.expected("a type", map[string]string{
			`"`: `write enum(a, b) for a choice of strings, or const("a") for one`,
			"'": "write enum(a, b) for a choice of strings",
			"[": "a list's brackets come after its type, as in string[]",
			"*": "write type | null for a value that may be null",
		}[s.text[s.pos:min(s.pos+1, len(s.text))]])
	case t.Name == "null":
		t.Values = shape.Values{jsontree.NewNull()}
	case t.Form == shape.Enum:
		s.members(t)
	case t.Form == shape.Const:
		s.expect("(", `write const("text") or const(1)`)
		for more := true; more; more = s.accept(",") {
			t.Values = append(t.Values, s.json())
		}
		s.expect(")", "")
	case t.Form == shape.Map:
		const hint = "write map(int) with the type of the values, or map(string(1..40), int) with that of the keys first"
		s.expect("(", hint)
		t.Elem = s.alternatives()
		if s.accept(",") {
			t.Key = t.Elem
			t.Elem = s.alternatives()
		}
		s.expect(")", hint)
	case t.Name == "tuple" && s.sees("("): // Without items, the word is free to name a type.
		s.tuple(t)
	case t.Form == shape.String || t.Form == shape.Int || t.Form == shape.Number || isFormat(t.Name):
		if s.accept("(") {
			s.bounds(t, ")")
		}
	case (s.sees("(") || s.sees("<") || s.sees("[")) && listWords[strings.ToLower(t.Name)] && !s.seesListSuffix():
		s.fail(t.Offset, "there is no type "+t.Name, "write a list as string[], and a map as map(string)")
	case s.sees("("):
		s.fail(s.pos, t.Name+" takes nothing in parentheses", "only string, int and number take a range")
	}
	return t
}

func isFormat(name string) bool {
	_, ok := shape.FormatNamed(name)
	return ok
}

// tuple reads (string, int?, ...bool): required items, then optional ones, then the type of the rest.
func (s *scanner) tuple(t *Type) {
	const hint = "write tuple(string, int), with a ? after an item that may be left out, and ...int last for any number of further items"
	t.Form = shape.Tuple
	s.expect("(", hint)
	for more := true; more; more = s.accept(",") {
		if len(t.Items) > 0 && s.accept("...") {
			t.Elem = s.alternatives()
			break
		}
		if s.sees("...") || s.sees(")") {
			s.expected("an item", hint)
		}
		item := s.alternatives()
		item.Optional = s.accept("?")
		if !item.Optional && len(t.Items) > 0 && t.Items[len(t.Items)-1].Optional {
			s.fail(item.Offset, "a required item cannot follow one that may be left out",
				"put a ? after this one too, or make the other one nullable instead")
		}
		t.Items = append(t.Items, item)
	}
	s.expect(")", hint)
}

var listWords = map[string]bool{"list": true, "array": true, "slice": true, "dict": true, "record": true, "set": true}

func (s *scanner) seesListSuffix() bool {
	inside, found := strings.CutPrefix(s.rest(), "[")
	return found && !strings.ContainsFunc(inside[:min(1, len(inside))], unicode.IsLetter)
}

func (s *scanner) members(t *Type) {
	const hint = `write enum(a, b), with "double quotes" around a member that is empty or has a comma or a parenthesis`
	s.expect("(", hint)
	for more := true; more; more = s.accept(",") {
		member := Word{Offset: s.offset()}
		if s.sees(`"`) {
			member.Text = s.json().Text
		} else {
			rest := s.rest()
			if end := strings.IndexAny(rest, ",()"); end >= 0 {
				rest = rest[:end]
			}
			rest, _, _ = strings.Cut(rest, " -- ")
			member.Text = strings.TrimSpace(rest)
			switch {
			case member.Text == "":
				s.expected("a member", hint)
			case strings.Contains(member.Text, " | ") || len(member.Text) > 1 && member.Text[0] == '\'':
				s.fail(s.pos, "an enum's members are bare words or JSON strings, with commas between them", hint)
			default:
				s.pos += len(rest)
			}
		}
		t.Members = append(t.Members, member)
	}
	s.expect(")", hint)
}

var numberSyntax = regexp.MustCompile(`^-?(0|[1-9]\d*)(\.\d+)?([eE][-+]?\d+)?`)

func (s *scanner) bounds(t *Type, closer string) {
	hint := "write a range as 1..5, 1.. or ..5"
	t.Min = s.bound()
	if t.Min.Number != nil {
		t.Min.Exclusive = s.accept("<")
		if n := jsontree.Clip(t.Min.Number.Text, 30); s.sees(closer) {
			hint = "write " + n + ".." + n + " for exactly that, " + n + ".. for at least, or .." + n + " for at most"
		}
	}
	s.expect("..", hint)
	exclusive := s.accept("<")
	t.Max = s.bound()
	if exclusive && t.Max.Number == nil {
		s.expected("a number", hint)
	}
	t.Max.Exclusive = exclusive
	s.expect(closer, hint)
}

func (s *scanner) bound() Bound {
	bound := Bound{Offset: s.offset()}
	if text := numberSyntax.FindString(s.rest()); text != "" {
		s.pos += len(text)
		bound.Number = &jsontree.Value{Type: jsontree.Number, Text: text}
	}
	return bound
}
