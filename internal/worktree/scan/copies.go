package scan

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/envgen/envgen/internal/git/gitrepo"
	"github.com/envgen/envgen/internal/worktree/change"
	"github.com/envgen/envgen/internal/worktree/disk"
)

// MaxCopy is the size of the largest file that a snapshot copies. A larger one that git does not
// have counts as changed once it is touched, and cannot be put back.
const MaxCopy = 256 << 20

// Small files are copied about filesPerPack to a part, and each larger one into a part of its own.
const (
	maxPacked    = 64 << 10
	filesPerPack = 64
)

// Copy says where a snapshot has a file's raw bytes. A spare that was too large has only its Stamp.
type Copy struct {
	ID, Part string
	Offset   int64
	Stamp    disk.Stamp
	// Uncommitted is set if HEAD may not have the content, and InHead is what HEAD has in its place.
	Uncommitted bool
	InHead      gitrepo.Version
	// Writer is the agent or a gate's command, if an earlier phase wrote all that is uncommitted.
	Writer change.Author
}

// Written is uncommitted content that holds nothing of a person's, as far as a phase could tell.
type Written struct {
	ID     string
	Author change.Author
}

// copyFiles copies the files that git cannot be relied on to give back, and the spares.
func (t *taker) copyFiles(ctx context.Context, written map[string]Written) (err error) {
	m := t.m
	var wanted, tooLarge []File
	for i := range m.Files {
		f := &m.Files[i]
		switch {
		case f.InGit || !f.Stamp.HasContent():
		case f.Stamp.Size > MaxCopy:
			tooLarge = append(tooLarge, *f)
		default:
			wanted = append(wanted, *f)
		}
	}
	if m.Copies, err = copyAll(ctx, m, wanted); err != nil {
		return fmt.Errorf("copy the uncommitted files: %w", err)
	}
	for path, c := range m.Copies {
		r := t.Repo(path)
		entry := r.Entry(path)
		_, staged := r.InHead[path]
		_, c.InHead = r.Versions(path)
		c.Uncommitted = c.ID != c.InHead.ID && (staged || !r.vouchesFor(&entry, c.Stamp))
		if written[path].ID == c.ID {
			c.Writer = written[path].Author
		}
		m.Copies[path] = c
	}
	small, large := chooseSpares(m, t.found)
	if m.Spares, err = copyAll(ctx, m, small); err != nil {
		return fmt.Errorf("copy the ignored files: %w", err)
	}
	for _, f := range slices.Concat(large, tooLarge) {
		m.Spares[f.Path] = Copy{Stamp: f.Stamp}
	}
	return nil
}

// copier is the work of one call of copyAll.
type copier struct {
	m      *Manifest
	mutex  sync.Mutex
	copies map[string]Copy
}

// copyAll copies files into the manifest's parts. One that cannot be read, or that shrinks meanwhile, gets no copy.
func copyAll(ctx context.Context, m *Manifest, files []File) (map[string]Copy, error) {
	c := &copier{m: m, copies: map[string]Copy{}}
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	var small []File
	for _, f := range files {
		if f.Stamp.Size <= maxPacked {
			small = append(small, f)
		} else {
			group.Go(func() error { return c.copyLarge(ctx, f) })
		}
	}
	for _, run := range splitParts(small, filesPerPack) {
		group.Go(func() error { return c.copyPack(ctx, run) })
	}
	err := group.Wait()
	return c.copies, errors.Join(err, ctx.Err())
}

func (c *copier) note(path string, made Copy) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.copies[path] = made
}

func (c *copier) readInto(ctx context.Context, f File, w io.Writer) (id string, err error) {
	return disk.CopyContent(ctx, c.m.Abs(f.Path), f.Stamp, c.m.HashFor(f.Path), w)
}

func (c *copier) copyPack(ctx context.Context, files []File) error {
	var pack bytes.Buffer
	packed := map[string]Copy{}
	for _, f := range files {
		offset := int64(pack.Len())
		if id, err := c.readInto(ctx, f, &pack); err == nil {
			packed[f.Path] = Copy{ID: id, Offset: offset, Stamp: f.Stamp}
		}
	}
	part, err := c.m.parts.write(pack.Bytes())
	for path, made := range packed {
		made.Part = part
		c.note(path, made)
	}
	return err
}

var errChangedMeanwhile = errors.New("the file changed while it was copied")

func (c *copier) copyLarge(ctx context.Context, f File) error {
	id := c.m.ContentID(ctx, f.Path, f.Stamp)
	if id == "" {
		return nil
	}
	err := c.m.parts.add(id, f.Stamp.Size, func(w io.Writer) error {
		again, err := c.readInto(ctx, f, w)
		if disk.IsGone(err) || errors.Is(err, io.EOF) || err == nil && again != id {
			return errChangedMeanwhile
		}
		return err
	})
	if errors.Is(err, errChangedMeanwhile) {
		return nil
	}
	c.note(f.Path, Copy{ID: id, Part: id, Stamp: f.Stamp})
	return err
}

// WriteCopy writes the bytes that were copied from a path.
func (m *Manifest) WriteCopy(path string, c Copy, out io.Writer) error {
	part, err := os.Open(m.parts.entry.Path(c.Part))
	if err != nil {
		return err
	}
	defer part.Close()
	content := io.NewSectionReader(part, c.Offset, c.Stamp.Size)
	id, err := gitrepo.BlobID(m.HashFor(path), c.Stamp.Size, io.TeeReader(content, out))
	if errors.Is(err, io.EOF) || err == nil && id != c.ID {
		err = errors.New("the snapshot's copy of it is damaged")
	}
	return err
}

// OwnPart returns the name of a file that holds a large file's copy and nothing else, or "" if there is none.
func (m *Manifest) OwnPart(then *File) string {
	c := m.Copies[then.Path]
	if then.InGit || then.Source != nil || c.ID == "" || c.Part != c.ID {
		return ""
	}
	return m.parts.entry.Path(c.Part)
}
