package scan

import (
	"slices"
	"strings"

	"github.com/envgen/envgen/internal/worktree/slash"
)

// fileTable finds files by path.
type fileTable struct {
	files []File
	// inFolder has the indexes of each folder's files, sorted by name.
	inFolder map[string][]int
}

func newFileTable(files []File) *fileTable {
	t := &fileTable{files: files, inFolder: map[string][]int{}}
	indexes := make([]int, len(files))
	for i := range indexes {
		indexes[i] = i
	}
	// The files of one folder are mostly together.
	for from := 0; from < len(files); {
		folder := slash.Parent(files[from].Path)
		to := from + 1
		for to < len(files) && slash.Parent(files[to].Path) == folder {
			to++
		}
		if earlier, ok := t.inFolder[folder]; ok {
			t.inFolder[folder] = append(earlier, indexes[from:to]...)
		} else {
			t.inFolder[folder] = indexes[from:to:to]
		}
		from = to
	}
	for _, indexes := range t.inFolder {
		slices.SortFunc(indexes, func(a, b int) int { return strings.Compare(files[a].Path, files[b].Path) })
	}
	return t
}

// find returns the index of a path, or -1.
func (t *fileTable) find(path string) int {
	folder := slash.Parent(path)
	return t.findIn(folder, t.inFolder[folder], slash.Base(path))
}

func (t *fileTable) findIn(folder string, indexes []int, name string) int {
	start := 0
	if folder != "" {
		start = len(folder) + 1
	}
	at, found := slices.BinarySearchFunc(indexes, name, func(i int, name string) int {
		return strings.Compare(t.files[i].Path[start:], name)
	})
	if !found {
		return -1
	}
	return indexes[at]
}

// hasBelow reports whether any of the files lies in a folder, or further down.
func (t *fileTable) hasBelow(folder string) bool {
	for other := range t.inFolder {
		if slash.Within(other, folder) {
			return true
		}
	}
	return false
}
