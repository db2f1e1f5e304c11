package diff_test

import (
	"cmp"
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/envgen/envgen/generator"
	"github.com/envgen/envgen/internal/testing/effort"
	"github.com/envgen/envgen/internal/testing/spectest"
	"github.com/envgen/envgen/runtime/envelope"
	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/envelope/shape"
	"github.com/envgen/envgen/spec"
	"github.com/envgen/envgen/spec/diff"
)

var seeds = flag.Uint64("seeds", 80, "how many random specs TestSoundness mutates")

type tally struct {
	bumps                             map[diff.Bump]int
	documents, witnesses, unwitnessed int
}

func TestSoundness(t *testing.T) {
	counts := tally{bumps: map[diff.Bump]int{}}
	for seed := range effort.Rounds(*seeds) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			original := spectest.Spec(t, seed)
			if again, _ := spec.Parse(original.Path, original.Source); diff.Compare(original, again, diff.Options{}).Bump != diff.None {
				t.Errorf("differs from itself:\n%s", original.Source)
			}
			mutant, schemas := mutate(t, original, seed, edits), validators{}
			checkSound(t, original, mutant, seed, schemas, &counts)
			checkSound(t, mutant, original, seed, schemas, &counts)
		})
	}
	t.Logf("%+v", counts)
	lacksABump := len(counts.bumps) < 4 && !testing.Short()
	if flag.Lookup("test.run").Value.String() == "" && (lacksABump || counts.documents < effort.Rounds(1000) || counts.witnesses < effort.Rounds(100)) {
		t.Error("the mutations prove too little")
	}
}

func checkSound(t *testing.T, before, after *spec.Spec, seed uint64, schemas validators, counts *tally) {
	report := diff.Compare(before, after, diff.Options{})
	counts.bumps[report.Bump]++
	fail := func(format string, args ...any) {
		t.Helper()
		t.Fatalf("%s\n\n%s\n\nbefore:\n%s\nafter:\n%s", fmt.Sprintf(format, args...), summarize(report), before.Source, after.Source)
	}
	for _, change := range report.Changes {
		if change.Witness == nil && change.Bump == diff.Major && !isInCode(change) {
			counts.unwitnessed++
			t.Logf("no witness: %s", change.Message)
		}
		if change.Witness == nil || change.Sort == diff.ReplyChanged || spectest.BeyondSchema(change.Witness.String()) {
			continue
		}
		counts.witnesses++
		got := [2]bool{schemas.accepts(t, before.Kind(change.Kind), change.Witness), schemas.accepts(t, after.Kind(change.Kind), change.Witness)}
		want := map[diff.Shows][2]bool{diff.NewRejects: {true, false}, diff.OldRejects: {false, true}, diff.ReadsDifferently: {true, true}}
		if got != want[change.Shows] {
			fail("the schemas say %v of %s", got, change.Witness)
		}
	}
	// Each kind is held to its own changes, so that a break in one does not excuse the others.
	for _, kind := range before.Kinds {
		bump := diff.None
		for _, change := range report.Changes {
			switch {
			case change.Kind != kind.Name || isInCode(change) || change.Sort == diff.ReplyChanged:
			case strings.Contains(change.Message, "No document shows this"):
				bump = max(bump, diff.Minor) // That is a claim to be tested too.
			default:
				bump = max(bump, change.Bump)
			}
		}
		directions := [][2]*shape.Kind{{kind, after.Kind(kind.Name)}, {after.Kind(kind.Name), kind}}
		for _, kinds := range directions[:[]int{diff.None: 2, diff.Patch: 2, diff.Minor: 1, diff.Major: 0}[bump]] {
			for _, text := range spectest.Documents(kinds[0], seed, 80) {
				document, _ := jsontree.Parse(text)
				if _, problems := envelope.CheckValue(kinds[0].Type, document, kinds[0].Contract); len(problems) > 0 {
					continue
				}
				document = declaredOnly(kinds[0].Type, document)
				own, problems := envelope.CheckValue(kinds[0].Type, document, kinds[0].Contract)
				if len(problems) > 0 {
					continue // Unique items differed only in unknown keys.
				}
				counts.documents++
				other, problems := envelope.CheckValue(kinds[1].Type, document, kinds[1].Contract)
				if len(problems) > 0 {
					fail("%s is refused: %v", document, problems)
				}
				// To the other version, a field that a mutation added with a default may be a further key.
				readsAddedKey := strings.Contains(other.String(), `"added":true`) && hasFurtherKeys(kinds[0])
				if !readsAddedKey && !jsontree.Equal(own, declaredOnly(kinds[0].Type, other)) {
					fail("%s reads as %s and as %s", document, own, other)
				}
			}
		}
	}
}

func isInCode(change diff.Change) bool {
	return change.Sort == diff.NameRemoved || change.Sort == diff.CodeChanged
}

// validators keeps each kind's compiled schema.
type validators map[*shape.Kind]func(document string) error

func (v validators) accepts(t *testing.T, kind *shape.Kind, document *jsontree.Value) bool {
	if kind == nil {
		return false
	}
	if v[kind] == nil {
		schema, err := generator.Schema(kind, "2020-12", "")
		if err != nil {
			t.Fatal(err)
		}
		v[kind] = spectest.Validator(t, schema)
	}
	return v[kind](document.String()) == nil
}

// declaredOnly returns a valid value without the keys that its objects do not declare.
func declaredOnly(t *shape.Type, v *jsontree.Value) *jsontree.Value {
	if t = t.Resolve(); v.Type != jsontree.Array && v.Type != jsontree.Object {
		return v
	}
	switch t.Form {
	case shape.Any, shape.Const:
		return v
	case shape.Either:
		return declaredOnly(t.Option(v.Type), v)
	case shape.Union:
		read, _ := envelope.CheckValue(t, v, nil)
		if member := t.MemberOf(cmp.Or(read, v)); member != nil {
			return declaredOnly(member.Type, v)
		}
		return v
	}
	kept := &jsontree.Value{Type: v.Type, Items: slices.Clone(v.Items)}
	for i, item := range v.Items {
		kept.Items[i] = declaredOnly(t.ItemType(i), item)
	}
	for _, m := range v.Members {
		if inner := t.ValueType(m.Key); inner != nil {
			kept.Set(m.Key, declaredOnly(inner, m.Value))
		}
	}
	return kept
}

func hasFurtherKeys(kind *shape.Kind) (has bool) {
	kind.Type.Walk(func(t *shape.Type) { has = has || t.Further != nil })
	return has
}
