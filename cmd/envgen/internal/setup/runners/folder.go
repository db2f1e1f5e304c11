package runners

import (
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/envgen/envgen/internal/system/textfile"
)

// folder is a folder of the checkout. Its methods take and return slash paths that start at it.
type folder struct {
	top string
	// name is a slash path from top.
	name string
}

func (f folder) sub(name string) folder { return folder{f.top, path.Join(f.name, name)} }

func (f folder) path(name string) string { return filepath.Join(f.top, f.name, name) }

// has reports whether any of the files or folders exists.
func (f folder) has(names ...string) bool { return f.first(names...) != "" }

// first returns the first of the names that exists, or "".
func (f folder) first(names ...string) string {
	for _, name := range names {
		if _, err := os.Stat(f.path(name)); err == nil {
			return name
		}
	}
	return ""
}

// above returns the path to a name that is in this folder or in one above it in the checkout, or "".
func (f folder) above(name string) string {
	for up := "."; filepath.IsLocal(path.Join(f.name, up)); up = path.Join(up, "..") {
		if f.has(path.Join(up, name)) {
			return path.Join(up, name)
		}
	}
	return ""
}

// maxFileBytes bounds each manifest that is read.
const maxFileBytes = 4 << 20

// text returns the text of the files, one after another. Only a regular file within the limit has any.
func (f folder) text(names ...string) string {
	var texts []string
	for _, name := range names {
		if info, err := os.Stat(f.path(name)); err == nil && info.Mode().IsRegular() {
			text, _ := textfile.ReadFile(f.path(name), maxFileBytes)
			texts = append(texts, strings.ReplaceAll(string(text), "\r\n", "\n"))
		}
	}
	return strings.Join(texts, "\n")
}

// glob returns the names that match any of the patterns, outside foreign folders.
func (f folder) glob(patterns ...string) (names []string) {
	for _, pattern := range patterns {
		matches, _ := fs.Glob(os.DirFS(f.path(".")), pattern) // The patterns are this package's own.
		for _, name := range matches {
			if first, _, nested := strings.Cut(name, "/"); !nested || !isForeign(first) || strings.HasPrefix(pattern, first) {
				names = append(names, name)
			}
		}
	}
	return names
}

// files returns the project's own files, here and below, whose names match. It stops at limit.
func (f folder) files(name *regexp.Regexp, limit int) (names []string) {
	_ = fs.WalkDir(os.DirFS(f.path(".")), ".", func(at string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil: // A folder that cannot be read has no tests that could run.
		case entry.IsDir() && at != "." && (isForeign(entry.Name()) || f.has(at+"/.git", at+"/pyvenv.cfg")):
			return fs.SkipDir
		case !entry.IsDir() && name.MatchString(entry.Name()):
			names = append(names, at)
		}
		if len(names) == limit {
			return fs.SkipAll
		}
		return nil
	})
	return names
}

func (f folder) hasFile(name *regexp.Regexp) bool { return len(f.files(name, 1)) > 0 }

// wrapper returns the project's own copy of a program if it can be run, or else the usual name.
func (f folder) wrapper(own, usual string) string {
	if _, err := exec.LookPath(f.path(own)); err == nil {
		return own
	}
	return usual
}

var foreignFolders = []string{
	"node_modules", "vendor", "venv", "site-packages", "third_party", "testdata", "examples", "target", "dist",
}

// isForeign reports whether a folder's tests, if it has any, are not the project's own.
func isForeign(name string) bool {
	isHidden := strings.HasPrefix(name, ".") || strings.HasPrefix(name, "_") && name != "__tests__"
	return isHidden || slices.Contains(foreignFolders, name)
}

func isInstalled(program string) bool {
	_, err := exec.LookPath(program)
	return err == nil
}
