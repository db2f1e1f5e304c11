package scan

import (
	"cmp"
	"slices"
	"strings"

	"github.com/envgen/envgen/internal/secret"
	"github.com/envgen/envgen/internal/worktree/pattern"
	"github.com/envgen/envgen/internal/worktree/slash"
)

// Ignored files are out of a phase's sight, but git clean -x removes a .env along with the build's
// output. So a snapshot has spare copies of some. These limits keep a folder of data from slowing it.
const (
	maxSpares         = 512
	maxSparesInFolder = 64
	maxSpareSize      = 4 << 20
	maxSparesSize     = 16 << 20
)

// WouldBeMissed reports whether an ignored file may be somebody's, and is no cache and no output of a build.
func (m *Manifest) WouldBeMissed(path string) bool {
	if pattern.CacheIn(path) != "" || markedCache(m.Caches, path) != "" || m.snapshot.Excludes(path) {
		return false
	}
	return secret.IsEnvFile(slash.Base(path)) || !pattern.IsOutput(path)
}

// chooseSpares returns the ignored files to copy, and those of which only the stamp is kept. The .env
// files come first, and then those that lie nearest to the top.
func chooseSpares(m *Manifest, found *listing) (small, large []File) {
	paths := slices.DeleteFunc(slices.Clone(found.envFiles), func(path string) bool {
		return !m.Ignored.Has(path) || !m.WouldBeMissed(path)
	})
	for _, folder := range foldersWorthSparing(m) {
		chosen := 0
		for _, name := range m.Ignored[folder] {
			if chosen == maxSparesInFolder || len(paths) >= maxSpares {
				break
			}
			path := slash.Join(folder, name)
			if !secret.IsEnvFile(name) && m.WouldBeMissed(path) {
				paths = append(paths, path)
				chosen++
			}
		}
	}
	var total int64
	for _, path := range paths {
		stamp, _ := found.stamp(path)
		switch {
		case !stamp.HasContent():
		case stamp.Size > maxSpareSize || total+stamp.Size > maxSparesSize:
			large = append(large, File{Path: path, Stamp: stamp})
		default:
			small = append(small, File{Path: path, Stamp: stamp})
			total += stamp.Size
		}
	}
	return small, large
}

// foldersWorthSparing returns the folders whose ignored files may be missed, the shallowest first.
func foldersWorthSparing(m *Manifest) (folders []string) {
	for folder := range m.Ignored {
		if m.WouldBeMissed(slash.Join(folder, "file")) {
			folders = append(folders, folder)
		}
	}
	slices.SortFunc(folders, func(a, b string) int {
		return cmp.Or(strings.Count(a, "/")-strings.Count(b, "/"), strings.Compare(a, b))
	})
	return folders
}
