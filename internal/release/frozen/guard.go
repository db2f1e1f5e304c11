package frozen

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/envgen/envgen/internal/system/textfile"
)

const maxSumsBytes = 16 << 20

// IsRelease reports whether dir is a release, also one that was copied away from its siblings.
func IsRelease(dir string) bool {
	name := filepath.Join(dir, SumsFile)
	if info, err := os.Stat(name); err != nil || !info.Mode().IsRegular() {
		return false
	}
	sums, _ := textfile.ReadFile(name, maxSumsBytes) // What cannot be read lists nothing.
	listed := Files{SumsFile: sums}.Listed()
	isPage := func(name string) bool { return strings.HasPrefix(name, "docs/") }
	return slices.Contains(listed, SpecFile) && slices.ContainsFunc(listed, isPage)
}

// Guard returns an error if writing at a path, which need not exist, would write into a release.
func Guard(path string) error {
	for dir := resolve(path); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if IsRelease(dir) {
			return fmt.Errorf("%s is part of a frozen release, which envgen never writes into", path)
		}
	}
	return nil
}

// resolve returns an absolute path that goes through no link, as far as the path exists.
func resolve(path string) string {
	path, _ = filepath.Abs(path)
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(resolve(parent), filepath.Base(path))
	}
	return path
}
