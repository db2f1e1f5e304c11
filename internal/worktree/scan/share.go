package scan

import (
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// All that is large in a snapshot is stored in parts, each named after its content. A part that a
// recent snapshot has too is a hard link to that one. So snapshots share their content, and the
// file system frees a part when the last snapshot that has it is released.

// maxDonors is how many of the most recently used snapshots are asked for a part.
const maxDonors = 4

// findDonors returns the folders of the most recently used snapshots.
func (st Store) findDonors() []string {
	entries, _ := os.ReadDir(filepath.Join(string(st), snapshotsFolder))
	used := map[string]time.Time{}
	var folders []string
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			folder := filepath.Join(string(st), snapshotsFolder, entry.Name())
			folders, used[folder] = append(folders, folder), info.ModTime()
		}
	}
	slices.SortFunc(folders, func(a, b string) int { return used[b].Compare(used[a]) })
	return folders[:min(len(folders), maxDonors)]
}

// share makes a part that fill would write, and that has the given size.
func (s *Snapshot) share(name string, size int64, fill func(io.Writer) error) error {
	for _, donor := range s.donors {
		// A part of another size is damaged, or is still being written.
		from := filepath.Join(donor, name)
		if st, err := lstat(from); err == nil && st.Size == size && os.Link(from, s.file(name)) == nil {
			return nil
		}
	}
	part, err := os.OpenFile(s.file(name), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, os.ErrExist) {
		return nil // Two files have the same content.
	} else if err != nil {
		return err
	}
	if err := errors.Join(fill(part), part.Close()); err != nil {
		return errors.Join(err, os.Remove(s.file(name)))
	}
	return nil
}

// writePart stores data as a part, and returns the part's name.
func (s *Snapshot) writePart(data []byte) (string, error) {
	name := shortHash(data)
	return name, s.share(name, int64(len(data)), func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	})
}

// readPart is os.ReadFile without a second copy in memory.
func (s *Snapshot) readPart(name string) (string, error) {
	f, err := os.Open(s.file(name))
	if err != nil {
		return "", fmt.Errorf("read snapshot %s: %w", s.Token, err)
	}
	defer f.Close()
	var text strings.Builder
	if info, err := f.Stat(); err == nil {
		text.Grow(int(info.Size()))
	}
	_, err = io.Copy(&text, f)
	return text.String(), err
}

// splitParts cuts a list of files into runs of about the given length. The cuts follow from the
// paths and not from the count, so that adding a file changes one part and leaves the others shared.
func splitParts[T any](items []T, length uint32, path func(*T) string) (runs [][]T) {
	var bytes []byte
	from := 0
	for i := range items {
		bytes = append(bytes[:0], path(&items[i])...)
		if crc32.Checksum(bytes, castagnoli)%length == 0 || i-from >= 8*int(length) || i == len(items)-1 {
			runs, from = append(runs, items[from:i+1]), i+1
		}
	}
	return runs
}

var castagnoli = crc32.MakeTable(crc32.Castagnoli)
