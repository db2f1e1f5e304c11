package snapshot

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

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

func (s *Snapshot) writeFiles(files []file) error {
	f, err := os.OpenFile(s.file(filesFile), os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	return errors.Join(encodeFiles(f, files), f.Close())
}

func encodeFiles(w io.Writer, files []file) error {
	out := bufio.NewWriterSize(w, 1<<18)
	data := byteOrder.AppendUint32(nil, uint32(len(files)))
	_, _ = out.Write(data) // Flush reports the first error.
	for i := range files {
		f := &files[i]
		data = data[:0]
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
		_, _ = out.Write(data)
	}
	return out.Flush()
}

func (s *Snapshot) readFiles() ([]file, error) {
	text, err := readString(s.file(filesFile))
	if err != nil {
		return nil, fmt.Errorf("read snapshot %s: %w", s.Token, err)
	}
	files, err := decodeFiles(text)
	if err != nil {
		return nil, fmt.Errorf("snapshot %s is damaged: %s: %w", s.Token, filesFile, err)
	}
	return files, nil
}

// readString is os.ReadFile without a second copy in memory.
func readString(name string) (string, error) {
	f, err := os.Open(name)
	if err != nil {
		return "", err
	}
	defer f.Close()
	var text strings.Builder
	if info, err := f.Stat(); err == nil {
		text.Grow(int(info.Size()))
	}
	_, err = io.Copy(&text, f)
	return text.String(), err
}

func decodeFiles(text string) ([]file, error) {
	narrow := func(at int) uint32 { return byteOrder.Uint32([]byte(text[at : at+4])) }
	wide := func(at int) int64 { return int64(byteOrder.Uint64([]byte(text[at : at+8]))) }
	if len(text) < 4 || int64(narrow(0)) > int64(len(text)/recordSize) {
		return nil, errCutShort
	}
	files := make([]file, narrow(0))
	text = text[4:]
	for i := range files {
		if len(text) < recordSize || int64(len(text)) < recordSize+int64(narrow(40))+int64(narrow(44)) {
			return nil, errCutShort
		}
		flags, pathEnd := text[recordSize-1], recordSize+int(narrow(40))
		idEnd := pathEnd + int(narrow(44))
		files[i] = file{
			Path:  text[recordSize:pathEnd],
			Stamp: stamp{Exists: flags&flagExists != 0, Size: wide(0), MTime: wide(8), CTime: wide(16), Inode: uint64(wide(24)), Mode: fs.FileMode(narrow(32))},
			Index: gitrepo.Version{Mode: narrow(36), ID: text[pathEnd:idEnd]},
			InGit: flags&flagInGit != 0,
		}
		text = text[idEnd:]
	}
	return files, nil
}
