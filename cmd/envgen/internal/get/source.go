package get

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/envgen/envgen/internal/release"
	"github.com/envgen/envgen/internal/release/frozen"
	"github.com/envgen/envgen/internal/system/textfile"
)

const (
	maxFileBytes  = 64 << 20
	maxTotalBytes = 512 << 20
	// maxFiles bounds one release, whose files may all be empty.
	maxFiles = 50_000
	// parallelReads is enough to hide a far server's delay, and few enough to be polite.
	parallelReads = 8
)

// source is an open folder of releases.
type source struct {
	name string
	// open returns a file by its slash path in the folder.
	open  func(ctx context.Context, name string) (io.ReadCloser, error)
	close func()
	total atomic.Int64
}

func (s *source) read(ctx context.Context, name string) ([]byte, error) {
	content, err := s.readLimited(ctx, name)
	if errors.Is(err, io.ErrUnexpectedEOF) {
		err = errors.New("the download was cut off")
	}
	if errors.Is(err, context.DeadlineExceeded) {
		err = fmt.Errorf("the download took longer than the limit of %g minutes", fileTimeout.Minutes())
	}
	if err != nil {
		return nil, fmt.Errorf("%s/%s: %w", s.name, name, err)
	}
	return content, nil
}

func (s *source) readLimited(ctx context.Context, name string) ([]byte, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	file, err := s.open(ctx, name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, maxFileBytes+1))
	switch {
	case err != nil:
		return nil, err
	case len(content) > maxFileBytes:
		return nil, fmt.Errorf("it is larger than the limit of %d MiB for a file", maxFileBytes>>20)
	case s.total.Add(int64(len(content))) > maxTotalBytes:
		return nil, fmt.Errorf("the releases are larger than the limit of %d MiB", maxTotalBytes>>20)
	}
	return content, nil
}

func (s *source) index(ctx context.Context) (release.Index, error) {
	text, err := s.read(ctx, release.IndexFile)
	if errors.Is(err, fs.ErrNotExist) {
		err = fmt.Errorf("%w; a source is the folder that envgen release writes, usually named releases", err)
	}
	if err != nil {
		return release.Index{}, err
	}
	if text, err = textfile.Read(bytes.NewReader(text), release.MaxIndexBytes); err != nil {
		return release.Index{}, fmt.Errorf("%s/%s: %w", s.name, release.IndexFile, err)
	}
	index, err := release.ParseIndex(text)
	if err != nil {
		return index, fmt.Errorf("%s/%s %w", s.name, release.IndexFile, err)
	}
	return index, nil
}

// release returns the files of a release, once they all have their checksums.
func (s *source) release(ctx context.Context, entry frozen.Entry) (frozen.Files, error) {
	sums, err := s.read(ctx, path.Join(entry.Version, frozen.SumsFile))
	if err != nil {
		return nil, err
	}
	if frozen.Sum(sums) != entry.SHA256 {
		return nil, s.wrongChecksum(entry, frozen.SumsFile, release.IndexFile)
	}
	files := frozen.Files{frozen.SumsFile: sums}
	names := files.Listed()
	if len(names) > maxFiles {
		return nil, fmt.Errorf("release %s has more files than the limit of %d", entry.Version, maxFiles)
	}
	if err := entry.CheckNames(names); err != nil {
		return nil, err
	}
	contents := make([][]byte, len(names))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallelReads)
	for i, name := range names {
		group.Go(func() (err error) {
			contents[i], err = s.read(ctx, path.Join(entry.Version, name))
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	for i, name := range names {
		files[name] = contents[i]
	}
	if faults := entry.Check(files); faults != nil {
		return nil, s.wrongChecksum(entry, faults[0].Path, frozen.SumsFile)
	}
	return files, nil
}

func (s *source) wrongChecksum(entry frozen.Entry, name, list string) error {
	return fmt.Errorf("%s/%s/%s does not have the checksum that %s gives it: it was changed after its release, or cut off on the way",
		s.name, entry.Version, name, list)
}
