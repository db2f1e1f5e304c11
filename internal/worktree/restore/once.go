package restore

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/envgen/envgen/internal/worktree/disk"
	"github.com/envgen/envgen/internal/worktree/scan"
)

// keptRecord is a worktree's list of its rescued copies by path, so that no content is kept twice.
const keptRecord = "kept"

type keptCopy struct {
	ID, Name string
	Size     int64
}

// A file that is still there, and that some program rewrites in every phase, would fill the disk. It gets
// no more copies once it has this many, of this size together.
const (
	manyCopies     = 3
	manyCopiesSize = 8 << 20
)

// keepAll makes sure that there is a copy of each piece of work that can have one.
func keepAll(s *scan.Snapshot, wiped []*work) (losses []Loss, err error) {
	if len(wiped) == 0 {
		return nil, nil
	}
	kept := map[string][]keptCopy{}
	_ = s.Shared().Read(keptRecord, &kept) // Without the record, content may be kept a second time.
	defer func() { _ = s.Shared().Write(keptRecord, kept) }()
	keep := keeper{state: s.Folder()}
	for _, w := range wiped {
		copies := slices.DeleteFunc(kept[w.Path], func(c keptCopy) bool { return !disk.Exists(c.Name) })
		same := slices.IndexFunc(copies, func(c keptCopy) bool { return c.ID == w.ID })
		switch {
		case same >= 0:
			w.Kept = copies[same].Name
		case w.write == nil:
		case areMany(copies) && disk.Exists(filepath.Join(s.Dir, w.Path)):
			w.What = Rewritten
		default:
			if w.Kept, err = keep.write(w.Path, w.write); err != nil {
				return losses, fmt.Errorf("keep the uncommitted %s, which is gone from the worktree: %w", w.Path, err)
			}
			copies = append(copies, keptCopy{w.ID, w.Kept, w.size})
		}
		kept[w.Path] = copies
		losses = append(losses, w.Loss)
	}
	return losses, nil
}

func areMany(copies []keptCopy) bool {
	var total int64
	for _, c := range copies {
		total += c.Size
	}
	return len(copies) >= manyCopies && total >= manyCopiesSize
}
