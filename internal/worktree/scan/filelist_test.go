package scan

import (
	"slices"
	"testing"

	"github.com/envgen/envgen/internal/git/gitrepo"
	"github.com/envgen/envgen/internal/worktree/disk"
)

// FuzzDecodeFiles holds that a list which is read is read the same once it has been written again.
func FuzzDecodeFiles(f *testing.F) {
	roundTrip := func(t testing.TB, files []File) string {
		text := string(encodeFiles(nil, files))
		if again, err := decodeFiles(nil, text); err != nil || !slices.Equal(again, files) {
			t.Fatalf("%+v became %+v, %v", files, again, err)
		}
		return text
	}
	f.Add(roundTrip(f, []File{
		{Path: "src/a.go", Stamp: disk.Stamp{Exists: true, Size: 1, MTime: 2, CTime: 3, Inode: 4, Mode: 0o644}, Index: gitrepo.Version{Mode: 0o100644, ID: "ab12"}, InGit: true},
		{Path: "gone"},
	}))
	f.Fuzz(func(t *testing.T, text string) {
		if files, err := decodeFiles(nil, text); err == nil {
			roundTrip(t, files)
		}
	})
}
