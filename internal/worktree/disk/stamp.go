// Package disk looks at files without following links and without waiting on a FIFO.
package disk

import (
	"cmp"
	"context"
	"crypto"
	"errors"
	"io"
	"io/fs"
	"os"
	"strings"
	"syscall"

	"github.com/envgen/envgen/internal/git/gitrepo"
)

// Stamp is what lstat says of a path. While it stays the same, so does the content: unlike MTime,
// CTime cannot be set back.
type Stamp struct {
	Exists             bool
	Mode               fs.FileMode
	Size, MTime, CTime int64
	Inode              uint64
}

// HasContent tells files and links from folders, FIFOs, sockets and devices.
func (s Stamp) HasContent() bool { return s.Exists && s.Mode.Type()&^fs.ModeSymlink == 0 }

// IsLink reports whether the path is a symbolic link.
func (s Stamp) IsLink() bool { return s.Mode&fs.ModeSymlink != 0 }

// GitMode keeps what git keeps of a mode. Other permissions follow the umask of whoever last
// checked the file out, and are no change.
func (s Stamp) GitMode() uint32 {
	switch {
	case !s.HasContent():
		return 0
	case s.IsLink():
		return gitrepo.ModeLink
	case s.Mode&0o100 != 0:
		return gitrepo.ModeExecutable
	}
	return gitrepo.ModeFile
}

// Written is when the file was last written, in nanoseconds and as nearly as the system tells.
func (s Stamp) Written() int64 { return cmp.Or(s.CTime, s.MTime) }

// Exists reports whether anything is at a path.
func Exists(name string) bool {
	_, err := Lstat(name)
	return err == nil
}

// OpenContent opens a file's bytes or a link's target, and returns their size. It does not wait on a
// FIFO that has just taken the file's place.
func OpenContent(name string, stamp Stamp) (io.ReadCloser, int64, error) {
	if stamp.IsLink() {
		target, err := os.Readlink(name)
		return io.NopCloser(strings.NewReader(target)), int64(len(target)), err
	}
	file, err := os.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	return file, stamp.Size, err
}

// ReadContent returns a file's bytes or a link's target, if there are no more than limit.
func ReadContent(name string, stamp Stamp, limit int64) ([]byte, bool) {
	if !stamp.HasContent() || stamp.Size > limit {
		return nil, false
	}
	file, _, err := OpenContent(name, stamp)
	if err != nil {
		return nil, false
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, limit))
	return content, err == nil
}

// CopyContent writes a file's bytes or a link's target to w, and returns their blob id.
func CopyContent(ctx context.Context, name string, stamp Stamp, hash crypto.Hash, w io.Writer) (string, error) {
	content, size, err := OpenContent(name, stamp)
	if err != nil {
		return "", err
	}
	defer content.Close()
	return gitrepo.BlobID(hash, size, io.TeeReader(cancellable{ctx, content}, w))
}

// ContentID returns the blob id of a path's raw content, or "" if it has none that can be read.
func ContentID(ctx context.Context, name string, stamp Stamp, hash crypto.Hash) string {
	if !stamp.HasContent() {
		return ""
	}
	id, _ := CopyContent(ctx, name, stamp, hash, io.Discard)
	return id
}

type cancellable struct {
	ctx context.Context
	io.Reader
}

func (r cancellable) Read(p []byte) (int, error) {
	if err := r.ctx.Err(); err != nil {
		return 0, err
	}
	return r.Reader.Read(p)
}

// IsGone reports whether an error says that a path, or one of its folders, is not there.
func IsGone(err error) bool { return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) }
