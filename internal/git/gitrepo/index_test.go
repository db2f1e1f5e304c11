package gitrepo

import (
	"crypto/sha1"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/envgen/envgen/internal/system/environ"
)

// FuzzParseIndex starts from indexes that git wrote, and holds that what is accepted has whole ids and paths.
func FuzzParseIndex(f *testing.F) {
	dir := f.TempDir()
	for _, name := range []string{"alpha", "alphabet", "later"} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(name), 0o666); err != nil {
			f.Fatal(err)
		}
	}
	for _, command := range []string{
		"init -q --object-format=sha1", "add alpha alphabet", "write-tree", "add -N later", "update-index --index-version 4",
	} {
		git := exec.CommandContext(f.Context(), "git", strings.Fields(command)...)
		git.Dir, git.Env = dir, append(environ.Clean(os.Environ()), "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1")
		if out, err := git.CombinedOutput(); err != nil {
			f.Fatalf("git %s: %v\n%s", command, err, out)
		}
		if data, err := os.ReadFile(filepath.Join(dir, ".git", "index")); err == nil {
			if entries, err := parseIndex(data, sha1.Size); err != nil || len(entries) < 2 || entries[1].Path != "alphabet" {
				f.Fatalf("after git %s: %+v, %v", command, entries, err)
			}
			f.Add(data)
		}
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		entries, err := parseIndex(data, sha1.Size)
		for _, entry := range entries {
			if err == nil && (entry.ID != "" && len(entry.ID) != 2*sha1.Size || strings.Contains(entry.Path, "\x00")) {
				t.Errorf("got %+v", entry)
			}
		}
	})
}
