package generator_test

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/envgen/envgen/generator"
	"github.com/envgen/envgen/internal/testing/effort"
	"github.com/envgen/envgen/internal/testing/pythontest"
	"github.com/envgen/envgen/internal/testing/spectest"
	"github.com/envgen/envgen/runtime/envelope"
	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/envelope/shape"
	"github.com/envgen/envgen/spec"
)

var withMypy = flag.Bool("mypy", false, "also type-check the Python of the random specs, which is slow")

// pythonOutcome is what testdata/driver.py prints for a trial.
type pythonOutcome struct {
	Problems []envelope.Problem
	// Dumped is the model written again. DumpError says why it could not be.
	Dumped, DumpError string
	Success           bool
	Predicates        []bool
}

// TestPythonAgrees holds the pydantic models to the interpreter, on the specs and documents on which
// holdInAgreement holds the interpreter to the other validators.
func TestPythonAgrees(t *testing.T) {
	t.Parallel()
	pythontest.Program(t, "python")
	specs := committedSpecs(t)
	for _, path := range []string{
		"../testdata/types/envgen.yaml", "testdata/outdated.yaml", "../runtime/envelope/schema/testdata/corners.yaml",
		"internal/python/testdata/traps.yaml", "testdata/open.yaml",
	} {
		s, err := spec.Load(path)
		must(t, err)
		specs = append(specs, s)
	}
	for seed := *firstSeed; seed < *firstSeed+effort.Rounds(*specCount); seed++ {
		specs = append(specs, spectest.SpecOrImporter(t, seed))
	}
	dir := t.TempDir()
	var trials []trial
	for i, s := range specs {
		name := fmt.Sprint("p", i)
		writePythonPackage(t, s, dir, name)
		for _, kind := range s.Kinds {
			for _, text := range append(spectest.Documents(kind, uint64(i), 100), kind.Example.String()) {
				trials = append(trials, trial{Package: name, Kind: kind.Name, Text: text, kind: kind})
			}
		}
	}
	driver, err := filepath.Abs("testdata/driver.py")
	must(t, err)
	input, err := json.Marshal(trials)
	must(t, err)
	var outcomes []pythonOutcome
	must(t, json.Unmarshal(pythontest.Run(t, dir, input, "python", "-B", "-W", "error", driver), &outcomes))

	valid, failures := 0, 0
	for i, trial := range trials {
		if outcomes[i].Problems == nil {
			valid++
		}
		if fault := pythonDisagreement(t, trial, outcomes[i]); fault != "" {
			t.Errorf("%s %s: %s\non %s", trial.Package, trial.Kind, fault, trial.Text)
			if failures++; failures == 5 {
				t.FailNow()
			}
		}
	}
	t.Logf("%d of %d documents of %d specs are valid", valid, len(trials), len(specs))
	if valid < len(trials)/10 || valid > len(trials)*9/10 {
		t.Error("that tests too little")
	}
	pythontest.Run(t, dir, nil, "ruff", "check", "--isolated", "--target-version", "py311", "--output-format", "concise", ".")
	if *withMypy {
		pythontest.Run(t, dir, nil, "mypy", "--strict", ".")
	}
}

func writePythonPackage(t *testing.T, s *spec.Spec, dir, name string) {
	t.Helper()
	renamed := *s
	renamed.Targets = []spec.Target{{Name: "python", Package: name}}
	output, err := generator.Generate(&renamed, generator.Options{Out: t.TempDir()})
	must(t, err)
	_, err = output.Write(t.Context())
	must(t, err)
	must(t, os.Rename(filepath.Join(output.Dir, "python", "src", name), filepath.Join(dir, name)))
}

func pythonDisagreement(t *testing.T, trial trial, got pythonOutcome) string {
	kind := envelope.FromShape(trial.kind, "")
	decoded, err := kind.Decode([]byte(trial.Text))
	refusal, _ := errors.AsType[*envelope.Error](err)
	switch {
	case (err == nil) != (got.Problems == nil):
		if hasNumberBeyondFloat(tree(t, trial.Text)) {
			return ""
		}
		return fmt.Sprintf("Python says %v, and the interpreter %v", got.Problems, err)
	case err != nil:
		// A union may take another member for the one that was meant, and a rule another of its fields.
		// A newer version hides all other problems from the interpreter, but not a repeated key from Python.
		want := refusal.Problems[0]
		isClear := len(refusal.Problems) == 1 && want.Code != "rule" && want.Code != "newer_version" &&
			!hasUnion(trial) && !hasNumberBeyondFloat(tree(t, trial.Text))
		if isClear && !slices.ContainsFunc(got.Problems, func(p envelope.Problem) bool { return p.Path == want.Path }) {
			return fmt.Sprintf("Python says %v, and the interpreter %v", got.Problems, err)
		}
		return ""
	case got.DumpError != "":
		// Items that differed only in ignored keys or in defaults are the same once they are read.
		if _, err := kind.Decode([]byte(decoded.String())); err != nil {
			return ""
		}
		return "Python cannot write the model: " + got.DumpError
	case !sameAsFloats(tree(t, got.Dumped), decoded):
		return fmt.Sprintf("the interpreter read %s, and Python wrote %s", decoded, got.Dumped)
	case got.Success != trial.kind.ClaimsSuccess(decoded):
		return fmt.Sprintf("Python says %v to %s", got.Success, trial.kind.SelfReport)
	}
	for i, p := range trial.kind.Type.Resolve().Predicates {
		if want := p.Test.Holds(trial.kind.Type, decoded); got.Predicates[i] != want {
			return fmt.Sprintf("the predicate %s should be %v", p.Test, want)
		}
	}
	return ""
}

func hasUnion(trial trial) (found bool) {
	trial.kind.Type.Walk(func(t *shape.Type) { found = found || t.Form == shape.Union })
	return found
}

// hasNumberBeyondFloat finds what docs/python.md excepts: a number so large that it is refused even
// inside any, or one with a fraction whose digits a float does not keep.
func hasNumberBeyondFloat(document *jsontree.Value) bool {
	return spectest.Contains(document, func(v *jsontree.Value) bool {
		f, fits := v.Float()
		_, isInt := v.Int()
		nearest, _ := json.Marshal(f)
		return v.Is(jsontree.Number) && !isInt && (!fits || !v.IsWhole() && !jsontree.Equal(v, &jsontree.Value{Type: jsontree.Number, Text: string(nearest)}))
	})
}

// sameAsFloats is jsontree.Equal, but that a float of Python's stands for every number that rounds to it.
func sameAsFloats(written, read *jsontree.Value) bool {
	if f, ok := written.Float(); ok && strings.ContainsAny(written.Text, ".e") {
		nearest, _ := read.Float()
		return read.Is(jsontree.Number) && f == nearest
	}
	if read == nil || written.Type != read.Type || written.Type < jsontree.Array {
		return jsontree.Equal(written, read)
	}
	return len(written.Members) == len(read.Members) && slices.EqualFunc(written.Items, read.Items, sameAsFloats) &&
		!slices.ContainsFunc(written.Members, func(m jsontree.Member) bool { return !sameAsFloats(m.Value, read.Get(m.Key)) })
}
