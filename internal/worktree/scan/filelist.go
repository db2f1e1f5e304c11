package scan

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/envgen/envgen/internal/git/gitrepo"
	"github.com/envgen/envgen/internal/worktree/disk"
	"github.com/envgen/envgen/internal/worktree/slash"
)

// The list of watched files has an encoding of its own, since gob would take as long as looking at
// the files does. It is their number, then for each a record of numbers, the path and the id.
const recordSize = 4*8 + 4*4 + 1

const (
	flagExists = 1 << iota
	flagInGit
)

var (
	byteOrder   = binary.LittleEndian
	errCutShort = errors.New("it is cut short")
)

// filesPerPart is about how many files one part of the list has.
const filesPerPart = 2048

// writeFiles stores the list of watched files, and notes its parts in the manifest.
func (m *Manifest) writeFiles() error {
	runs := splitParts(m.Files, filesPerPart)
	m.FileParts = make([]string, len(runs))
	m.FileCount = len(m.Files)
	buffers := sync.Pool{New: func() any { return new([]byte) }}
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, run := range runs {
		group.Go(func() (err error) {
			data := buffers.Get().(*[]byte)
			defer buffers.Put(data)
			*data = encodeFiles((*data)[:0], run)
			m.FileParts[i], err = m.parts.write(*data)
			return err
		})
	}
	return group.Wait()
}

func encodeFiles(data []byte, files []File) []byte {
	size := 4
	for i := range files {
		size += recordSize + len(files[i].Path) + len(files[i].Index.ID)
	}
	data = byteOrder.AppendUint32(slices.Grow(data, size), uint32(len(files)))
	for i := range files {
		f := &files[i]
		for _, n := range [...]int64{f.Stamp.Size, f.Stamp.MTime, f.Stamp.CTime, int64(f.Stamp.Inode)} {
			data = byteOrder.AppendUint64(data, uint64(n))
		}
		for _, n := range [...]uint32{uint32(f.Stamp.Mode), f.Index.Mode, uint32(len(f.Path)), uint32(len(f.Index.ID))} {
			data = byteOrder.AppendUint32(data, n)
		}
		var flags byte
		if f.Stamp.Exists {
			flags |= flagExists
		}
		if f.InGit {
			flags |= flagInGit
		}
		data = append(append(append(data, flags), f.Path...), f.Index.ID...)
	}
	return data
}

func (m *Manifest) readFiles() error {
	const plausible = 1 << 24
	files := make([]File, 0, max(0, min(m.FileCount, plausible)))
	for _, part := range m.FileParts {
		text, err := m.parts.read(part)
		if err != nil {
			return err
		}
		if files, err = decodeFiles(files, text); err != nil {
			return m.parts.damaged(part, err)
		}
	}
	m.Files = files
	return nil
}

// decodeFiles appends the files of one part.
func decodeFiles(files []File, text string) ([]File, error) {
	narrow := func(at int) uint32 { return byteOrder.Uint32([]byte(text[at : at+4])) }
	wide := func(at int) int64 { return int64(byteOrder.Uint64([]byte(text[at : at+8]))) }
	if len(text) < 4 || int64(narrow(0)) > int64(len(text)/recordSize) {
		return nil, errCutShort
	}
	count := narrow(0)
	text = text[4:]
	for range count {
		if len(text) < recordSize || int64(len(text)) < recordSize+int64(narrow(40))+int64(narrow(44)) {
			return nil, errCutShort
		}
		flags := text[recordSize-1]
		pathEnd := recordSize + int(narrow(40))
		idEnd := pathEnd + int(narrow(44))
		files = append(files, File{
			Path: text[recordSize:pathEnd],
			Stamp: disk.Stamp{
				Exists: flags&flagExists != 0,
				Size:   wide(0),
				MTime:  wide(8),
				CTime:  wide(16),
				Inode:  uint64(wide(24)),
				Mode:   fs.FileMode(narrow(32)),
			},
			Index: gitrepo.Version{Mode: narrow(36), ID: text[pathEnd:idEnd]},
			InGit: flags&flagInGit != 0,
		})
		text = text[idEnd:]
	}
	return files, nil
}

// The list of folders has four fields for each, ended by NUL: its path, its permissions, its inode,
// and the names of its ignored files with a slash between them.
const folderFields = 4

func (m *Manifest) writeFolders() (err error) {
	var data bytes.Buffer
	for _, path := range slices.Sorted(maps.Keys(m.Folders)) {
		folder := m.Folders[path]
		fmt.Fprintf(&data, "%s\x00%d\x00%d\x00%s\x00", path, folder.Perm, folder.Inode, strings.Join(m.Ignored[path], "/"))
	}
	m.FoldersPart, err = m.parts.write(data.Bytes())
	return err
}

func (m *Manifest) readFolders() error {
	text, err := m.parts.read(m.FoldersPart)
	if err != nil {
		return err
	}
	fields := strings.Split(text, "\x00")
	if len(fields) == 1 || len(fields)%folderFields != 1 {
		return m.parts.damaged(m.FoldersPart, errCutShort)
	}
	m.Folders = make(map[string]Folder, len(fields)/folderFields)
	m.Ignored = slash.Set{}
	for ; len(fields) > 1; fields = fields[folderFields:] {
		perm, badPerm := strconv.ParseUint(fields[1], 10, 32)
		inode, badInode := strconv.ParseUint(fields[2], 10, 64)
		if err := errors.Join(badPerm, badInode); err != nil {
			return m.parts.damaged(m.FoldersPart, err)
		}
		m.Folders[fields[0]] = Folder{fs.FileMode(perm), inode}
		if fields[3] != "" {
			m.Ignored[fields[0]] = strings.Split(fields[3], "/")
		}
	}
	return nil
}
