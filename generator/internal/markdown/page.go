package markdown

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

// page is what the template shows. Its own strings are Markdown already; the model's are not.
type page struct {
	*shape.Contract
	KindSections, TypeSections []*section

	sections map[*shape.Type]*section
	anchors  map[string]bool
}

// section describes one kind or one declared type.
type section struct {
	Title, Anchor string
	Kind          *shape.Kind
	Type          *shape.Type
	// Summary describes a type that has neither fields nor members.
	Summary    string
	Tables     []*table
	Members    []enumRow
	Rules      []ownedRule
	Predicates []ownedPredicate
}

// table lists the fields of an object, or of one member of a union.
type table struct {
	Member  *shape.Member
	Unknown shape.UnknownFields
	// TakesAllKeys is set if a row for further keys leaves no key unknown.
	TakesAllKeys bool
	Rows         []fieldRow
	// listed holds the path under which each nested object's fields are listed.
	listed map[*shape.Type]string
}

type fieldRow struct{ Path, Type, Presence, Values, Meaning string }

type enumRow struct {
	*shape.Member
	Groups []string
}

// Owner is the nested object or the member that a rule or a predicate belongs to, if any.
type (
	ownedRule struct {
		*shape.Rule
		Owner string
	}
	ownedPredicate struct {
		*shape.Predicate
		Owner string
	}
)

func newPage(contract *shape.Contract) *page {
	p := &page{Contract: contract, sections: map[*shape.Type]*section{}, anchors: map[string]bool{}}
	for _, kind := range contract.Kinds {
		s := p.newSection(kind.Name, kind.Type.Resolve())
		s.Kind = kind
		p.KindSections = append(p.KindSections, s)
	}
	for _, t := range contract.Types {
		if t.Name != "" {
			p.link(t, "")
		}
	}
	for _, s := range p.KindSections {
		p.fill(s)
	}
	// Filling one section can add another.
	for i := 0; i < len(p.TypeSections); i++ {
		p.fill(p.TypeSections[i])
	}
	return p
}

func (p *page) newSection(title string, t *shape.Type) *section {
	anchor := strings.ToLower(t.GoName)
	for n := 2; p.anchors[anchor]; n++ {
		anchor = fmt.Sprint(strings.ToLower(t.GoName), "-", n)
	}
	p.anchors[anchor] = true
	p.sections[t] = &section{Title: text(title), Anchor: anchor, Type: t}
	return p.sections[t]
}

// link returns a link to the type's section, which it starts if there is none.
func (p *page) link(t *shape.Type, label string) string {
	if p.sections[t] == nil {
		p.TypeSections = append(p.TypeSections, p.newSection(cmp.Or(t.Name, t.GoName), t))
	}
	return "[" + cmp.Or(label, p.sections[t].Title) + "](#" + p.sections[t].Anchor + ")"
}

func (p *page) fill(s *section) {
	switch t := s.Type; t.Form {
	case shape.Object:
		p.addTable(s, t, nil)
	case shape.Union:
		s.addTests(t, "")
		for _, m := range t.Members {
			p.addTable(s, m.Type.Resolve(), m)
		}
	case shape.Enum:
		for _, m := range t.Members {
			row := enumRow{Member: m}
			for _, group := range t.Groups {
				if slices.Contains(group.Members, m.Value) {
					row.Groups = append(row.Groups, group.Name)
				}
			}
			s.Members = append(s.Members, row)
		}
	default:
		s.Summary = lines("Type: "+p.typeName(t), "Values: "+values(t))
		if object, path := nestedObject(t, ""); object != nil {
			s.Summary = lines(s.Summary, "Fields of "+code(s.Type.Name+path)+": "+p.link(object, ""))
		}
	}
}

func (p *page) addTable(s *section, object *shape.Type, member *shape.Member) {
	tab := &table{Member: member, Unknown: object.Unknown, listed: map[*shape.Type]string{}}
	tab.TakesAllKeys = object.Further != nil && object.Further.Key == nil
	s.Tables = append(s.Tables, tab)
	p.addRows(s, tab, object, "")
}

func (p *page) addRows(s *section, tab *table, object *shape.Type, prefix string) {
	owner := strings.TrimSuffix(prefix, ".")
	if tab.Member != nil {
		owner = strings.TrimSpace(tab.Member.Value + " " + owner)
	}
	s.addTests(object, owner)
	for _, f := range object.Fields {
		path := prefix + jsontree.PathKey(f.Key)
		row := fieldRow{code(path), p.typeName(f.Type), presence(f), values(f.Type), meaning(f)}
		nested, nestedPath := nestedObject(f.Type, path)
		first, listed := tab.listed[nested]
		if listed {
			row.Values = lines(row.Values, "the fields of "+code(first))
		}
		tab.Rows = append(tab.Rows, row)
		if nested != nil && !listed {
			tab.listed[nested] = nestedPath
			p.addRows(s, tab, nested, nestedPath+".")
		}
	}
	if further := object.Further; further != nil {
		presence := "any further key"
		if further.Key != nil {
			presence += " that is " + p.typeName(further.Key)
		}
		tab.Rows = append(tab.Rows,
			fieldRow{code(prefix + "*"), p.typeName(further.Elem), presence, values(further), text(further.Doc)})
	}
}

func (s *section) addTests(t *shape.Type, owner string) {
	for _, rule := range t.Rules {
		s.Rules = append(s.Rules, ownedRule{rule, owner})
	}
	for _, predicate := range t.Predicates {
		s.Predicates = append(s.Predicates, ownedPredicate{predicate, owner})
	}
}

// nestedObject finds the object without a name that t holds, and the path to it.
func nestedObject(t *shape.Type, path string) (*shape.Type, string) {
	switch t.Form {
	case shape.Ref:
		if t.Target.Name == "" && t.Target.Form == shape.Object {
			return t.Target, path
		}
	case shape.List:
		return nestedObject(t.Elem, path+"[]")
	case shape.Map:
		return nestedObject(t.Elem, path+".*")
	case shape.Either:
		for _, option := range t.Options {
			if object, at := nestedObject(option, path); object != nil {
				return object, at
			}
		}
	}
	return nil, ""
}
