package scan

import (
	"slices"
	"strings"
)

// parent returns the folder that path is in, which is empty at the top.
func parent(path string) string { return path[:max(strings.LastIndexByte(path, '/'), 0)] }

func base(path string) string { return path[strings.LastIndexByte(path, '/')+1:] }

func join(folder, name string) string {
	if folder == "" {
		return name
	}
	return folder + "/" + name
}

// within reports whether path is folder, or is below it.
func within(path, folder string) bool {
	rest, ok := strings.CutPrefix(path, folder)
	return ok && (rest == "" || rest[0] == '/')
}

func isGitMarker(path string) bool { return strings.HasSuffix(path, "/.git") }

// pathSet has the sorted names in each folder. A map of whole paths would cost more than the walk.
type pathSet map[string][]string

func (set pathSet) has(path string) bool {
	_, found := slices.BinarySearch(set[parent(path)], base(path))
	return found
}

func (set pathSet) add(path string) {
	names := set[parent(path)]
	if i, found := slices.BinarySearch(names, base(path)); !found {
		set[parent(path)] = slices.Insert(names, i, base(path))
	}
}

// removeIn removes those names of a folder that unwanted holds for.
func (set pathSet) removeIn(folder string, unwanted func(name string) bool) {
	if set[folder] = slices.DeleteFunc(set[folder], unwanted); len(set[folder]) == 0 {
		delete(set, folder)
	}
}

// drop removes the given paths, which are sorted.
func (set pathSet) drop(paths []string) {
	folders := map[string]bool{}
	for _, path := range paths {
		folders[parent(path)] = true
	}
	for folder := range folders {
		set.removeIn(folder, func(name string) bool {
			_, found := slices.BinarySearch(paths, join(folder, name))
			return found
		})
	}
}

// matching returns the paths that wanted holds for, sorted.
func (set pathSet) matching(wanted func(path string) bool) []string {
	var paths []string
	for folder, names := range set {
		for _, name := range names {
			if path := join(folder, name); wanted(path) {
				paths = append(paths, path)
			}
		}
	}
	slices.Sort(paths)
	return paths
}

// in returns the paths in the folders that wanted holds for, sorted.
func (set pathSet) in(wanted func(folder string) bool) []string {
	var paths []string
	for folder, names := range set {
		if wanted(folder) {
			for _, name := range names {
				paths = append(paths, join(folder, name))
			}
		}
	}
	slices.Sort(paths)
	return paths
}

// extract removes the paths that wanted holds for, and returns them.
func (set pathSet) extract(wanted func(path string) bool) []string {
	paths := set.matching(wanted)
	set.drop(paths)
	return paths
}

// fileTable finds files by path.
type fileTable struct {
	files []file
	// inFolder has the indexes of each folder's files, sorted by name.
	inFolder map[string][]int
}

func newFileTable(files []file) *fileTable {
	t := &fileTable{files: files, inFolder: map[string][]int{}}
	indexes := make([]int, len(files))
	for i := range indexes {
		indexes[i] = i
	}
	// The files of one folder are mostly together.
	for from, to := 0, 0; from < len(files); from = to {
		folder := parent(files[from].Path)
		for to < len(files) && parent(files[to].Path) == folder {
			to++
		}
		if earlier, ok := t.inFolder[folder]; ok {
			t.inFolder[folder] = append(earlier, indexes[from:to]...)
		} else {
			t.inFolder[folder] = indexes[from:to:to]
		}
	}
	for _, indexes := range t.inFolder {
		slices.SortFunc(indexes, func(a, b int) int { return strings.Compare(files[a].Path, files[b].Path) })
	}
	return t
}

// find returns the index of a path, or -1.
func (t *fileTable) find(path string) int {
	folder := parent(path)
	return t.findIn(folder, t.inFolder[folder], base(path))
}

func (t *fileTable) findIn(folder string, indexes []int, name string) int {
	start := 0
	if folder != "" {
		start = len(folder) + 1
	}
	at, found := slices.BinarySearchFunc(indexes, name, func(i int, name string) int { return strings.Compare(t.files[i].Path[start:], name) })
	if !found {
		return -1
	}
	return indexes[at]
}
