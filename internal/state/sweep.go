package state

import (
	"os"
	"path/filepath"
	"time"
)

// Retention is how long an entry that nobody uses is kept.
const Retention = 30 * 24 * time.Hour

// sweepInterval keeps the cost of beginning a phase from growing with the number of entries.
const sweepInterval = 24 * time.Hour

// Sweep removes the entries that have expired, at most once a day. It asks mayGo about each one
// first, so that the caller can rescue what the entry holds. What stays waits for the next sweep.
func (f Folder) Sweep(mayGo func(Entry) bool) {
	marker := filepath.Join(string(f), "swept")
	info, err := os.Stat(marker)
	if err == nil && time.Since(info.ModTime()) < sweepInterval {
		return
	}
	if f.Create() != nil || os.WriteFile(marker, []byte("\n"), 0o600) != nil {
		return // Nothing could be removed from such a folder either.
	}
	for _, area := range areas {
		for _, entry := range f.Entries(area) {
			if time.Since(entry.Used()) > Retention && mayGo(entry) {
				_ = entry.Remove()
			}
		}
	}
}
