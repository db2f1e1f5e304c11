package fromgo_test

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/tools/txtar"

	"github.com/envgen/envgen/spec/importer/fromgo"
)

var update = flag.Bool("update", false, "rewrite the golden files")

// Each archive in testdata is a module. Its first line has the arguments, and its last file the spec or the error.
func TestGolden(t *testing.T) {
	names, _ := filepath.Glob("testdata/*.txtar")
	for _, name := range names {
		t.Run(filepath.Base(name), func(t *testing.T) {
			t.Parallel()
			archive, err := txtar.ParseFile(name)
			if err != nil {
				t.Fatal(err)
			}
			dir := filepath.Join(t.TempDir(), "my módule")
			files, err := txtar.FS(archive)
			if err == nil {
				err = os.CopyFS(dir, files)
			}
			if err != nil {
				t.Fatal(err)
			}
			args := strings.Fields(string(archive.Comment))
			got, err := fromgo.Types(t.Context(), dir, args[0], args[1:]...)
			if err != nil {
				got = []byte(err.Error() + "\n")
			}
			want := &archive.Files[len(archive.Files)-1].Data
			if *update {
				*want = got
				if err := os.WriteFile(name, txtar.Format(archive), 0o666); err != nil {
					t.Fatal(err)
				}
			} else if diff := cmp.Diff(string(*want), string(got)); diff != "" {
				t.Error(diff)
			}
		})
	}
}
