package generator_test

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/envgen/envgen/generator"
	"github.com/envgen/envgen/internal/testing/effort"
	"github.com/envgen/envgen/internal/testing/spectest"
	"github.com/envgen/envgen/runtime/envelope"
	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/envelope/shape"
	"github.com/envgen/envgen/spec"
)

var (
	firstSeed = flag.Uint64("seed", 1, "the first seed of the random specs")
	specCount = flag.Uint64("specs", 30, "how many random specs to try")
)

func TestRandomSpecs(t *testing.T) {
	var specs []*spec.Spec
	for seed := *firstSeed; seed < *firstSeed+effort.Rounds(*specCount); seed++ {
		// Half of the specs draw go_optional and go_type too.
		if seed%2 == 0 {
			specs = append(specs, spectest.SpecOrImporter(t, seed/2))
		} else {
			specs = append(specs, spectest.WithGoMappings(t, seed))
		}
	}
	open, err := spec.Load("testdata/open.yaml")
	must(t, err)
	holdInAgreement(t, append(specs, open, spectest.ImporterOfGoMappings(t, *firstSeed)))
}

func TestCasesOfTuplesTypedKeysAndUnions(t *testing.T) {
	s, err := spec.Load("../testdata/types/envgen.yaml")
	must(t, err)
	cases, err := os.ReadFile("../testdata/types/cases.jsonl")
	must(t, err)
	var trials []trial
	for line := range strings.Lines(string(cases)) {
		c := tree(t, line)
		trials = append(trials, trial{"p0", c.Get("kind").Text, c.Get("document").String(), s.Kind(c.Get("kind").Text)})
	}
	holdInAgreement(t, []*spec.Spec{s}, trials...)
}

// holdInAgreement compiles the specs' Go, and tries their examples and mutated documents on it, on
// the interpreter, and on an independent validator of the emitted schema. It tries the given trials too.
func holdInAgreement(t *testing.T, specs []*spec.Spec, trials ...trial) {
	untyped, validators := map[*shape.Kind]*envelope.AnyKind{}, map[*shape.Kind]func(string) error{}
	for i, s := range specs {
		s.HeldInGo = true // As the generated package has it.
		for _, kind := range s.Kinds {
			loaded, err := generator.Kind(kind)
			must(t, err)
			untyped[kind], validators[kind] = loaded, spectest.Validator(t, []byte(loaded.Schema()))
			if _, err := loaded.Decode([]byte(loaded.Example())); hasProblem(err, "older_version") {
				continue // A random rule demands a version that is out of date.
			} else if err != nil {
				t.Errorf("p%d: the example is not valid: %v", i, err)
			}
			for _, text := range append(spectest.Documents(kind, uint64(i), 100), loaded.Example(), about) {
				trials = append(trials, trial{fmt.Sprint("p", i), kind.Name, text, kind})
			}
		}
	}
	valid, failures := 0, 0
	for i, got := range runGenerated(t, specs, trials) {
		trial := trials[i]
		if trial.Text == about {
			holdAbout(t, trial, got, untyped[trial.kind])
			continue
		}
		if got.DecodeError == "" {
			valid++
		}
		if fault := disagreement(t, trial, got, untyped[trial.kind], validators[trial.kind]); fault != "" {
			t.Errorf("%s %s: %s\non %s", trial.Package, trial.Kind, fault, trial.Text)
			if failures++; failures == 5 {
				t.FailNow()
			}
		}
	}
	if valid < len(trials)/10 || valid > len(trials)*9/10 {
		t.Errorf("%d of %d documents are valid, which tests too little", valid, len(trials))
	}
}

// holdAbout checks a generated package's sample of a kind, and the schema that it makes at run time.
func holdAbout(t *testing.T, trial trial, got outcome, kind *envelope.AnyKind) {
	t.Helper()
	if got.Schema != kind.Schema() {
		t.Errorf("%s %s: the schema at run time is not the file's:\n%s", trial.Package, trial.Kind, cmp.Diff(kind.Schema(), got.Schema))
	}
	sample, err := kind.Parse("```json\n"+got.Sample+"\n```", envelope.WithoutRepair())
	if err != nil {
		t.Errorf("%s %s: the sample %s is refused: %v %s", trial.Package, trial.Kind, got.Sample, err, got.EncodeError)
		return
	}
	for _, text := range spectest.Documents(trial.kind, 1, 20) {
		if other, err := kind.Decode([]byte(text)); err == nil && kind.ClaimsSuccess(other) && !kind.ClaimsSuccess(sample) {
			t.Errorf("%s %s: the sample %s claims no success, and %s does", trial.Package, trial.Kind, got.Sample, text)
			return
		}
	}
}

func disagreement(t *testing.T, trial trial, got outcome, kind *envelope.AnyKind, validate func(string) error) string {
	parsed, parseErr := kind.Parse("```json\n" + trial.Text + "\n```")
	decoded, err := kind.Decode([]byte(trial.Text))
	switch {
	case got.ParseError != errorText(parseErr):
		return fmt.Sprintf("the generated parser says %q, and the interpreter %v", got.ParseError, parseErr)
	case got.DecodeError != errorText(err):
		return fmt.Sprintf("the generated decoder says %q, and the interpreter %v", got.DecodeError, err)
	case spectest.BeyondSchema(trial.Text) || isDecodesOwn(err):
		return ""
	case (validate(trial.Text) == nil) != (err == nil):
		return fmt.Sprintf("the schema says %v, and the interpreter %v", validate(trial.Text), err)
	case got.EncodeError != "" && isSpoiledByMapping(trial.kind, got.EncodeError, parsed, decoded):
		return ""
	case parseErr == nil && !survives(kind, parsed, got.Parsed):
		return fmt.Sprintf("the generated parser read %s %s, and the interpreter %s", got.Parsed, got.EncodeError, parsed)
	case err != nil:
		return ""
	case strings.Contains(got.EncodeError, "expected every item to differ") && parseErr != nil:
		return "" // The items differed only in ignored keys or in defaults.
	case got.EncodeError != "" || !survives(kind, decoded, got.Decoded) || !survives(kind, decoded, got.Again):
		return fmt.Sprintf("the interpreter read %s, and Go wrote %s and then %s %s", decoded, got.Decoded, got.Again, got.EncodeError)
	case validate(got.Decoded) != nil:
		return fmt.Sprintf("the schema refuses the encoded %s", got.Decoded)
	}
	held, err := kind.Decode([]byte(got.Decoded))
	must(t, err)
	for _, p := range trial.kind.Type.Resolve().Predicates {
		if want := p.Test.Holds(trial.kind.Type, held); got.Predicates["Is"+p.GoName] != want {
			return fmt.Sprintf("the predicate %s should be %v", p.Test, want)
		}
	}
	return ""
}

// isDecodesOwn reports a refusal that no schema makes: of a value that a go_type cannot hold, or of an
// outdated stamp.
func isDecodesOwn(err error) bool {
	return hasProblem(err, "overflow") || hasProblem(err, "older_version")
}

func hasProblem(err error, code string) bool {
	refused, ok := errors.AsType[*envelope.Error](err)
	return ok && slices.ContainsFunc(refused.Problems, func(p envelope.Problem) bool { return p.Code == code })
}

// isSpoiledByMapping reports a valid document that Go rightly does not write again: the mapping has
// dropped or rewritten a value that a rule, or a list of unique items, depends on.
func isSpoiledByMapping(kind *shape.Kind, encodeError string, documents ...*jsontree.Value) bool {
	isAboutOthers := strings.Contains(encodeError, "the rule") || strings.Contains(encodeError, "every item to differ")
	return isAboutOthers && slices.ContainsFunc(documents, func(v *jsontree.Value) bool {
		return v != nil && !jsontree.Equal(v, essence(kind.Type, v))
	})
}

// survives reports whether Go wrote the document that the interpreter read, and added nothing to it.
func survives(kind *envelope.AnyKind, read *jsontree.Value, written string) bool {
	asWritten, syntaxErr := jsontree.Parse(written)
	again, err := kind.Decode([]byte(written))
	root := kind.Shape().Type
	return syntaxErr == nil && err == nil && jsontree.Equal(asWritten, again) && sameValue(essence(root, again), essence(root, read))
}

// sameValue is jsontree.Equal, but that Go may have written a number as its nearest float64.
func sameValue(written, read *jsontree.Value) bool {
	if f, ok := read.Float(); ok {
		rounded, _ := json.Marshal(f)
		return jsontree.Equal(written, read) || written.Text == string(rounded)
	}
	return read != nil && written.Type == read.Type && written.Text == read.Text && len(written.Members) == len(read.Members) &&
		slices.EqualFunc(written.Items, read.Items, sameValue) &&
		!slices.ContainsFunc(written.Members, func(m jsontree.Member) bool { return !sameValue(m.Value, read.Get(m.Key)) })
}

func errorText(err error) string {
	if err == nil {
		return ""
	}
	return err.Error()
}
