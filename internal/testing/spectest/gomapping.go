package spectest

import (
	"regexp"
	"strings"
	"testing"

	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/spec"
)

// OwnPackage is the import path of the package whose source is OwnTypes.
const OwnPackage = "driver/own"

// OwnTypes declares the program's own types that the specs of WithGoMappings name.
const OwnTypes = "package own\n\ntype (\n\tText string\n\tCount int64\n\tRatio float64\n\tFlag bool\n\tTexts []string\n)\n"

// goTypes has the go_type values that may suit a type, by a pattern for how the spec writes it.
var goTypes = []struct {
	written *regexp.Regexp
	choices []string
}{
	{whole(`string(\([0-9.]+\))?|email|version|enum\([\w, ]+\)`), []string{OwnPackage + ".Text", "string"}},
	{whole(`string\[[0-9.]*\]`), []string{OwnPackage + ".Texts"}},
	{whole(`int(\([-0-9.]+\))?`), []string{OwnPackage + ".Count", "int", "int8", "uint64"}},
	{whole(`number`), []string{OwnPackage + ".Ratio", "float32"}},
	{whole(`bool`), []string{OwnPackage + ".Flag"}},
	{regexp.MustCompile(` \| [^n]|\bany\b`), []string{"any"}},
	{regexp.MustCompile(`\bint\b|^const`), []string{"int", "int32", "uint16", "time.Duration", "any"}},
	{regexp.MustCompile(`\btimestamp\b`), []string{"time.Time", "time.Time", "string"}},
	{regexp.MustCompile(`\bduration\b`), []string{"time.Duration"}},
	{regexp.MustCompile(`^[A-Z]`), []string{"string", "int", "any"}},
}

func whole(pattern string) *regexp.Regexp {
	return regexp.MustCompile(`^(` + pattern + `)( \| null)?( = .*| -- .*)?$`)
}

// WithGoMappings is Spec, with go_optional, go_type and go_tags drawn for its fields.
func WithGoMappings(t testing.TB, seed uint64) *spec.Spec {
	t.Helper()
	_, top := drawSpec(t, seed)
	m := &mapper{dice: newDice(seed, 1<<32), top: top}
	optional := entry("optional", text(pick(m.dice, optionalWays)))
	m.try(top, "targets", entry("go", optional))
	m.fields(top.Get("base"))
	for _, key := range []string{"kinds", "types"} {
		for i, declared := range membersOf(top.Get(key)) {
			if key == "types" {
				m.chooseType(m.spelledOut(top.Get(key), i))
			}
			m.inside(declared.Value)
		}
	}
	s, err := m.load()
	if err != nil {
		t.Fatal(err)
	}
	return s
}

var optionalWays = []string{"wrapped", "pointer", "zero"}

type mapper struct {
	dice
	top *mapping
}

func (m *mapper) load() (*spec.Spec, error) {
	return spec.Parse("random.yaml", []byte(yamlBreaks.Replace(m.top.Indent())))
}

// try sets a key, and takes it back if the loader finds that it does not suit its place.
func (m *mapper) try(place *mapping, key string, value *jsontree.Value) {
	place.Set(key, value)
	if _, err := m.load(); err != nil {
		place.Delete(key)
	}
}

func membersOf(m *mapping) []jsontree.Member {
	if m == nil {
		return nil
	}
	return m.Members
}

// spelledOut gives an entry its long form, which has room for more keys.
func (m *mapper) spelledOut(entries *mapping, i int) *mapping {
	if value := entries.Members[i].Value; value.Type == jsontree.String {
		entries.Members[i].Value = entry("type", value)
	}
	return entries.Members[i].Value
}

func (m *mapper) inside(declared *mapping) {
	m.fields(declared.Get("fields"))
	for _, member := range membersOf(declared.Get("union")) {
		m.inside(member.Value)
	}
}

func (m *mapper) fields(fields *mapping) {
	for i, written := range membersOf(fields) {
		field := m.spelledOut(fields, i)
		m.chooseType(field)
		isOptional := strings.HasSuffix(written.Key, "?") || field.Get("optional") != nil
		if isOptional && !m.oneIn(4) {
			m.try(field, "go_optional", text(pick(m.dice, optionalWays)))
		}
		if m.oneIn(8) {
			field.Set("go_tags", entry("db", text(pick(m.dice, hostileDocs))))
		}
		m.inside(field)
	}
}

func (m *mapper) chooseType(definition *mapping) {
	written := definition.Get("type")
	if definition.Get("enum") != nil {
		written = text("string")
	}
	for _, candidate := range goTypes {
		if written != nil && candidate.written.MatchString(written.Text) && !m.oneIn(3) {
			m.try(definition, "go_type", text(pick(m.dice, candidate.choices)))
			return
		}
	}
}
