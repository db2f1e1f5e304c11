package pattern

import (
	"path/filepath"
	"strings"
	"testing"
)

func TestEntriesAsPeopleTypeThem(t *testing.T) {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct{ entries, matches, others string }{
		{"src", "src src/a src/b/c", "srcs a/src"},
		{"src/", "src/a", "src srcs/a"},
		{"./src//a/ /docs", "src/a/b docs/x", "src/b"},
		{"src/*", "src/a", "src/a/b"},
		{"src/**", "src/a src/a/b", "src"},
		{".", "a b/c", ""},
		{"app/[id]/page.tsx", "app/[id]/page.tsx app/i/page.tsx", "app/[id]/other.tsx"},
		{"app/[[...slug]]/*.{ts,tsx}", "app/[[...slug]]/a.ts", "app/[[...slug]]/a.js"},
		{"{{name}}/**", "{{name}}/a", "other/a"},
		{filepath.Join(dir, "src"), "src/a", "docs/a"},
		{"src/ !src/gen", "src/a", "src/gen/a"},
		{"!**/*.pb.go src/", "src/a.go", "src/a.pb.go"},
		{"src/ !src/gen/ src/gen/keep", "src/a src/gen/keep", "src/gen/a"},
		{"!docs/", "src/a", "docs/a"},
	} {
		list, err := Compile("writes", strings.Fields(c.entries), dir)
		if err != nil {
			t.Fatal(err)
		}
		for paths, wanted := range map[string]bool{c.matches: true, c.others: false} {
			for path := range strings.FieldsSeq(paths) {
				if list.Allows(path) != wanted {
					t.Errorf("%s allows %s: %v", c.entries, path, !wanted)
				}
			}
		}
	}
	for _, bad := range []string{"", "!", "../a", "a[", filepath.Join(filepath.Dir(dir), "other")} {
		if _, err := Compile("writes", []string{bad}, dir); err == nil {
			t.Errorf("%q was accepted", bad)
		}
	}
}

func TestACacheIsCoveredOnlyWhereItIsNamed(t *testing.T) {
	list, err := Compile("protected", []string{"tests/", "tests/a.py", "**/.venv/"}, "")
	if err != nil {
		t.Fatal(err)
	}
	for path, wanted := range map[string]Cover{
		"src/a.py": None, "tests/a.py": Named, "tests/b.py": Swept, "tests/__pycache__/a.pyc": SweptCache, "tests/.venv/bin": Swept,
	} {
		if got, _ := list.Covers(path); got != wanted {
			t.Errorf("%s has cover %d, want %d", path, got, wanted)
		}
	}
}
