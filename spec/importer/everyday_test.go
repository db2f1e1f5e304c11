package importer_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/tools/txtar"

	"github.com/envgen/envgen/internal/testing/nodetest"
	"github.com/envgen/envgen/internal/testing/pythontest"
	"github.com/envgen/envgen/internal/testing/spectest"
	"github.com/envgen/envgen/runtime/envelope"
	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

// The folder has everyday models in pydantic and in zod, and for each an archive of the schema that
// its library emits and of the spec that this gives. With -update, the tests write the archives anew.
const everyday = "testdata/everyday"

const documentsPerModel = 800

// library is a validation library that emits JSON Schemas.
type library struct {
	name string
	// run runs the script that has the library's models.
	run func(t *testing.T, stdin []byte, args ...string) []byte
	// omissions says, for each model whose schema leaves out a check, which one. The spec then takes more.
	omissions map[string]string
	// quirks are the values on which the library contradicts its own schemas.
	quirks []quirk
}

// quirk recognises a disagreement by the document, the library's refusal and the spec's.
type quirk struct {
	name     string
	explains func(document, refusal string, err error) bool
}

// refusedFor explains the documents that only the spec refuses, and with a message that matches the pattern.
func refusedFor(pattern string) func(document, refusal string, err error) bool {
	message := regexp.MustCompile(pattern)
	return func(_, _ string, err error) bool { return err != nil && message.MatchString(err.Error()) }
}

var libraries = []library{
	{
		name: "pydantic",
		run: func(t *testing.T, stdin []byte, args ...string) []byte {
			return pythontest.Run(t, everyday, stdin, "python", append([]string{"models.py"}, args...)...)
		},
		omissions: map[string]string{"blame": "keys of type int", "booking": "UUID, date, timedelta and HttpUrl"},
		quirks: []quirk{
			{"Python has no year 0", func(document, refusal string, _ error) bool {
				return refusal == "datetime_parsing" && strings.Contains(document, `"0000-`)
			}},
			{"in Python, True equals 1", refusedFor(`refused: \S+ got (\d\S*; expected one of true, false|(true|false); expected one of 0, 1, 2)$`)},
			{"pydantic takes times that are not RFC 3339", refusedFor(`refused: \S+ got \S.*; expected an RFC 3339 time[^\n]*$`)},
		},
	},
	{
		name: "zod",
		run: func(t *testing.T, stdin []byte, args ...string) []byte {
			return nodetest.Eval(t, string(readFile(t, everyday+"/models.mjs")), stdin, args...)
		},
		omissions: map[string]string{"bookmark": "url()", "date_range": "refine()"},
		quirks: []quirk{
			{"zod skips the key __proto__", refusedFor(`refused:(\s+\S*__proto__\S* .*)+$`)},
			{"zod takes 1.0 as a key of type int", refusedFor(`refused: \S+"1\.0": this key is not allowed[^\n]*$`)},
		},
	},
}

func TestEverydayModelsGiveTheirLibrarysVerdicts(t *testing.T) {
	for _, library := range libraries {
		t.Run(library.name, func(t *testing.T) {
			schemas, err := jsontree.Parse(string(library.run(t, nil)))
			if err != nil {
				t.Fatal(err)
			}
			kinds, documents := map[string]*envelope.AnyKind{}, map[string][]string{}
			for _, model := range schemas.Members {
				schema := []byte(model.Value.Indent() + "\n")
				yaml := mustImport(t, schema)
				holdToArchive(t, filepath.Join(everyday, library.name, model.Key+".txtar"), schema, yaml)
				kinds[model.Key] = load(t, yaml)
				documents[model.Key] = slices.DeleteFunc(spectest.Documents(kinds[model.Key].Shape(), 1, documentsPerModel), spectest.BeyondSchema)
			}
			var refusals map[string][]string
			if err := json.Unmarshal(library.run(t, marshal(t, documents), "verdicts"), &refusals); err != nil {
				t.Fatal(err)
			}
			for _, model := range schemas.Members {
				library.compare(t, model.Key, kinds[model.Key], documents[model.Key], refusals[model.Key])
			}
		})
	}
}

// compare holds a kind to the library's refusal of each document, which is empty for a valid one.
func (l library) compare(t *testing.T, model string, kind *envelope.AnyKind, documents, refusals []string) {
	valid, disagreements := 0, map[string]int{}
	for i, document := range documents {
		_, err := kind.Decode([]byte(document))
		if err == nil {
			valid++
		}
		known := slices.IndexFunc(l.quirks, func(q quirk) bool { return q.explains(document, refusals[i], err) })
		switch {
		case (err == nil) == (refusals[i] == ""):
		case err == nil && l.omissions[model] != "":
			disagreements[l.omissions[model]]++
		case known >= 0:
			disagreements[l.quirks[known].name]++
		default:
			t.Errorf("%s: %s says %q of %q, and the spec %v", model, l.name, refusals[i], document, err)
			return
		}
	}
	t.Logf("%s: %d documents, %d valid, disagreements: %v", model, len(documents), valid, disagreements)
	if valid < len(documents)/10 || valid > len(documents)*9/10 {
		t.Errorf("%s: %d of %d documents are valid, which tests too little", model, valid, len(documents))
	}
	if omission := l.omissions[model]; omission != "" && disagreements[omission] == 0 {
		t.Errorf("%s: the spec no longer misses the check of %s", model, omission)
	}
}

func holdToArchive(t *testing.T, name string, schema, yaml []byte) {
	got := txtar.Format(&txtar.Archive{Files: []txtar.File{{Name: "schema.json", Data: schema}, {Name: "envgen.yaml", Data: yaml}}})
	if *update {
		if err := os.WriteFile(name, got, 0o666); err != nil {
			t.Fatal(err)
		}
	} else if diff := cmp.Diff(string(readFile(t, name)), string(got)); diff != "" {
		t.Errorf("%s: %s", name, diff)
	}
}

// This test reads only the archives, so it needs neither Python nor Node.js.
func TestEverydaySchemasImportWithRealTypes(t *testing.T) {
	names, _ := filepath.Glob(everyday + "/*/*.txtar")
	if len(names) < 60 {
		t.Fatalf("there are only %d archives", len(names))
	}
	for _, name := range names {
		t.Run(strings.TrimPrefix(filepath.ToSlash(name), everyday+"/"), func(t *testing.T) {
			schema := txtar.Parse(readFile(t, name)).Files[0].Data
			yaml := mustImport(t, schema)
			holdToArchive(t, name, schema, yaml)
			load(t, yaml).Shape().Type.Walk(func(part *shape.Type) {
				if part.Form == shape.Any {
					t.Errorf("a value has no type:\n%s", yaml)
				}
			})
		})
	}
}

func readFile(t *testing.T, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return data
}
