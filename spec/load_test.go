package spec_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/envgen/envgen/runtime/envelope"
	"github.com/envgen/envgen/spec"
)

func ExampleParse() {
	_, err := spec.Parse("envgen.yaml", []byte(`envgen: 1
contract: report
version: 1.0.0
kinds:
  build:
    fields:
      summary: strng
`))
	if diagnostics, ok := errors.AsType[spec.Diagnostics](err); ok {
		fmt.Println(diagnostics[0].Position, diagnostics[0].Code, diagnostics[0].Hint)
	}
	// Output: envgen.yaml:7:16 unknown_type did you mean string?
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	utf16 := func(order unicode.Endianness) func(string) string {
		return func(text string) string {
			encoded, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(text, "\n", "\r\n"))
			return encoded
		}
	}
	meaning := func(name string) string {
		s, err := spec.Load(name)
		if err != nil {
			t.Fatal(err)
		}
		text, _ := json.Marshal(s.Contract)
		return string(text)
	}
	for _, original := range specFiles(t, false) {
		for form, save := range map[string]func(string) string{
			"BOM":              func(text string) string { return "\ufeff" + text },
			"CRLF":             strings.NewReplacer("\n", "\r\n").Replace,
			"UTF-16LE":         utf16(unicode.LittleEndian),
			"UTF-16BE":         utf16(unicode.BigEndian),
			"no final newline": func(text string) string { return strings.TrimRight(text, "\n") },
			"markers":          func(text string) string { return "---\nx-anchors: &a {b: c}\n" + text + "...\n" },
		} {
			dir := filepath.Join(t.TempDir(), "mes contrats é")
			if err := errors.Join(os.Mkdir(dir, 0o777), os.WriteFile(filepath.Join(dir, "envgen.yml"), []byte(save(readFile(t, original))), 0o666)); err != nil {
				t.Fatal(err)
			}
			if meaning(filepath.Join(dir, "envgen.yaml")) != meaning(original) {
				t.Errorf("%s reads differently with %s", original, form)
			}
		}
	}
}

func TestLimitsAreNamed(t *testing.T) {
	field := func(text string) string {
		return "envgen: 1\ncontract: c\nversion: 1.0.0\nkinds:\n  k:\n    fields:\n      a: " + text + "\n"
	}
	for want, source := range map[string]string{
		"16777216":     field("string -- " + strings.Repeat("a", 16<<20)),
		"256":          field("{type: any, default: " + strings.Repeat("[", 300) + strings.Repeat("]", 300) + "}"),
		"64":           field(strings.Repeat("map(", 100) + "int" + strings.Repeat(")", 100)),
		"16384":        field("{type: string, pattern: " + strings.Repeat("a", 20_000) + "}"),
		"and 100 more": field("int") + strings.Repeat("      a: int\n", 300),
	} {
		if _, err := spec.Parse("envgen.yaml", []byte(source)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("the error does not say %q: %.300v", want, err)
		}
	}
}

// FuzzLoad holds that a spec has mistakes with places, or else examples that are valid.
func FuzzLoad(f *testing.F) {
	for _, name := range append(specFiles(f, false), specFiles(f, true)...) {
		f.Add(readFile(f, name))
	}
	f.Fuzz(func(t *testing.T, source string) {
		s, err := spec.Parse("envgen.yaml", []byte(source))
		if err != nil {
			diagnostics, _ := errors.AsType[spec.Diagnostics](err)
			for _, d := range diagnostics {
				if d.Code == "" || d.Message == "" || strings.ContainsRune(d.String(), '\x1b') {
					t.Errorf("got %#v", d)
				}
			}
			return
		}
		for _, described := range s.Kinds {
			kind := envelope.FromShape(described, "")
			if _, err := kind.Decode([]byte(kind.Example())); err != nil || kind.Prompt() == "" {
				t.Errorf("the example of %s: %v", kind.Name(), err)
			}
		}
	})
}

func TestTypesInsideAFieldGetDistinctGoNames(t *testing.T) {
	parse := func(fields string) (*spec.Spec, error) {
		return spec.Parse("envgen.yaml", []byte("{envgen: 1, contract: c, version: 1.0.0, kinds: {k: {fields: {"+fields+"}}}}"))
	}
	s, err := parse(`a: "map(enum(x), map(int, map(enum(y), int)))"`)
	if err != nil {
		t.Fatal(err)
	}
	var names []string
	for _, declared := range s.Types {
		names = append(names, declared.GoName)
	}
	if got := strings.Join(names, " "); got != "K KAKey KAKey2" {
		t.Errorf("the types are %s", got)
	}
	for _, fields := range []string{`a: "map(enum(x), int)", a_key: enum(y)`, `a: tuple(enum(x)), a_item0: enum(y)`} {
		if _, err := parse(fields); err == nil || !strings.Contains(err.Error(), "both need the Go name") {
			t.Errorf("%s: got %v", fields, err)
		}
	}
}
