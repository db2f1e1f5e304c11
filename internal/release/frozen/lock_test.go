package frozen_test

import (
	"errors"
	"io/fs"
	"path/filepath"
	"strings"
	"testing"

	"github.com/envgen/envgen/internal/release/frozen"
)

// pinned returns a reader of a folder that pins one release, and whose lock has been through edit.
func pinned(edit func(string) string) frozen.ReadFunc {
	release := frozen.Files{frozen.SpecFile: []byte("spec\n")}
	lock := frozen.Lock{Format: 1, Source: "s", Version: "1.0.0", Releases: []frozen.Entry{{Version: "1.0.0", SHA256: frozen.Sum(release.Sums())}}}
	files := map[string]string{
		"envgen.lock":                edit(string(lock.Text())),
		"releases/1.0.0/envgen.yaml": "spec\r\n",
		"releases/1.0.0/SHA256SUMS":  string(release.Sums()),
	}
	return func(name string) ([]byte, error) {
		if content, ok := files[filepath.ToSlash(name)]; ok {
			return []byte(content), nil
		}
		return nil, fs.ErrNotExist
	}
}

func TestALockAsPeopleSaveIt(t *testing.T) {
	for _, c := range []struct{ old, new, want string }{
		{"\n", "\r\n", ""},
		{"{\n  \"format", "\ufeff{\"format", ""},
		{`"format": 1`, `"format": 2`, "upgrade envgen"},
		{`"source"`, "<<<<<<< HEAD", "is damaged"},
		{"1.0.0\",\n  \"releases", "1.1.0\",\n  \"releases", "envgen get --version"},
		{"1.0.0", "../1.0.0", "not a version"},
		{"1.0.0", "1.0.1", "is missing"},
		{`"sha256": "`, `"sha256": "0`, "SHA256SUMS is not the one"},
	} {
		_, err := frozen.PinnedSpec(".", pinned(func(text string) string { return strings.ReplaceAll(text, c.old, c.new) }))
		if (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) || errors.Is(err, fs.ErrNotExist) {
			t.Errorf("with %q, the error is %v, want %q", c.new, err, c.want)
		}
	}
}

func FuzzLock(f *testing.F) {
	text, _ := pinned(func(text string) string { return text })("envgen.lock")
	f.Add(string(text))
	f.Fuzz(func(t *testing.T, text string) {
		name, err := frozen.PinnedSpec(".", pinned(func(string) string { return text }))
		if err == nil && filepath.ToSlash(name) != "releases/1.0.0/envgen.yaml" {
			t.Errorf("the lock pins %s", name)
		}
	})
}
