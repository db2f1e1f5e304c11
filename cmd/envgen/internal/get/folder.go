package get

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/envgen/envgen/internal/git/gitrepo"
)

// maxCloneBytes bounds what git may fetch. A server that cannot filter sends its whole tree.
const maxCloneBytes = 1 << 30

func openFolder(dir string) (*source, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, fmt.Errorf("the source %s: %w", dir, causeOf(err))
	}
	return sourceIn(root, ".", filepath.ToSlash(dir)), nil
}

// sourceIn reads a folder below a root, out of which no link leads.
func sourceIn(root *os.Root, folder, name string) *source {
	open := func(_ context.Context, file string) (io.ReadCloser, error) {
		file = filepath.Join(folder, filepath.FromSlash(file))
		if info, err := root.Stat(file); err == nil && !info.Mode().IsRegular() {
			return nil, errors.New("it is not a plain file")
		}
		opened, err := root.Open(file)
		return opened, causeOf(err)
	}
	return &source{name: name, open: open, close: func() { _ = root.Close() }}
}

// causeOf leaves out the path that an error names, which may be a temporary one.
func causeOf(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}

func openRemote(ctx context.Context, a address) (*source, error) {
	if !gitrepo.OnPath() {
		return nil, errors.New("a git+ source needs git on PATH, which holds your credentials")
	}
	dir, err := os.MkdirTemp("", "envgen-get-")
	if err != nil {
		return nil, err
	}
	var root *os.Root
	if err = fetch(ctx, a, dir); err == nil {
		root, err = os.OpenRoot(dir)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("fetch %s: %w", a.recorded, err), os.RemoveAll(dir))
	}
	s := sourceIn(root, filepath.FromSlash(a.inRemote), a.recorded)
	s.close = func() {
		_ = root.Close()
		_ = os.RemoveAll(dir)
	}
	return s, nil
}

// fetch stops a clone that outgrows the limit, since git has no such option.
func fetch(ctx context.Context, a address, dir string) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	go func() {
		for sizeOf(dir) <= maxCloneBytes {
			select {
			case <-ctx.Done():
				return
			case <-time.After(time.Second / 2):
			}
		}
		stop(fmt.Errorf("the clone is larger than the limit of %d MiB", maxCloneBytes>>20))
	}()
	err := gitrepo.FetchFolder(ctx, a.remote, a.inRemote, dir)
	if err != nil && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

func sizeOf(dir string) (size int64) {
	_ = filepath.Walk(dir, func(_ string, info fs.FileInfo, _ error) error {
		if info != nil { // Git renames files meanwhile.
			size += info.Size()
		}
		return nil
	})
	return size
}
