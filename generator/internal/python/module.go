package python

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/envgen/envgen/runtime/envelope/schema"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

// module builds models.py.
type module struct {
	contract *shape.Contract
	// classes has the names of all the declared types.
	classes      map[string]bool
	attributesOf map[*shape.Type]map[any]string
	fixedCounts  map[*shape.Type]int
	// unionOf has the union of each member that checks its union's rules.
	unionOf map[*shape.Type]*shape.Type
	// searched has the types for which a function that looks for unlisted members has been begun.
	searched []*shape.Type

	imports map[string]bool
	// patterns, tests and declarations are the parts of the file, in this order.
	patterns     map[string]string
	tests        []string
	declarations []string
	// entered and declared have the types whose declaration has begun and ended.
	entered, declared map[*shape.Type]bool
	// Once a declaration has named a later one, the classes from there on may need a second build.
	namedLater bool
	unfinished []string

	exported []string
	// owners says what each of the package's names stands for.
	owners  map[string]string
	clashes []error
}

func newModule(contract *shape.Contract) *module {
	m := &module{
		contract: contract, classes: map[string]bool{}, attributesOf: map[*shape.Type]map[any]string{},
		fixedCounts: map[*shape.Type]int{}, unionOf: map[*shape.Type]*shape.Type{},
		imports: map[string]bool{}, patterns: map[string]string{}, entered: map[*shape.Type]bool{},
		declared: map[*shape.Type]bool{},
		owners: map[string]string{
			"CONTRACT_NAME":    "every package",
			"CONTRACT_VERSION": "every package",
			"KINDS":            "every package",
		},
	}
	for _, t := range contract.Types {
		m.classes[className(t)] = true
		if t.Form == shape.Union && len(t.Rules) > 0 && chosenByTagAlone(t) {
			for _, member := range t.Objects() {
				m.unionOf[member] = t
			}
		}
	}
	// A class can name a later declaration and an alias cannot, so a cycle is best entered at an alias.
	for _, classes := range []bool{false, true} {
		for _, t := range contract.Types {
			if t.Form == shape.Union || classes {
				m.declare(t)
			}
		}
	}
	return m
}

// use notes the import that a name such as typing.Literal needs, and returns the name.
func (m *module) use(qualified string) string {
	imported, _, _ := strings.Cut(qualified, ".")
	m.imports[imported] = true
	return qualified
}

func (m *module) claim(name, owner string) string {
	if earlier, taken := m.owners[name]; taken {
		m.clashes = append(m.clashes,
			fmt.Errorf("the Python name %s is needed by both %s and %s; give one another go_name", name, earlier, owner))
	}
	m.owners[name] = owner
	return name
}

func (m *module) export(name, owner string) string {
	m.exported = append(m.exported, name)
	return m.claim(name, owner)
}

// declare writes a declared type after those that it names, as far as cycles allow.
func (m *module) declare(t *shape.Type) {
	if m.entered[t] {
		return
	}
	m.entered[t] = true
	namesLater := false
	var declareNamed func(*shape.Type)
	declareNamed = func(part *shape.Type) {
		if part.Form == shape.Ref {
			m.declare(part.Target)
			namesLater = namesLater || !m.declared[part.Target]
		}
		for _, inner := range part.Parts() {
			declareNamed(inner)
		}
	}
	declareNamed(t)
	m.namedLater = m.namedLater || namesLater

	name := m.export(className(t), "the type "+t.GoName)
	m.addRules(t)
	if t.Form == shape.Object {
		m.declarations = append(m.declarations, m.class(t))
		if m.namedLater {
			m.unfinished = append(m.unfinished, name)
		}
	} else {
		m.declarations = append(m.declarations, m.alias(t, namesLater))
	}
	m.declared[t] = true
}

func (m *module) alias(t *shape.Type, namesLater bool) string {
	name := className(t)
	var text string
	if namesLater {
		text = name + " = " + call(m.use("typing_extensions.TypeAliasType"), quote(name), quote(m.annotation(t)))
	} else {
		text = name + ": " + m.use("typing.TypeAlias") + " = " + m.annotation(t)
	}
	if doc := aliasDoc(t); doc != "" {
		text += "\n" + docstring("", doc)
	}
	if t.Open {
		set := m.export(strings.ToUpper(snakeCase(t.GoName+"Values")), "the members of "+t.GoName)
		text += fmt.Sprintf("\n\n%s: frozenset[%s] = frozenset([%s])", set, name, memberValues(t))
	}
	for _, group := range t.Groups {
		set := m.export(strings.ToUpper(snakeCase(t.GoName+group.GoName)), "the group "+group.Name+" of "+t.GoName)
		text += fmt.Sprintf("\n\n%s: frozenset[%s] = frozenset([%s])", set, name, quoteAll(group.Members))
	}
	for _, p := range t.Predicates {
		function := m.export("is_"+snakeCase(t.GoName+p.GoName), "the predicate "+p.Name+" of "+t.GoName)
		text += fmt.Sprintf("\n\n\ndef %s(value: %s) -> bool:\n", function, name) +
			m.predicateBody("    ", "value", p.Test, t)
	}
	return text
}

// aliasDoc lists an enum's members below its doc, since a Literal has no place for theirs.
func aliasDoc(t *shape.Type) string {
	var members []string
	for _, member := range t.Members {
		if about := shape.Continue(member.Doc, member.Action); t.Form == shape.Enum && about != "" {
			members = append(members, member.Value+": "+about)
		}
	}
	return strings.TrimSpace(t.Doc + "\n\n" + strings.Join(members, "\n"))
}

func (m *module) source() []byte {
	var b strings.Builder
	b.WriteString("# " + schema.Mark + "\n# fmt: off\n")
	b.WriteString("# The rules stand as the spec words them, and the types as it nests them.\n")
	b.WriteString("# ruff: noqa: PLR1714, PLR1716, PYI016, PYI030, PYI051, RUF036, RUF100, SIM\n")
	b.WriteString(`"""The types of the contract."""` + "\n\nfrom __future__ import annotations\n\n")
	for _, group := range [][]string{{"typing"}, {"pydantic", "typing_extensions"}} {
		group = slices.DeleteFunc(group, func(name string) bool { return !m.imports[name] })
		if len(group) > 0 {
			b.WriteString("import " + strings.Join(group, "\nimport ") + "\n\n")
		}
	}
	b.WriteString("from . import runtime as _rt\n")
	var patterns []string
	for _, name := range slices.Sorted(maps.Keys(m.patterns)) {
		patterns = append(patterns, name+" = "+m.patterns[name])
	}
	var rebuilds []string
	for _, name := range m.unfinished {
		rebuilds = append(rebuilds, name+".model_rebuild()")
	}
	blocks := slices.Concat([]string{strings.Join(patterns, "\n")}, m.tests, m.declarations,
		[]string{strings.Join(rebuilds, "\n")})
	for i, block := range nonEmpty(blocks) {
		if i > 0 || strings.HasPrefix(block, "class ") || strings.HasPrefix(block, "def ") {
			b.WriteString("\n")
		}
		b.WriteString("\n" + block + "\n")
	}
	return []byte(b.String())
}
