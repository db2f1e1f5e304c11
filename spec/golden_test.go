package spec_test

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/envgen/envgen/spec"
)

const (
	header   = "envgen: 1\ncontract: c\nversion: 1.0.0\n"
	everyKey = "testdata/every-key.yaml"
)

var update = flag.Bool("update", false, "rewrite the golden files")

func readFile(t testing.TB, name string) string {
	t.Helper()
	data, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(data), "\r\n", "\n")
}

func compareGolden(t *testing.T, name, got string) {
	t.Helper()
	if *update {
		if err := os.WriteFile(name, []byte(got), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if diff := cmp.Diff(readFile(t, name), got); diff != "" {
		t.Errorf("%s is out of date; go test ./spec -update refreshes it (-want +got):\n%s", name, diff)
	}
}

// specFiles lists the bundled and the golden specs: those with mistakes, or those without.
func specFiles(t testing.TB, bad bool) []string {
	t.Helper()
	bundled, _ := filepath.Glob("../gen/*/envgen.yaml")
	golden, _ := filepath.Glob("../testdata/golden/*/envgen.yaml")
	var names []string
	for _, name := range append(bundled, golden...) {
		if strings.HasPrefix(filepath.Base(filepath.Dir(name)), "bad-") == bad {
			names = append(names, name)
		}
	}
	if len(names) < 4 {
		t.Fatalf("found only %q", names)
	}
	return names
}

func diagnose(t testing.TB, source string) spec.Diagnostics {
	t.Helper()
	s, err := spec.Parse("envgen.yaml", []byte(source))
	list, ok := errors.AsType[spec.Diagnostics](err)
	if !ok || s != nil {
		t.Fatalf("got %v, want diagnostics", err)
	}
	return list
}

func TestGoldenDiagnostics(t *testing.T) {
	for _, name := range specFiles(t, true) {
		dir := filepath.Dir(name)
		t.Run(filepath.Base(dir), func(t *testing.T) {
			var got strings.Builder
			for _, d := range diagnose(t, readFile(t, name)) {
				fmt.Fprintf(&got, "%s\n  [%s]\n\n", d, strings.TrimSpace(d.Code+" "+strings.Join(d.Path, "/")))
			}
			compareGolden(t, filepath.Join(dir, "diagnostics.txt"), strings.TrimSuffix(got.String(), "\n"))
		})
	}
}
