package godir

import (
	"os"
	"path"
	"path/filepath"

	"golang.org/x/mod/modfile"
)

// ImportPath returns the import path of the package in dir, which need not exist yet. It is empty
// outside a module.
func ImportPath(dir string) string {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return ""
	}
	for below := ""; ; dir = filepath.Dir(dir) {
		if text, err := os.ReadFile(filepath.Join(dir, "go.mod")); err == nil {
			if module := modfile.ModulePath(text); module != "" {
				return path.Join(module, below)
			}
			return ""
		}
		if dir == filepath.Dir(dir) {
			return ""
		}
		below = path.Join(filepath.Base(dir), below)
	}
}
