package disk

import (
	"encoding/binary"
	"io/fs"
	"os"
	"strings"
	"sync"

	"golang.org/x/sys/unix"
)

// These are the offsets in a record of getdents64(2).
const (
	direntLength = 16
	direntType   = 18
	direntName   = 19
)

var direntBuffers = sync.Pool{New: func() any { return new([32 << 10]byte) }}

// ReadFolder visits each name in a folder, with its type. It does what os.File.ReadDir does, without
// its two allocations for each name, which show in the time of a snapshot.
func ReadFolder(folder *os.File, visit func(name string, kind fs.FileMode)) error {
	buffer := direntBuffers.Get().(*[32 << 10]byte)
	defer direntBuffers.Put(buffer)
	for {
		size, err := unix.Getdents(int(folder.Fd()), buffer[:])
		if err == unix.EINTR { //nolint:errorlint // A system call returns a bare errno.
			continue
		} else if err != nil {
			return &fs.PathError{Op: "list", Path: folder.Name(), Err: err}
		} else if size == 0 {
			return nil
		}
		records := string(buffer[:size])
		for at, end := 0, 0; at < size; at = end {
			end = at + int(binary.NativeEndian.Uint16(buffer[at+direntLength:]))
			name, _, _ := strings.Cut(records[at+direntName:end], "\x00")
			if name == "." || name == ".." {
				continue
			}
			switch records[at+direntType] {
			case unix.DT_REG:
				visit(name, 0)
			case unix.DT_DIR:
				visit(name, fs.ModeDir)
			default: // This is a rarer type, or the file system does not say.
				if st, err := LstatIn(folder, name); err == nil {
					visit(name, st.Mode.Type())
				} else if !IsGone(err) {
					return err
				}
			}
		}
	}
}
