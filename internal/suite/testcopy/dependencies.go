package testcopy

import (
	"bytes"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/envgen/envgen/internal/suite/testfiles"
)

// usualDependencies are the names of the ignored paths that a copy links to, besides any Python environment.
var usualDependencies = []string{"node_modules", "bower_components", "vendor", "go.work", ".venv", "venv", "__pypackages__", ".pixi", ".yarn"}

// toolCaches are the folders in node_modules that runners write to. The copy gets its own.
var toolCaches = []string{".cache", ".vite", ".vite-temp", ".vitest", ".tmp"}

func (c *Copy) linkDependencies() error {
	for _, name := range c.linked {
		if !c.makeParents(name) {
			continue
		}
		var err error
		switch {
		case path.Base(name) == "node_modules":
			err = c.shadow(name, c.holdsPackages)
		case c.isPythonEnvironment(name):
			err = c.shadow(name, func(inner string) bool { return c.leadsToSitePackages(strings.TrimPrefix(inner, name+"/"), inner) })
		default:
			err = os.Symlink(c.inWorktree(name), c.inCopy(name))
		}
		if !harmless(err) {
			return err
		}
	}
	return nil
}

// wholeFolders replaces the ignored folders in one that ignores all its content with that folder itself.
// This is how uv and Python's venv keep an environment out of git. The files are sorted.
func (c *Copy) wholeFolders(ignored, files []string) []string {
	var folders []string
	for _, name := range ignored {
		parent := path.Dir(name)
		next, _ := slices.BinarySearch(files, parent+"/")
		hasFiles := next < len(files) && strings.HasPrefix(files[next], parent+"/")
		if parent != "." && !hasFiles {
			if _, err := os.Lstat(c.inWorktree(path.Join(parent, ".gitignore"))); err == nil {
				name = parent
			}
		}
		folders = append(folders, name)
	}
	slices.Sort(folders)
	return slices.Compact(folders)
}

// dependencies returns the ignored paths that the copy links to.
func (c *Copy) dependencies() []string {
	suite := c.plan.Suite
	linked := slices.DeleteFunc(slices.Clone(c.ignored), func(name string) bool {
		if suite.Link != nil {
			return !testfiles.Match(suite.Link, suite.Dir, name)
		}
		return !slices.Contains(usualDependencies, path.Base(name)) && !c.isPythonEnvironment(name)
	})
	// An entry may also name an ignored file, or a folder inside an ignored one. A dependency folder that
	// is itself a link counts as a file.
	globs := suite.Link
	if globs == nil {
		globs = usualDependencies
	}
	for _, glob := range globs {
		for _, dir := range slices.Compact([]string{".", path.Clean(suite.Dir)}) {
			names, _ := doublestar.Glob(os.DirFS(c.plan.Worktree), path.Join(dir, glob), doublestar.WithNoFollow()) // The loader checks globs.
			for _, name := range names {
				_, ignored := c.plan.Change.Ignored(name)
				if (ignored || inAny(c.ignored, name)) && !inAny(linked, name) && testfiles.Match(globs, suite.Dir, name) {
					linked = append(linked, name)
				}
			}
		}
	}
	return linked
}

func inAny(folders []string, name string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool { return strings.HasPrefix(name+"/", folder+"/") })
}

// makeParents makes the folders above a path, unless the copy has a file or a link in their place.
func (c *Copy) makeParents(name string) bool {
	parent := path.Dir(name)
	if parent == "." {
		return true
	}
	if !c.makeParents(parent) {
		return false
	}
	if info, err := os.Lstat(c.inCopy(parent)); err == nil {
		return info.IsDir()
	}
	return os.Mkdir(c.inCopy(parent), 0o777) == nil
}

func (c *Copy) isPythonEnvironment(name string) bool {
	_, err := os.Lstat(c.inWorktree(path.Join(name, "pyvenv.cfg")))
	return err == nil || path.Base(name) == ".venv"
}

// holdsPackages picks the folders of node_modules in which a package manager keeps its links.
func (c *Copy) holdsPackages(name string) bool {
	base := path.Base(name)
	if path.Base(path.Dir(name)) == ".pnpm" {
		return base == "node_modules"
	}
	return base == ".bin" || base == ".pnpm" || strings.HasPrefix(base, "@")
}

// leadsToSitePackages picks the folders of a Python environment that installing the project writes to.
func (c *Copy) leadsToSitePackages(inEnvironment, name string) bool {
	if strings.HasSuffix(name, ".dist-info") {
		_, err := os.Lstat(c.inWorktree(path.Join(name, "direct_url.json")))
		return err == nil
	}
	return doublestar.MatchUnvalidated("{*,lib*/py*,{L,l}ib*/**/site-packages,**/*.dist-info/*}", inEnvironment)
}

// shadow rebuilds a dependency folder out of links to its packages. One link to the whole folder would
// not do: its workspace links and editable installs would lead back to the worktree, and a package
// manager that ran in the copy would point the user's environment at the copy.
func (c *Copy) shadow(folder string, rebuild func(name string) bool) error {
	entries, err := os.ReadDir(c.inWorktree(folder))
	if err != nil {
		return err
	}
	if err := os.Mkdir(c.inCopy(folder), 0o777); err != nil {
		return err
	}
	for _, entry := range entries {
		name := path.Join(folder, entry.Name())
		switch {
		case entry.Type()&fs.ModeSymlink != 0:
			err = c.copyLink(name)
		case entry.Type().IsRegular():
			err = c.shadowFile(name)
		case slices.Contains(toolCaches, entry.Name()) || entry.Name() == "__pycache__":
		case entry.IsDir() && rebuild(name):
			err = c.shadow(name, rebuild)
		default:
			err = os.Symlink(c.inWorktree(name), c.inCopy(name))
		}
		if !harmless(err) {
			return err
		}
	}
	return nil
}

// shadowFile copies a small file, such as a launcher or a .pth file, with the worktree's path replaced.
func (c *Copy) shadowFile(name string) error {
	const maxShadowed = 256 << 10
	info, err := os.Stat(c.inWorktree(name))
	if err != nil {
		return err
	}
	if info.Size() > maxShadowed {
		return os.Symlink(c.inWorktree(name), c.inCopy(name))
	}
	content, err := os.ReadFile(c.inWorktree(name))
	if err != nil {
		return err
	}
	if bytes.IndexByte(content, 0) < 0 {
		content = []byte(c.translate(string(content)))
	}
	return c.write(name, bytes.NewReader(content), info.Mode())
}
