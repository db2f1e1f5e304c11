package gitrepo

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/envgen/envgen/internal/system/textfile"
)

// Location is where a checkout and its git folder are. Both paths are absolute.
type Location struct{ Top, GitDir string }

// Find returns the checkout that dir is in.
func Find(dir string) (Location, bool) {
	ceilings := filepath.SplitList(os.Getenv("GIT_CEILING_DIRECTORIES"))
	for {
		if at, ok := At(dir); ok {
			return at, true
		}
		parent := filepath.Dir(dir)
		if parent == dir || slices.Contains(ceilings, parent) {
			return Location{}, false
		}
		dir = parent
	}
}

// At returns the checkout whose top folder is dir.
func At(dir string) (Location, bool) {
	at := Location{Top: dir, GitDir: filepath.Join(dir, ".git")}
	if target, ok := readPointer(at.GitDir, "gitdir:"); ok {
		at.GitDir = target
	}
	return at, at.Exists()
}

// Exists reports whether the git folder is there.
func (l Location) Exists() bool {
	_, err := os.Lstat(filepath.Join(l.GitDir, "HEAD"))
	return err == nil
}

// IndexFile returns the name of the index.
func (l Location) IndexFile() string { return filepath.Join(l.GitDir, "index") }

// CommonDir returns the git folder that all the repository's worktrees share.
func (l Location) CommonDir() string {
	if common, ok := readPointer(filepath.Join(l.GitDir, "commondir"), ""); ok {
		return common
	}
	return l.GitDir
}

// readPointer reads a file that names a folder.
func readPointer(name, prefix string) (string, bool) {
	if info, err := os.Stat(name); err != nil || !info.Mode().IsRegular() {
		return "", false
	}
	text, err := textfile.ReadFile(name, 1<<16)
	target, ok := strings.CutPrefix(string(text), prefix)
	target = filepath.FromSlash(strings.TrimSpace(target))
	if !filepath.IsAbs(target) {
		target = filepath.Join(filepath.Dir(name), target)
	}
	return target, ok && err == nil
}
