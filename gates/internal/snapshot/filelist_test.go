package snapshot

import (
	"slices"
	"strings"
	"testing"

	"github.com/envgen/envgen/internal/git/gitrepo"
)

// FuzzDecodeFiles holds that a list which is read is read the same once it has been written again.
func FuzzDecodeFiles(f *testing.F) {
	roundTrip := func(t testing.TB, files []file) string {
		var text strings.Builder
		if err := encodeFiles(&text, files); err != nil {
			t.Fatal(err)
		}
		if again, err := decodeFiles(text.String()); err != nil || !slices.Equal(again, files) {
			t.Fatalf("%+v became %+v, %v", files, again, err)
		}
		return text.String()
	}
	f.Add(roundTrip(f, []file{
		{Path: "src/a.go", Stamp: stamp{Exists: true, Size: 1, MTime: 2, CTime: 3, Inode: 4, Mode: 0o644}, Index: gitrepo.Version{Mode: 0o100644, ID: "ab12"}, InGit: true},
		{Path: "gone"},
	}))
	f.Fuzz(func(t *testing.T, text string) {
		if files, err := decodeFiles(text); err == nil {
			roundTrip(t, files)
		}
	})
}
