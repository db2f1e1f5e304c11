package python

import (
	"strings"
	"testing"

	"github.com/envgen/envgen/spec"
)

func TestSpecCopyLosesOnlyItsMigrations(t *testing.T) {
	const (
		block = "# No migrations here.\nenvgen: 1\ncontract: c\nversion: 2.0.0\nkinds:\n  k:\n    fields:\n      migrations: version\nKEY:\n  2.0.0: {k: {move: {a: migrations}}}\n"
		flow  = `{"envgen": 1, "doc": "é日 migrations", "contract": "c", "version": "2.0.0",	"KEY": {"2.0.0": {"k": {"move": {"a": "b"}}}}, "kinds": {"k": {"fields": {"b": "version"}}}}`
	)
	for _, source := range []string{block, strings.ReplaceAll(block, "\n", "\r\n"), flow} {
		s, err := spec.Parse("envgen.yaml", []byte(strings.Replace(source, "KEY", "migrations", 1)))
		if err != nil {
			t.Fatal(err)
		}
		if got, want := string(specCopy(s)), strings.Replace(source, "KEY", "x-unused-migrations", 1); got != want {
			t.Errorf("got\n%s\nwant\n%s", got, want)
		}
	}
}
