package scan

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/envgen/envgen/internal/worktree/pattern"
)

// Guard names the paths that a snapshot looks after even if git ignores them.
type Guard struct {
	// Protected has one list for each source, so that an exclusion in one cannot weaken another.
	Protected []pattern.List
	Watched   pattern.List
}

// Link is a symbolic link that led to a place in the worktree when the snapshot was taken.
type Link struct {
	Path, Target string
	IsFolder     bool
}

// linkTable finds the links that lead to a path. It is made when it is first needed.
type linkTable struct {
	sync.Once
	byTarget map[string][]Link
	folders  map[string]bool
}

// Protection returns how closely the guard protects a path, or a link that leads to it, and which entry does.
func (s *Snapshot) Protection(guard Guard, path string) (closest pattern.Cover, entry string) {
	s.eachName(path, func(name string) {
		for _, list := range guard.Protected {
			if cover, written := list.Covers(name); cover > closest {
				closest, entry = cover, written
			}
		}
	})
	return closest, entry
}

// Watches reports whether the guard watches a path, or a link that leads to it.
func (s *Snapshot) Watches(guard Guard, path string) (watches bool) {
	s.eachName(path, func(name string) { watches = watches || guard.Watched.Allows(name) })
	return watches
}

// protectsIgnored reports whether a file that git ignores is protected. A cache that an entry merely sweeps over is not.
func (s *Snapshot) protectsIgnored(guard Guard, found *listing, path string) bool {
	if cover, _ := s.Protection(guard, path); cover < pattern.Swept {
		return false
	}
	cache := found.markedCache(path)
	return cache == "" || s.namesFolder(guard, path, base(cache))
}

// inReach returns the folders of a set in which the guard may match a file. Most ignored files lie in none of them.
func (s *Snapshot) inReach(guard Guard, set pathSet) pathSet {
	reached := pathSet{}
	for folder, names := range set {
		reaches := func(list pattern.List) bool { return list.Reaches(folder) }
		if len(s.Links) > 0 || reaches(guard.Watched) || slices.ContainsFunc(guard.Protected, reaches) {
			reached[folder] = names
		}
	}
	return reached
}

// namesFolder reports whether an entry that protects a path spells out the path, or the given folder's name.
func (s *Snapshot) namesFolder(guard Guard, path, folder string) (names bool) {
	s.eachName(path, func(name string) {
		names = names || slices.ContainsFunc(guard.Protected, func(list pattern.List) bool { return list.Names(name, folder) })
	})
	return names
}

// eachName visits a path, and each other name that it has through a link.
func (s *Snapshot) eachName(path string, visit func(name string)) {
	visit(path)
	s.eachAlias(path, func(name, _ string) { visit(name) })
}

// AllowsThroughLink reports whether an entry of writes spells out a link that leads to a path, as
// CLAUDE.md often leads to AGENTS.md. A link that an entry merely sweeps over allows nothing.
func (s *Snapshot) AllowsThroughLink(writes pattern.List, path string) (allows bool) {
	s.eachAlias(path, func(name, link string) { allows = allows || writes.AllowsAt(name, link) })
	return allows
}

// eachAlias visits each name that a path has through a link, with that link.
func (s *Snapshot) eachAlias(path string, visit func(name, link string)) {
	if len(s.Links) == 0 {
		return
	}
	s.links.Do(func() {
		s.links.byTarget, s.links.folders = map[string][]Link{}, map[string]bool{}
		for _, link := range s.Links {
			s.links.byTarget[link.Target] = append(s.links.byTarget[link.Target], link)
			s.links.folders[link.Path] = link.IsFolder
		}
	})
	if s.links.folders[path] {
		visit(InFolder(path), path)
	}
	for target := path; target != ""; target = parent(target) {
		for _, link := range s.links.byTarget[target] {
			visit(link.Path+path[len(target):], link.Path)
		}
	}
}

// InFolder returns a path that stands for any file in a folder, for matching against a boundary.
func InFolder(folder string) string { return folder + "/.git" }

// MaxLinkHops is how many links in a row are followed.
const MaxLinkHops = 16

// followLinks notes where the links lead. Each link on the way counts as a target too.
func (s *Snapshot) followLinks(paths []string) {
	slices.Sort(paths)
	for _, path := range paths {
		if pattern.CacheIn(path) != "" {
			continue
		}
		name := s.abs(path)
		info, err := os.Stat(name)
		isFolder := err == nil && info.IsDir()
		for range MaxLinkHops {
			target, err := os.Readlink(name)
			if err != nil {
				break
			}
			if name = filepath.Join(filepath.Dir(name), target); filepath.IsAbs(target) {
				name = filepath.Clean(target)
			}
			if folder, err := filepath.EvalSymlinks(filepath.Dir(name)); err == nil {
				name = filepath.Join(folder, filepath.Base(name))
			}
			// A link to a folder that holds it would protect all that lies beside it.
			inside, err := filepath.Rel(s.Dir, name)
			if inside = filepath.ToSlash(inside); err == nil && filepath.IsLocal(inside) && inside != "." && !strings.HasPrefix(path, inside+"/") {
				s.Links = append(s.Links, Link{path, inside, isFolder})
			}
		}
	}
}
