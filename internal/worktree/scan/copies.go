package scan

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/envgen/envgen/internal/git/gitrepo"
	"github.com/envgen/envgen/internal/worktree/change"
)

// Small files are copied about filesPerPack to a part, and each larger one into a part of its own.
const (
	maxPacked    = 64 << 10
	filesPerPack = 64
)

// copied says where a snapshot has a file's raw bytes.
type copied struct {
	ID, Part string
	Offset   int64
	Stamp    stamp
	// Uncommitted is set if HEAD may not have the content, and InHead is what HEAD has in its place.
	Uncommitted bool
	InHead      gitrepo.Version
	// Writer is the agent or a gate's command, if an earlier phase wrote all that is uncommitted.
	Writer change.Author
}

// copyFiles copies the files that git cannot be relied on to give back. A file that cannot be read,
// or that shrinks meanwhile, is watched by its stamp alone.
func (s *Snapshot) copyFiles(ctx context.Context, all repos) error {
	m := s.manifest
	var small, large []*file
	for i := range m.files {
		switch f := &m.files[i]; {
		case f.InGit || !f.Stamp.hasContent() || f.Stamp.Size > MaxCopy:
		case f.Stamp.Size <= maxPacked:
			small = append(small, f)
		default:
			large = append(large, f)
		}
	}
	written := s.readWritten()
	var mutex sync.Mutex
	note := func(f *file, c copied) {
		r := all[m.owner(f.Path)]
		entry, _ := gitrepo.FindEntry(r.index, f.Path)
		inHead, staged := r.inHead[f.Path]
		if !staged {
			inHead = f.Index
		}
		c.Stamp, c.InHead, c.Uncommitted = f.Stamp, inHead, c.ID != inHead.ID && (staged || !r.vouchesFor(&entry, f.Stamp))
		if written[f.Path].ID == c.ID {
			c.Writer = written[f.Path].Author
		}
		mutex.Lock()
		defer mutex.Unlock()
		m.Copies[f.Path] = c
	}
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, run := range splitParts(small, filesPerPack, func(f **file) string { return (*f).Path }) {
		group.Go(func() error { return s.copyPack(ctx, run, note) })
	}
	for _, f := range large {
		group.Go(func() error { return s.copyLarge(ctx, f, note) })
	}
	if err := errors.Join(group.Wait(), ctx.Err()); err != nil {
		return fmt.Errorf("copy the uncommitted files: %w", err)
	}
	return nil
}

// readInto writes a file's raw bytes to w, and returns their blob id.
func (s *Snapshot) readInto(ctx context.Context, f *file, w io.Writer) (string, error) {
	content, size, err := openContent(s.abs(f.Path), f.Stamp)
	if err != nil {
		return "", err
	}
	defer content.Close()
	return gitrepo.BlobID(s.manifest.hashFor(f.Path), size, io.TeeReader(cancellable{ctx, content}, w))
}

func (s *Snapshot) copyPack(ctx context.Context, files []*file, note func(*file, copied)) error {
	var pack bytes.Buffer
	packed := map[*file]copied{}
	for _, f := range files {
		offset := int64(pack.Len())
		if id, err := s.readInto(ctx, f, &pack); err == nil {
			packed[f] = copied{ID: id, Offset: offset}
		}
	}
	part, err := s.writePart(pack.Bytes())
	for f, c := range packed {
		c.Part = part
		note(f, c)
	}
	return err
}

var errChangedMeanwhile = errors.New("the file changed while it was copied")

func (s *Snapshot) copyLarge(ctx context.Context, f *file, note func(*file, copied)) error {
	id := s.contentID(ctx, f.Path, f.Stamp)
	if id == "" {
		return nil
	}
	err := s.share(id, f.Stamp.Size, func(w io.Writer) error {
		again, err := s.readInto(ctx, f, w)
		if isGone(err) || errors.Is(err, io.EOF) || err == nil && again != id {
			return errChangedMeanwhile
		}
		return err
	})
	if errors.Is(err, errChangedMeanwhile) {
		return nil
	}
	note(f, copied{ID: id, Part: id})
	return err
}

// writeCopy writes the bytes that were copied from a path.
func (s *Snapshot) writeCopy(path string, out io.Writer) error {
	c := s.manifest.Copies[path]
	part, err := os.Open(s.file(c.Part))
	if err != nil {
		return err
	}
	defer part.Close()
	id, err := gitrepo.BlobID(s.manifest.hashFor(path), c.Stamp.Size, io.TeeReader(io.NewSectionReader(part, c.Offset, c.Stamp.Size), out))
	if errors.Is(err, io.EOF) || err == nil && id != c.ID {
		err = errors.New("the snapshot's copy of it is damaged")
	}
	return err
}
