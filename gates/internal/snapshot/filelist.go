package snapshot

import (
	"encoding/binary"
	"errors"
	"io/fs"
)

// fileList encodes itself, since gob's reflection would take as long as looking at the files does.
type fileList []file

// A record is recordSize bytes of numbers, then the path and the id.
const recordSize = 4*8 + 4*4 + 1

var byteOrder = binary.LittleEndian

func (list fileList) GobEncode() ([]byte, error) {
	size := 0
	for i := range list {
		size += recordSize + len(list[i].Path) + len(list[i].Index.ID)
	}
	data := byteOrder.AppendUint32(make([]byte, 0, 4+size), uint32(len(list)))
	for i := range list {
		f := &list[i]
		for _, n := range [...]int64{f.Stamp.Size, f.Stamp.MTime, f.Stamp.CTime, int64(f.Stamp.Inode)} {
			data = byteOrder.AppendUint64(data, uint64(n))
		}
		for _, n := range [...]uint32{uint32(f.Stamp.Mode), f.Index.Mode, uint32(len(f.Path)), uint32(len(f.Index.ID))} {
			data = byteOrder.AppendUint32(data, n)
		}
		var flags byte
		if f.Stamp.Exists {
			flags |= 1
		}
		if f.InGit {
			flags |= 2
		}
		data = append(append(append(data, flags), f.Path...), f.Index.ID...)
	}
	return data, nil
}

func (list *fileList) GobDecode(data []byte) error {
	cut := errors.New("the list of files is cut short")
	if len(data) < 4 || int64(byteOrder.Uint32(data)) > int64(len(data)/recordSize) {
		return cut
	}
	*list = make(fileList, byteOrder.Uint32(data))
	text := string(data)
	at := 4
	for i := range *list {
		record := data[at:]
		if len(record) < recordSize {
			return cut
		}
		wide := func(n int) int64 { return int64(byteOrder.Uint64(record[8*n:])) }
		narrow := func(n int) uint32 { return byteOrder.Uint32(record[32+4*n:]) }
		if int64(len(record)) < recordSize+int64(narrow(2))+int64(narrow(3)) {
			return cut
		}
		flags, f := record[recordSize-1], &(*list)[i]
		f.Stamp = stamp{Exists: flags&1 != 0, Mode: fs.FileMode(narrow(0)), Size: wide(0), MTime: wide(1), CTime: wide(2), Inode: uint64(wide(3))}
		f.InGit, f.Index.Mode = flags&2 != 0, narrow(1)
		pathEnd := at + recordSize + int(narrow(2))
		f.Path, f.Index.ID = text[at+recordSize:pathEnd], text[pathEnd:pathEnd+int(narrow(3))]
		at = pathEnd + len(f.Index.ID)
	}
	return nil
}
