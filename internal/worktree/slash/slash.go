// Package slash handles the paths of a worktree as git writes them: clean, with slashes, and
// starting at the top, which is the empty path.
package slash

import (
	"slices"
	"strings"
)

// Parent returns the folder that path is in.
func Parent(path string) string { return path[:max(strings.LastIndexByte(path, '/'), 0)] }

// Base returns the last part of a path.
func Base(path string) string { return path[strings.LastIndexByte(path, '/')+1:] }

// Join returns the path of a name in a folder.
func Join(folder, name string) string {
	if folder == "" {
		return name
	}
	return folder + "/" + name
}

// Within reports whether path is folder, or is below it.
func Within(path, folder string) bool {
	rest, ok := strings.CutPrefix(path, folder)
	return ok && (rest == "" || rest[0] == '/')
}

// IsGitMarker reports whether a path is the .git of a nested repository.
func IsGitMarker(path string) bool { return strings.HasSuffix(path, "/.git") }

// InFolder returns a path that stands for any file in a folder, for matching against a boundary.
func InFolder(folder string) string { return folder + "/.git" }

// Set has the sorted names in each folder. A map of whole paths would cost more than listing the files does.
type Set map[string][]string

// Has reports whether a path is in the set.
func (set Set) Has(path string) bool {
	_, found := slices.BinarySearch(set[Parent(path)], Base(path))
	return found
}

// Add puts a path into the set.
func (set Set) Add(path string) {
	names := set[Parent(path)]
	if i, found := slices.BinarySearch(names, Base(path)); !found {
		set[Parent(path)] = slices.Insert(names, i, Base(path))
	}
}

// RemoveIn removes those names of a folder that unwanted holds for.
func (set Set) RemoveIn(folder string, unwanted func(name string) bool) {
	set[folder] = slices.DeleteFunc(set[folder], unwanted)
	if len(set[folder]) == 0 {
		delete(set, folder)
	}
}

// Drop removes the given paths, which are sorted.
func (set Set) Drop(paths []string) {
	folders := map[string]bool{}
	for _, path := range paths {
		folders[Parent(path)] = true
	}
	for folder := range folders {
		set.RemoveIn(folder, func(name string) bool {
			_, found := slices.BinarySearch(paths, Join(folder, name))
			return found
		})
	}
}

// Matching returns the paths that wanted holds for, sorted.
func (set Set) Matching(wanted func(path string) bool) []string {
	var paths []string
	for folder, names := range set {
		for _, name := range names {
			if path := Join(folder, name); wanted(path) {
				paths = append(paths, path)
			}
		}
	}
	slices.Sort(paths)
	return paths
}

// In returns the paths in the folders that wanted holds for, sorted.
func (set Set) In(wanted func(folder string) bool) []string {
	var paths []string
	for folder, names := range set {
		if wanted(folder) {
			for _, name := range names {
				paths = append(paths, Join(folder, name))
			}
		}
	}
	slices.Sort(paths)
	return paths
}

// Extract removes the paths that wanted holds for, and returns them.
func (set Set) Extract(wanted func(path string) bool) []string {
	paths := set.Matching(wanted)
	set.Drop(paths)
	return paths
}
