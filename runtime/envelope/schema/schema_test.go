package schema_test

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/envgen/envgen/internal/testing/spectest"
	"github.com/envgen/envgen/runtime/envelope/schema"
	"github.com/envgen/envgen/runtime/envelope/shape"
	"github.com/envgen/envgen/spec"
)

var update = flag.Bool("update", false, "refresh the golden files")

func kindOf(t testing.TB, version, body string) *shape.Kind {
	t.Helper()
	s, err := spec.Parse("test.yaml", []byte("envgen: 1\ncontract: test\nversion: "+version+"\n"+body))
	if err != nil {
		t.Fatal(err)
	}
	return s.Kinds[0]
}

func TestGolden(t *testing.T) {
	kind := load(t, "testdata/features.yaml").Kinds[0]
	for _, dialect := range schema.Dialects() {
		got, path := write(t, kind, dialect), "testdata/features."+dialect+".json"
		if *update {
			if err := os.WriteFile(path, got, 0o666); err != nil {
				t.Fatal(err)
			}
		}
		want, _ := os.ReadFile(path)
		if diff := cmp.Diff(string(want), string(got)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", path, diff)
		}
	}
}

func TestMarkComesBeforeALongID(t *testing.T) {
	id := "urn:" + strings.Repeat("x", 400)
	text, err := schema.For(bundled(t, "phases").Kinds[0], schema.Options{ID: id})
	if err != nil || !strings.Contains(string(text[:300]), schema.Mark) || !strings.Contains(string(text), id) {
		t.Errorf("got %s, %v", text, err)
	}
}

func TestUnknownDialectListsTheKnownOnes(t *testing.T) {
	_, err := schema.For(bundled(t, "phases").Kinds[0], schema.Options{Dialect: "draft-04"})
	if err == nil || !strings.Contains(err.Error(), "draft-07") {
		t.Errorf("got %v", err)
	}
}

func TestVersionPatternStopsAtTheMajor(t *testing.T) {
	for _, major := range []int{0, 1, 9, 10, 19, 20, 99, 100, 101, 210} {
		kind := kindOf(t, fmt.Sprint(major, ".0.0"), "kinds: {k: {fields: {v: version}}}")
		validate := spectest.Validator(t, write(t, kind, schema.Draft2020))
		for stamp := range 1100 {
			if err := validate(fmt.Sprintf(`{"v": "%d.1.2"}`, stamp)); (err == nil) != (stamp <= major) {
				t.Fatalf("major %d, stamp %d: %v", major, stamp, err)
			}
		}
	}
}

// Each level's members share the next level, so copying it into each would double the size 16 times.
func TestSharedFieldsAreWrittenOnce(t *testing.T) {
	level := "{fields: {end: bool}}"
	for i := range 16 {
		level = fmt.Sprintf("{tag: t, fields: {f%d: %s}, union: {a: {}, b: {}}}", i, level)
	}
	kind := kindOf(t, "1.0.0", "kinds: {k: "+level+"}")
	if text := write(t, kind, schema.Draft2020); len(text) > 50_000 {
		t.Errorf("the schema has %d bytes", len(text))
	}
}

func BenchmarkKindOfTwelveFields(b *testing.B) {
	kind := bundled(b, "dispatch").Kinds[0]
	for b.Loop() {
		write(b, kind, schema.Draft2020)
	}
}
