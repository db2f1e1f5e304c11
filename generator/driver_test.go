package generator_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"go/format"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/envgen/envgen/generator"
	"github.com/envgen/envgen/internal/testing/spectest"
	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/envelope/shape"
	"github.com/envgen/envgen/spec"
)

// trial is one text for the generated code of one kind.
type trial struct {
	Package, Kind, Text string
	kind                *shape.Kind
}

// outcome is what testdata/driver.go.txt prints for a trial.
type outcome struct {
	// DecodeError and ParseError are empty for a text that was accepted.
	DecodeError, ParseError string
	// Decoded and Parsed are the values encoded again, and Again is Decoded after one more round.
	Decoded, Parsed, Again, EncodeError string
	Predicates                          map[string]bool
	// Sample and Schema are set only for the text about.
	Sample, Schema string
}

// about is the text of a trial that asks for what the package says about a kind.
const about = "about"

// runGenerated builds the specs' packages, named p0, p1 and so on, in a module of their own, and
// runs the trials through them.
func runGenerated(t *testing.T, specs []*spec.Spec, trials []trial) []outcome {
	t.Helper()
	dir := t.TempDir()
	repo, err := filepath.Abs("..")
	must(t, err)
	const module = "github.com/envgen/envgen"
	must(t, os.Mkdir(filepath.Join(dir, "own"), 0o777))
	must(t, os.WriteFile(filepath.Join(dir, "own", "own.go"), []byte(spectest.OwnTypes), 0o666))
	var imports, kinds strings.Builder
	for i, s := range specs {
		name := fmt.Sprint("p", i)
		writeGo(t, s, filepath.Join(dir, name))
		for _, im := range s.Imports {
			if im.GoPackage != "" {
				library, err := spec.Load(filepath.Join(im.GoDir, spec.DefaultName))
				must(t, err)
				writeGo(t, library, filepath.Join(dir, filepath.Base(im.GoPackage)))
			}
		}
		fmt.Fprintf(&imports, "\t%s \"driver/%[1]s\"\n", name)
		for _, kind := range s.Kinds {
			fmt.Fprintf(&kinds, "\tadd(%q, %[1]s.%sKind, %[1]s.Sample%[2]s)\n", name, kind.Type.Ref)
		}
	}
	driver, err := os.ReadFile("testdata/driver.go.txt")
	must(t, err)
	for name, content := range map[string]string{
		"go.mod":   fmt.Sprintf("module driver\ngo 1.26.0\nrequire %s v0.0.0\nreplace %[1]s => %q\n", module, repo),
		"main.go":  string(driver),
		"kinds.go": "package main\n\nimport (\n" + imports.String() + ")\n\nfunc init() {\n" + kinds.String() + "}\n",
	} {
		must(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o666))
	}
	input, err := json.Marshal(trials)
	must(t, err)
	var stderr bytes.Buffer
	cmd := exec.Command("go", "run", "-mod=mod", "-buildvcs=false", "-gcflags=driver/...=-N -l", ".")
	cmd.Dir, cmd.Stdin, cmd.Stderr = dir, bytes.NewReader(input), &stderr
	printed, err := cmd.Output()
	if err != nil {
		t.Fatalf("%v\n%s", err, &stderr)
	}
	var outcomes []outcome
	must(t, json.Unmarshal(printed, &outcomes))
	if len(outcomes) != len(trials) {
		t.Fatalf("%d outcomes for %d trials", len(outcomes), len(trials))
	}
	return outcomes
}

// holdToGofmt matters because a long file is formatted in parts.
func holdToGofmt(t *testing.T, output *generator.Output) {
	t.Helper()
	for name, source := range output.Files {
		if filepath.Ext(name) != ".go" {
			continue
		}
		if formatted, err := format.Source(source); err != nil || !bytes.Equal(formatted, source) {
			t.Fatalf("%s is not as gofmt writes it: %v\n%s", name, err, diff.Diff("ours", source, "gofmt", formatted))
		}
	}
}

func writeGo(t *testing.T, s *spec.Spec, dir string) {
	t.Helper()
	output, err := generator.Generate(s, generator.Options{Out: dir, Targets: []string{"go"}})
	must(t, err)
	holdToGofmt(t, output)
	_, err = output.Write(t.Context())
	must(t, err)
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func tree(t testing.TB, text string) *jsontree.Value {
	t.Helper()
	value, err := jsontree.Parse(text)
	must(t, err)
	return value
}
