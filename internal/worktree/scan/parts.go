package scan

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"strings"

	"github.com/envgen/envgen/internal/state"
	"github.com/envgen/envgen/internal/worktree/disk"
)

// parts holds all that is large in a snapshot, each part named after its content. A part that a
// recent snapshot has too is a hard link to that one. So snapshots share their content, and the
// file system frees a part when the last snapshot that has it is released.
type parts struct {
	entry state.Entry
	// recent are the snapshots that a new one shares parts with.
	recent []state.Entry
}

// maxRecent is how many of the most recently used snapshots are asked for a part.
const maxRecent = 4

// add makes a part that fill would write, and that has the given size.
func (p parts) add(name string, size int64, fill func(io.Writer) error) error {
	for _, other := range p.recent {
		// A part of another size is damaged, or is still being written.
		stamp, err := disk.Lstat(other.Path(name))
		if err == nil && stamp.Size == size && os.Link(other.Path(name), p.entry.Path(name)) == nil {
			return nil
		}
	}
	part, err := os.OpenFile(p.entry.Path(name), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, os.ErrExist) {
		return nil // Two files have the same content.
	}
	if err != nil {
		return err
	}
	if err := errors.Join(fill(part), part.Close()); err != nil {
		return errors.Join(err, os.Remove(part.Name()))
	}
	return nil
}

// write stores data as a part, and returns the part's name.
func (p parts) write(data []byte) (string, error) {
	name := shortHash(data)
	return name, p.add(name, int64(len(data)), func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	})
}

// read is os.ReadFile without a second copy in memory.
func (p parts) read(name string) (string, error) {
	part, err := os.Open(p.entry.Path(name))
	if err != nil {
		return "", fmt.Errorf("read snapshot %s: %w", p.entry.Key, err)
	}
	defer part.Close()
	var text strings.Builder
	if info, err := part.Stat(); err == nil {
		text.Grow(int(info.Size()))
	}
	_, err = io.Copy(&text, part)
	return text.String(), err
}

func (p parts) damaged(name string, cause error) error {
	return fmt.Errorf("snapshot %s is damaged: %s: %w", p.entry.Key, name, cause)
}

// shortHash names content in a way that is fit for a file's name.
func shortHash(content []byte) string {
	sum := sha256.Sum256(content)
	return hex.EncodeToString(sum[:16])
}

// splitParts cuts a list of files into runs of about the given length. The cuts follow from the
// paths and not from the count, so that adding a file changes one part and leaves the others shared.
func splitParts(files []File, length uint32) (runs [][]File) {
	var path []byte
	from := 0
	for i := range files {
		path = append(path[:0], files[i].Path...)
		isCut := crc32.Checksum(path, castagnoli)%length == 0
		if isCut || i-from >= 8*int(length) || i == len(files)-1 {
			runs = append(runs, files[from:i+1])
			from = i + 1
		}
	}
	return runs
}

var castagnoli = crc32.MakeTable(crc32.Castagnoli)
