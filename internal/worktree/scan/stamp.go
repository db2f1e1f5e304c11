package scan

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"strings"
	"syscall"

	"github.com/envgen/envgen/internal/git/gitrepo"
)

// MaxCopy is the size of the largest file that a snapshot copies. A larger one that git does not
// have counts as changed once it is touched, and cannot be put back.
const MaxCopy = 256 << 20

// stamp is what lstat says of a path. While it stays the same, so does the content: unlike MTime,
// CTime cannot be set back.
type stamp struct {
	Exists             bool
	Mode               fs.FileMode
	Size, MTime, CTime int64
	Inode              uint64
}

// hasContent tells files and links from folders, FIFOs, sockets and devices.
func (s stamp) hasContent() bool { return s.Exists && hasContent(s.Mode) }

func hasContent(mode fs.FileMode) bool { return mode.Type()&^fs.ModeSymlink == 0 }

// gitMode keeps what git keeps of a mode. Other permissions follow the umask of whoever last
// checked the file out, and are no change.
func (s stamp) gitMode() uint32 {
	switch {
	case !s.hasContent():
		return 0
	case s.Mode&fs.ModeSymlink != 0:
		return gitrepo.ModeLink
	case s.Mode&0o100 != 0:
		return gitrepo.ModeExecutable
	}
	return gitrepo.ModeFile
}

// written is when the file was last written, as nearly as the system tells.
func (s stamp) written() int64 {
	if s.CTime != 0 {
		return s.CTime
	}
	return s.MTime
}

// openContent opens a file's bytes or a link's target. It does not wait on a FIFO that has just
// taken the file's place.
func openContent(name string, st stamp) (io.ReadCloser, int64, error) {
	if st.Mode&fs.ModeSymlink != 0 {
		target, err := os.Readlink(name)
		return io.NopCloser(strings.NewReader(target)), int64(len(target)), err
	}
	f, err := os.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	return f, st.Size, err
}

// contentID returns the blob id of a path's raw content, or "" if it has none that can be read.
func (s *Snapshot) contentID(ctx context.Context, path string, st stamp) string {
	if !st.hasContent() {
		return ""
	}
	content, size, err := openContent(s.abs(path), st)
	if err != nil {
		return ""
	}
	defer content.Close()
	id, _ := gitrepo.BlobID(s.manifest.hashFor(path), size, cancellable{ctx, content})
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

func isGone(err error) bool { return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) }
