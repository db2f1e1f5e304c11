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
func (s *Snapshot) writeFiles() error {
	m := s.manifest
	runs := splitParts(m.files, filesPerPart, func(f *file) string { return f.Path })
	m.FileParts, m.FileCount = make([]string, len(runs)), len(m.files)
	buffers := sync.Pool{New: func() any { return new([]byte) }}
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, run := range runs {
		group.Go(func() (err error) {
			data := buffers.Get().(*[]byte)
			defer buffers.Put(data)
			*data = encodeFiles((*data)[:0], run)
			m.FileParts[i], err = s.writePart(*data)
			return err
		})
	}
	return group.Wait()
}

func encodeFiles(data []byte, files []file) []byte {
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

func (s *Snapshot) readFiles() ([]file, error) {
	const plausible = 1 << 24
	files := make([]file, 0, max(0, min(s.manifest.FileCount, plausible)))
	for _, part := range s.manifest.FileParts {
		text, err := s.readPart(part)
		if err != nil {
			return nil, err
		}
		if files, err = decodeFiles(files, text); err != nil {
			return nil, s.damaged(part, err)
		}
	}
	return files, nil
}

// decodeFiles appends the files of one part.
func decodeFiles(files []file, text string) ([]file, error) {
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
		flags, pathEnd := text[recordSize-1], recordSize+int(narrow(40))
		idEnd := pathEnd + int(narrow(44))
		files = append(files, file{
			Path:  text[recordSize:pathEnd],
			Stamp: stamp{Exists: flags&flagExists != 0, Size: wide(0), MTime: wide(8), CTime: wide(16), Inode: uint64(wide(24)), Mode: fs.FileMode(narrow(32))},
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

func (s *Snapshot) writeFolders() (err error) {
	m := s.manifest
	var data bytes.Buffer
	for _, path := range slices.Sorted(maps.Keys(m.folders)) {
		fmt.Fprintf(&data, "%s\x00%d\x00%d\x00%s\x00", path, m.folders[path].Perm, m.folders[path].Inode, strings.Join(m.ignored[path], "/"))
	}
	m.FoldersPart, err = s.writePart(data.Bytes())
	return err
}

func (s *Snapshot) readFolders() error {
	m := s.manifest
	text, err := s.readPart(m.FoldersPart)
	if err != nil {
		return err
	}
	fields := strings.Split(text, "\x00")
	if len(fields) == 1 || len(fields)%folderFields != 1 {
		return s.damaged(m.FoldersPart, errCutShort)
	}
	m.folders, m.ignored = make(map[string]folderInfo, len(fields)/folderFields), pathSet{}
	for ; len(fields) > 1; fields = fields[folderFields:] {
		perm, badPerm := strconv.ParseUint(fields[1], 10, 32)
		inode, badInode := strconv.ParseUint(fields[2], 10, 64)
		if err := errors.Join(badPerm, badInode); err != nil {
			return s.damaged(m.FoldersPart, err)
		}
		if m.folders[fields[0]] = (folderInfo{fs.FileMode(perm), inode}); fields[3] != "" {
			m.ignored[fields[0]] = strings.Split(fields[3], "/")
		}
	}
	return nil
}
