package scan

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/envgen/envgen/internal/worktree/disk"
	"github.com/envgen/envgen/internal/worktree/pattern"
	"github.com/envgen/envgen/internal/worktree/slash"
)

// Guard names the paths that a snapshot looks after even if git ignores them.
type Guard struct {
	// Protected has one list for each source, so that an exclusion in one cannot weaken another.
	Protected []pattern.List
	Watched   pattern.List

	// linksTo has the links that lead to each path, and folderLinks those that lead to a folder.
	linksTo     map[string][]Link
	folderLinks map[string]bool
}

// Link is a symbolic link that led to a place in the worktree when the snapshot was taken.
type Link struct {
	Path, Target string
	IsFolder     bool
}

// Through returns a guard that also knows each path by the names that it has through the links.
func (g Guard) Through(links []Link) Guard {
	g.linksTo = map[string][]Link{}
	g.folderLinks = map[string]bool{}
	for _, link := range links {
		g.linksTo[link.Target] = append(g.linksTo[link.Target], link)
		g.folderLinks[link.Path] = link.IsFolder
	}
	return g
}

// Protection returns how closely the guard protects a path, and which entry does.
func (g Guard) Protection(path string) (closest pattern.Cover, entry string) {
	g.eachName(path, func(name string) {
		for _, list := range g.Protected {
			if cover, written := list.Covers(name); cover > closest {
				closest = cover
				entry = written
			}
		}
	})
	return closest, entry
}

// Watches reports whether the guard watches a path.
func (g Guard) Watches(path string) (watches bool) {
	g.eachName(path, func(name string) { watches = watches || g.Watched.Allows(name) })
	return watches
}

// AllowsThroughLink reports whether an entry of writes spells out a link that leads to a path, as
// CLAUDE.md often leads to AGENTS.md. A link that an entry merely sweeps over allows nothing.
func (g Guard) AllowsThroughLink(writes pattern.List, path string) (allows bool) {
	g.eachAlias(path, func(name, link string) { allows = allows || writes.AllowsAt(name, link) })
	return allows
}

// protectsIgnored reports whether a file that git ignores is protected. A cache that an entry merely
// sweeps over is not.
func (g Guard) protectsIgnored(found *listing, path string) bool {
	if cover, _ := g.Protection(path); cover < pattern.Swept {
		return false
	}
	cache := markedCache(found.caches, path)
	return cache == "" || g.namesFolder(path, slash.Base(cache))
}

// inReach returns the folders of a set in which the guard may match a file. Most ignored files lie in none of them.
func (g Guard) inReach(set slash.Set) slash.Set {
	reached := slash.Set{}
	for folder, names := range set {
		reaches := func(list pattern.List) bool { return list.Reaches(folder) }
		if len(g.linksTo) > 0 || reaches(g.Watched) || slices.ContainsFunc(g.Protected, reaches) {
			reached[folder] = names
		}
	}
	return reached
}

// namesFolder reports whether an entry that protects a path spells out the path, or the given folder's name.
func (g Guard) namesFolder(path, folder string) (names bool) {
	g.eachName(path, func(name string) {
		for _, list := range g.Protected {
			names = names || list.Names(name, folder)
		}
	})
	return names
}

// eachName visits a path, and each other name that it has through a link.
func (g Guard) eachName(path string, visit func(name string)) {
	visit(path)
	g.eachAlias(path, func(name, _ string) { visit(name) })
}

// eachAlias visits each name that a path has through a link, with that link.
func (g Guard) eachAlias(path string, visit func(name, link string)) {
	if len(g.linksTo) == 0 {
		return
	}
	if g.folderLinks[path] {
		visit(slash.InFolder(path), path)
	}
	for target := path; target != ""; target = slash.Parent(target) {
		for _, link := range g.linksTo[target] {
			visit(link.Path+path[len(target):], link.Path)
		}
	}
}

// MaxLinkHops is how many links in a row are followed.
const MaxLinkHops = 16

// followLinks finds where links lead in the worktree dir. Each link on the way counts as a target too.
func followLinks(dir string, paths []string) (links []Link) {
	slices.Sort(paths)
	for _, path := range paths {
		if pattern.CacheIn(path) != "" {
			continue
		}
		name := filepath.Join(dir, filepath.FromSlash(path))
		info, err := os.Stat(name)
		isFolder := err == nil && info.IsDir()
		for range MaxLinkHops {
			target, err := os.Readlink(name)
			if err != nil {
				break
			}
			if !filepath.IsAbs(target) {
				target = filepath.Join(filepath.Dir(name), target)
			}
			name = filepath.Clean(target)
			if folder, err := filepath.EvalSymlinks(filepath.Dir(name)); err == nil {
				name = filepath.Join(folder, filepath.Base(name))
			}
			// A link to a folder that holds it would protect all that lies beside it.
			place, inside := disk.Relative(dir, name)
			if inside && place != "." && !strings.HasPrefix(path, place+"/") {
				links = append(links, Link{path, place, isFolder})
			}
		}
	}
	return links
}
