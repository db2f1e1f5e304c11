package testcopy

import (
	"time"

	"github.com/envgen/envgen/internal/worktree/disk"
)

// marks tell which files of the copy need no update. A mark is a hash of what lstat said of a file and
// of its copy when the two were the same, so it no longer fits once either has been written.
type marks map[uint64]struct{}

func newMarks(list []uint64) marks {
	set := make(marks, len(list))
	for _, mark := range list {
		set[mark] = struct{}{}
	}
	return set
}

func (m marks) has(mark uint64) bool {
	_, found := m[mark]
	return found
}

// hash mixes numbers by multiplying and shifting. It is the same in every process, as hash/maphash is not.
type hash uint64

func (h hash) number(n uint64) hash {
	h = (h ^ hash(n)) * 0x9E3779B97F4A7C15
	return h ^ h>>32
}

func (h hash) text(text string) hash {
	for i := range len(text) {
		h = h.number(uint64(text[i]))
	}
	return h.number(uint64(len(text)))
}

func (h hash) file(stamp disk.Stamp) hash {
	h = h.number(uint64(stamp.Mode)).number(uint64(stamp.Size)).number(stamp.Inode)
	return h.number(uint64(stamp.MTime)).number(uint64(stamp.CTime))
}

func markOf(original *node, copied entry) uint64 {
	return uint64(hash(1).text(copied.name).file(copied.Stamp).text(original.text).file(original.stamp))
}

// seedMark says that a folder has been copied whole.
func seedMark(dir string) uint64 { return uint64(hash(2).text(dir)) }

// isSettled reports whether a later write is sure to change a file's times. The file system's clock
// moves in steps, which on some are whole seconds.
func isSettled(stamp disk.Stamp, seen time.Time) bool {
	changed := writtenAt(stamp)
	step := 20 * time.Millisecond
	if changed.Nanosecond() == 0 {
		step = 2 * time.Second
	}
	return seen.Sub(changed) > step
}
