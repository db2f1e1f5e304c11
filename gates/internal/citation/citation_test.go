package citation

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/envgen/envgen/gates/internal/lookup"
)

// FuzzRead holds that a citation which is accepted stays in the worktree, and has lines that make sense.
func FuzzRead(f *testing.F) {
	for _, path := range []string{"a.go:12-20", "a.go#L2-L3", "./a/../../b:1:5", "/etc/a:0", "a:99999999999999999999"} {
		f.Add(path, "3–4")
	}
	tree := lookup.Tree{Dir: f.TempDir()}
	var err error
	if tree.Root, err = os.OpenRoot(tree.Dir); err != nil {
		f.Fatal(err)
	}
	defer tree.Root.Close()
	f.Fuzz(func(t *testing.T, path, line string) {
		p, err := read(tree, Citation{Path: path, Line: line})
		switch {
		case p.item == "":
			t.Error("the check would have no item")
		case err != nil:
		case !filepath.IsLocal(p.path):
			t.Errorf("%q leads outside", p.path)
		case p.lines.first > p.lines.last || p.lines.last > p.lastLine || (p.lines.first == 0) != (p.lastLine == 0):
			t.Errorf("the lines are %v, up to %d", p.lines, p.lastLine)
		}
	})
}
