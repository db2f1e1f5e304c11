package gitrepo

import (
	"bytes"
	"crypto"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
)

// ErrPartialIndex reports an index file that does not list every path itself.
var ErrPartialIndex = errors.New("the index is split or sparse")

var errDamagedIndex = errors.New("the index is damaged")

// ReadIndex reads an index file, as gitformat-index(5) describes it. No stable output of git has the
// entries' stat data, and go-git's reader takes longer than a whole git status. A missing file is empty.
func ReadIndex(name string, algorithm crypto.Hash) ([]Entry, error) {
	switch info, err := os.Stat(name); {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err == nil && !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s: %w", name, errDamagedIndex)
	}
	data, err := os.ReadFile(name)
	if err != nil {
		return nil, err
	}
	entries, err := parseIndex(data, algorithm.Size())
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return entries, nil
}

const (
	headerSize = 12
	statSize   = 40

	flagExtended = 1 << 14
	stageBits    = 3 << 12
	// These two are among the extended flags.
	flagSkipWorktree = 1 << 14
	flagIntentToAdd  = 1 << 13
)

func parseIndex(data []byte, idSize int) ([]Entry, error) {
	if len(data) < headerSize+idSize || string(data[:4]) != "DIRC" {
		return nil, errDamagedIndex
	}
	version := binary.BigEndian.Uint32(data[4:])
	count := binary.BigEndian.Uint32(data[8:])
	if version < 2 || version > 4 {
		return nil, fmt.Errorf("the index has version %d, and envgen reads 2 to 4", version)
	} else if int64(count) > int64(len(data)/statSize) {
		return nil, errDamagedIndex
	}
	r := indexReader{rest: data[headerSize : len(data)-idSize], idSize: idSize, compressed: version == 4}
	r.text.Grow(len(data))
	entries := make([]Entry, 0, count)
	for range count {
		entry, ok := r.next()
		if !ok {
			return nil, errDamagedIndex
		}
		if entry.Mode != ModeUnmerged || len(entries) == 0 || entries[len(entries)-1].Path != entry.Path {
			entries = append(entries, entry)
		}
	}
	return entries, checkIndexExtensions(r.rest)
}

type indexReader struct {
	rest       []byte
	idSize     int
	compressed bool
	// previous is the last path, with which a compressed one may begin.
	previous string
	// text holds all ids and paths, which spares an allocation for each.
	text strings.Builder
}

func (r *indexReader) next() (entry Entry, ok bool) {
	record := r.rest
	at := statSize + r.idSize + 2
	if len(record) < at+2 {
		return entry, false
	}
	word := func(n int) uint32 { return binary.BigEndian.Uint32(record[4*n:]) }
	entry.CTime = int64(word(0))*1e9 + int64(word(1))
	entry.MTime = int64(word(2))*1e9 + int64(word(3))
	entry.Inode = word(5)
	entry.Mode = word(6)
	entry.Size = word(9)
	flags := binary.BigEndian.Uint16(record[at-2:])
	extended := uint16(0)
	if flags&flagExtended != 0 {
		extended = binary.BigEndian.Uint16(record[at:])
		at = at + 2
	}

	shared := ""
	if r.compressed {
		drop, size := readOffset(record[at:])
		if size == 0 || drop > len(r.previous) {
			return entry, false
		}
		shared = r.previous[:len(r.previous)-drop]
		at = at + size
	}
	length := bytes.IndexByte(record[at:], 0)
	end := at + length + 1
	if !r.compressed {
		end = (end + 7) &^ 7
	}
	if length < 0 || end > len(record) || len(shared)+length > maxIndexPath {
		return entry, false
	}

	var id [64]byte
	start := r.text.Len()
	r.text.Write(hex.AppendEncode(id[:0], record[statSize:statSize+r.idSize]))
	r.text.WriteString(shared)
	r.text.Write(record[at : at+length])
	text := r.text.String()[start:]
	entry.ID = text[:2*r.idSize]
	entry.Path = text[2*r.idSize:]
	r.rest = record[end:]
	r.previous = entry.Path

	entry.SkipWorktree = extended&flagSkipWorktree != 0
	if flags&stageBits != 0 {
		entry = Entry{Path: entry.Path, Version: Version{Mode: ModeUnmerged}}
	} else if extended&flagIntentToAdd != 0 {
		entry.Version = Version{}
	}
	return entry, true
}

// maxIndexPath is the longest path that any system allows. It keeps a damaged index from growing quadratically.
const maxIndexPath = 1 << 15

// readOffset reads one of git's numbers of variable length. Its size is 0 if it is cut off or too long for a path.
func readOffset(data []byte) (n, size int) {
	for i, b := range data[:min(len(data), 3)] {
		if n |= int(b & 0x7f); b&0x80 == 0 {
			return n, i + 1
		}
		n = (n + 1) << 7
	}
	return 0, 0
}

// checkIndexExtensions refuses those that change the meaning of the entries. The others start with a capital.
func checkIndexExtensions(rest []byte) error {
	for len(rest) > 0 {
		if len(rest) < 8 || int64(binary.BigEndian.Uint32(rest[4:])) > int64(len(rest)-8) {
			return errDamagedIndex
		}
		switch name := string(rest[:4]); {
		case name == "link" || name == "sdir":
			return ErrPartialIndex
		case name[0] < 'A' || name[0] > 'Z':
			return fmt.Errorf("the index has the extension %q, which envgen cannot read", name)
		}
		rest = rest[8+int(binary.BigEndian.Uint32(rest[4:])):]
	}
	return nil
}
