package github

import (
	"os"
	"path/filepath"
	"testing"
)

func TestAnAnnotationStandsAtItsLine(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "a.go"), nil, 0o666); err != nil {
		t.Fatal(err)
	}
	for item, want := range map[string]int{"a.go": 0, "a.go:12": 12, "a.go:12-20": 12, "a.go:12:5": 12, "a.go#L12-L20": 12} {
		if path, line := placeOf(dir, item); filepath.Base(path) != "a.go" || line != want {
			t.Errorf("%s is placed at %s, line %d", item, path, line)
		}
	}
	for _, item := range []string{"b.go:12", "../a.go:12", "changed_files"} {
		if path, _ := placeOf(dir, item); path != "" {
			t.Errorf("%s is placed at %s", item, path)
		}
	}
}
