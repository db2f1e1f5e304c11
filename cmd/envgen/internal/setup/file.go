package setup

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/envgen/envgen/cmd/envgen/internal/hostsettings"
	"github.com/envgen/envgen/internal/system/atomicfile"
)

// file is one that setup may write.
type file struct {
	// name starts at the top of the checkout, and path has its links resolved.
	name, path    string
	existed       bool
	before, after []byte
	// deleted says that the file is to go.
	deleted bool
}

func (f *file) changes() bool { return f != nil && (f.deleted || !bytes.Equal(f.before, f.after)) }

// read returns a file of the checkout with no change planned. A missing file is empty.
func (j *job) read(name string) (*file, error) {
	full := filepath.Join(j.checkout.Top, name)
	for _, path := range []string{filepath.Dir(full), full} {
		if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) {
			break
		}
		target, err := filepath.EvalSymlinks(path)
		relative, noWay := filepath.Rel(j.checkout.Top, target)
		if err != nil || noWay != nil || !filepath.IsLocal(relative) {
			return nil, errors.New("it is behind a link that does not lead to a file of this checkout")
		}
	}
	return readAt(name, full)
}

func readAt(name, path string) (*file, error) {
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return &file{name: name, path: path}, nil
	} else if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() || info.Size() > hostsettings.MaxFileBytes {
		return nil, fmt.Errorf("it is not a file of at most %d MiB", hostsettings.MaxFileBytes>>20)
	}
	path, err = filepath.EvalSymlinks(path)
	if err != nil {
		return nil, err
	}
	text, err := os.ReadFile(path)
	return &file{name: name, path: path, existed: true, before: text, after: text}, err
}

// write stages all files before it commits any. A file may be nil.
func (j *job) write(files ...*file) error {
	var commits []func() error
	for _, f := range files {
		switch {
		case j.DryRun || !f.changes():
		case f.deleted:
			commits = append(commits, f.remove)
		default:
			staged, err := atomicfile.Stage(f.path, f.after, 0o666)
			if err != nil {
				return err
			}
			defer staged.Discard()
			commits = append(commits, staged.CommitSynced)
		}
	}
	for _, commit := range commits {
		if err := commit(); err != nil {
			return err
		}
	}
	return nil
}

func (f *file) remove() error {
	err := os.Remove(f.path)
	_ = os.Remove(filepath.Dir(f.path)) // The folder stays if it has anything else.
	return err
}

func exists(dir, name string) bool {
	_, err := os.Stat(filepath.Join(dir, name))
	return err == nil
}
