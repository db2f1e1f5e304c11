package testcopy

import (
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/envgen/envgen/internal/worktree/disk"
)

// link returns the node that shares an ignored path with the worktree.
func (s *survey) link(name string, original *node) *node {
	s.note(&s.linked, name)
	switch {
	case !original.mode.IsDir():
	case path.Base(name) == "node_modules":
		return shadow(original.source, "", holdsPackages)
	case isPythonEnvironment(original.source):
		return shadow(original.source, "", leadsToSitePackages)
	}
	return newLink(original.source)
}

// shadow rebuilds a dependency folder out of links to its packages. One link to the whole folder would
// not do: its workspace links and editable installs would lead back to the worktree's code.
func shadow(source, inner string, rebuilds func(source, inner string) bool) *node {
	folder := newFolder(map[string]*node{})
	folder.linked = true
	folder.ignored = true
	listed, _ := readFolder(source) // A run in the worktree could not read such a folder either.
	for _, info := range listed {
		name := info.name
		child := newNode(filepath.Join(source, name), info.Stamp)
		switch {
		case child == nil || name == bytecodeFolder:
			continue
		case !child.mode.IsDir() && info.Size <= maxTranslated:
			child.ignored = true
		case slices.Contains(toolCaches, name):
			child.care = own
		case child.mode.IsDir() && rebuilds(child.source, join(inner, name)):
			child = shadow(child.source, join(inner, name), rebuilds)
		default:
			child = newLink(child.source)
		}
		folder.children[name] = child
	}
	return folder
}

func isPythonEnvironment(dir string) bool {
	return filepath.Base(dir) == ".venv" || disk.Exists(filepath.Join(dir, "pyvenv.cfg"))
}

// holdsPackages picks the folders of node_modules in which a package manager keeps its links.
func holdsPackages(_, inner string) bool {
	base := path.Base(inner)
	if path.Base(path.Dir(inner)) == ".pnpm" {
		return base == "node_modules"
	}
	return base == ".bin" || base == ".pnpm" || strings.HasPrefix(base, "@")
}

// leadsToSitePackages picks the folders of a Python environment that installing the project writes to.
func leadsToSitePackages(source, inner string) bool {
	if strings.HasSuffix(inner, ".dist-info") {
		return disk.Exists(filepath.Join(source, "direct_url.json"))
	}
	return doublestar.MatchUnvalidated("{*,lib*/py*,{L,l}ib*/**/site-packages,**/*.dist-info/*}", inner)
}

// redirect returns the target for the copy of the link at source. It leads to the copy's own file if it
// led into the worktree, by whatever way, and otherwise where it did.
func (c *Copy) redirect(source, target string) string {
	reached := target
	if !filepath.IsAbs(target) {
		reached = filepath.Join(filepath.Dir(source), target)
	}
	name, isInside := disk.Relative(c.worktree, reached)
	folder, _ := disk.Relative(c.worktree, filepath.Dir(source))
	switch {
	case !filepath.IsAbs(target) && filepath.IsLocal(filepath.Join(folder, target)):
		return target
	case isInside:
		return c.inCopy(name)
	}
	resolved, err := filepath.EvalSymlinks(reached)
	if err != nil {
		return reached
	}
	if name, isInside := disk.Relative(c.worktree, resolved); isInside {
		return c.inCopy(name)
	}
	if resolved == filepath.Dir(c.worktree) {
		return filepath.Dir(c.Root)
	}
	return reached
}

// writtenThroughLinks returns, for each linked path that has been written since a time, a file in it that was.
func (c *Copy) writtenThroughLinks(since time.Time) []string {
	var written []string
	for _, linked := range slices.Sorted(slices.Values(c.linked)) {
		start, err := filepath.EvalSymlinks(c.inWorktree(linked))
		if err != nil {
			written = append(written, linked)
			continue
		}
		found := ""
		// A folder's own time tells of a deletion, but a file's name tells a person more.
		_ = filepath.WalkDir(start, func(name string, _ fs.DirEntry, _ error) error {
			info, err := disk.Lstat(name)
			if err != nil || !writtenAt(info).After(since) {
				return nil //nolint:nilerr // What cannot be looked at cannot be written either.
			}
			found = linked + filepath.ToSlash(strings.TrimPrefix(name, start))
			if info.Mode.IsDir() {
				return nil
			}
			return fs.SkipAll
		})
		if found != "" {
			written = append(written, found)
		}
	}
	return written
}
