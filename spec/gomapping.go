package spec

import (
	"go/token"
	"regexp"
	"strings"

	"golang.org/x/mod/module"

	"github.com/envgen/envgen/internal/gocode/goname"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

// goChoices is what the spec says about the Go types of its fields. It is applied once references can
// be followed.
type goChoices struct {
	types []goTypeChoice
	// fields has each optional field that the spec writes, and not those that it imports.
	fields    []goFieldChoice
	plainKeys []plainKeys
}

// plainKeys is a map that has lost its key type, which takes any string but may have a go_type.
type plainKeys struct{ of, key *shape.Type }

type goTypeChoice struct {
	t *shape.Type
	n *node
}

type goFieldChoice struct {
	f *shape.Field
	// n is the value of go_optional, if there is one.
	n *node
}

func (r *reader) goOptional(n *node, what string) shape.GoOptional {
	if way := r.oneOf(n, what, "wrapped", string(shape.GoPointer), string(shape.GoZero)); way != "wrapped" {
		return shape.GoOptional(way)
	}
	return shape.GoWrapped
}

func (b *builder) readGoType(t *shape.Type, m mapping) {
	if _, ok := b.text(m.get("go_type")); ok {
		b.goChoices.types = append(b.goChoices.types, goTypeChoice{t, m.get("go_type")})
	}
}

// readGoKeys reads go_type, go_optional and go_tags of a field that is otherwise complete.
func (b *builder) readGoKeys(f *shape.Field, m mapping) {
	b.readGoType(f.Type, m)
	f.GoTags = b.readGoTags(m.get("go_tags"))
	n := m.get("go_optional")
	switch {
	case f.Optional:
		b.goChoices.fields = append(b.goChoices.fields, goFieldChoice{f, n})
	case n != nil && f.Default != nil:
		b.report(at(m.first("go_optional")), "conflicting_keys", "go_optional needs an optional field, and one with a default is never absent in Go").
			hint("remove it, or remove the default and end the field's name with ?")
	case n != nil:
		b.report(at(m.first("go_optional")), "conflicting_keys", "go_optional needs an optional field").
			hint("remove it, or end the field's name with ?")
	}
}

// tagKey is what package reflect takes for the key of a struct tag.
var tagKey = regexp.MustCompile(`^[^\x00-\x20\x7f:"]+$`)

func (r *reader) readGoTags(n *node) (tags []shape.GoTag) {
	entries, _ := r.entries(n, "go_tags")
	for _, e := range entries {
		value, _ := r.text(e.Value)
		switch key := e.Key.Text; {
		case key == "json":
			r.report(at(e.Key), "conflicting_keys", "the json tag follows from the field's key").
				hint("remove it; go_optional: zero gives omitempty")
		case !tagKey.MatchString(key):
			r.report(at(e.Key), "bad_name", "%s cannot be the key of a struct tag", quote(key)).
				hint("write one tag a line, as in db: line_number")
		default:
			tags = append(tags, shape.GoTag{Key: key, Value: value})
		}
	}
	return tags
}

// goMapper is a stage that gives types and fields the Go types that the spec asks for.
type goMapper struct {
	*draft
	// optional is targets.go.optional.
	optional shape.GoOptional
}

func (m *goMapper) apply() {
	for _, choice := range m.goChoices.types {
		m.setGoType(choice.t, choice.n)
	}
	for _, plain := range m.goChoices.plainKeys {
		plain.of.KeyGoType = plain.key.ChosenGoType()
	}
	if len(m.goChoices.types) > 0 {
		m.checkKeys()
	}
	for _, choice := range m.goChoices.fields {
		m.setOptional(choice.f, choice.n)
	}
}

const goTypeHint = "write a sized number, string, time.Time, time.Duration, any, or a type of your own as import/path.Name"

func (m *goMapper) setGoType(t *shape.Type, n *node) {
	goType := strings.TrimSpace(n.Text)
	if goType == "interface{}" {
		goType = "any"
	}
	importPath, name := goname.SplitType(goType)
	switch {
	case strings.HasPrefix(goType, "*"):
		m.report(at(n), "bad_go_type", "go_type takes no pointer").
			hint("write %s, and add go_optional: pointer or | null", strings.TrimLeft(goType, "*"))
	case strings.Contains(goType, "["):
		m.report(at(n), "bad_go_type", "go_type takes the name of one type").
			hint("on a list or a map, name the type of its items, as in int32 for []int32")
	case goname.IsKnownType(goType):
		m.setKnownType(t, goType, n)
	case module.CheckImportPath(importPath) != nil || !token.IsIdentifier(name):
		m.report(at(n), "bad_go_type", "%s is no Go type that envgen knows", quote(goType)).hint(goTypeHint)
	case m.flawed[t] || m.flawed[t.Resolve()]:
	case goname.HeldAs(t) == shape.Any && goType == "encoding/json.RawMessage": // As it is anyway.
	case goname.HeldAs(t) == shape.Any, t.Resolve().Form == shape.Union, t.Resolve().Form == shape.Tuple:
		m.report(at(n), "bad_go_type", "%s cannot hold %s", goType, goname.FormPhrase(t)).
			hint("remove go_type; your own type can stand for a string, a number, a bool, a list, a map or an object")
	default:
		m.give(t, goType, n)
	}
}

// setKnownType reaches into lists and maps, since none of the known types is one.
func (m *goMapper) setKnownType(t *shape.Type, goType string, n *node) {
	for t.Form == shape.List || t.Form == shape.Map {
		t = t.Elem
	}
	if m.flawed[t] || m.flawed[t.Resolve()] {
		return
	}
	reason := goname.Misfit(goType, t)
	if reason == "" {
		m.give(t, goType, n)
		return
	}
	d := m.report(at(n), "bad_go_type", "%s %s", goType, reason).hint("choose another Go type, or change the field's type")
	if form := t.Resolve().Form; form == shape.List || form == shape.Map {
		d.hint("put go_type on the type %s itself", t.Resolve().Name)
	}
}

func (m *goMapper) give(t *shape.Type, goType string, n *node) {
	t.GoType = goType
	if t.GoName == "" {
		m.spec.places[t] = at(n)
	}
}

func (m *goMapper) checkKeys() {
	for _, choice := range m.goChoices.types {
		if choice.t.GoType != "time.Duration" || choice.t.Resolve().Form != shape.String {
			continue
		}
		isKey := false
		goname.EachType(m.spec.Contract, func(t *shape.Type) {
			for key := t.Key; key != nil; key = key.Target {
				isKey = isKey || key == choice.t
			}
		})
		if isKey {
			m.report(at(choice.n), "bad_go_type", "time.Duration cannot hold the keys of a map, since two keys may spell one duration").
				hint("give the keys a type without go_type")
		}
	}
}
