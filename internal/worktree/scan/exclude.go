package scan

import (
	"io/fs"
	"iter"
	"maps"
	"os"
	"slices"
)

// Excludes reports whether a path never counts as changed.
func (s *Snapshot) Excludes(path string) bool {
	return slices.ContainsFunc(s.Exclude, func(excluded string) bool { return within(path, excluded) })
}

// ExcludeLogs excludes those of the copied files that this program's own output goes to.
func (s *Snapshot) ExcludeLogs(logs []*os.File) {
	if s.manifest != nil {
		s.excludeLogs(logs, maps.Keys(s.manifest.Copies))
	}
}

// ExcludeLogs excludes those of the changed files that this program's own output goes to.
func (d *Diff) ExcludeLogs(logs []*os.File) {
	d.snapshot.excludeLogs(logs, func(yield func(string) bool) {
		for _, changed := range d.Changes {
			if changed.now.Mode.IsRegular() && !yield(changed.Path) {
				return
			}
		}
	})
}

func (s *Snapshot) excludeLogs(logs []*os.File, paths iter.Seq[string]) {
	var files []fs.FileInfo
	for _, log := range logs {
		if info, err := log.Stat(); err == nil && info.Mode().IsRegular() {
			files = append(files, info)
		}
	}
	if files == nil {
		return
	}
	for path := range paths {
		info, err := os.Lstat(s.abs(path))
		if err == nil && !s.Excludes(path) && slices.ContainsFunc(files, func(log fs.FileInfo) bool { return os.SameFile(log, info) }) {
			s.Exclude = append(s.Exclude, path)
			// A later process must know the log too. In a read-only store it holds for this one alone.
			_ = s.write(logsFile, append(s.readLogs(), path))
		}
	}
}

func (s *Snapshot) readLogs() (paths []string) {
	_ = s.read(logsFile, &paths) // Most snapshots have no such record.
	return paths
}
