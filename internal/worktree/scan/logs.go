package scan

import (
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"
)

const logsRecord = "logs"

// ExcludeLogs excludes those of the paths that are among this program's own open logs.
func (s *Snapshot) ExcludeLogs(logs []*os.File, paths iter.Seq[string]) {
	var files []fs.FileInfo
	for _, open := range logs {
		if info, err := open.Stat(); err == nil && info.Mode().IsRegular() {
			files = append(files, info)
		}
	}
	if files == nil {
		return
	}
	for path := range paths {
		info, err := os.Lstat(filepath.Join(s.Dir, filepath.FromSlash(path)))
		if err != nil || s.Excludes(path) {
			continue
		}
		if slices.ContainsFunc(files, func(log fs.FileInfo) bool { return os.SameFile(log, info) }) {
			s.Exclude = append(s.Exclude, path)
			// A later process must know the log too. In a read-only state folder it holds for this one alone.
			_ = s.Records.Write(logsRecord, append(s.readLogs(), path))
		}
	}
}

func (s *Snapshot) readLogs() (paths []string) {
	_ = s.Records.Read(logsRecord, &paths) // Most snapshots have no such record.
	return paths
}
