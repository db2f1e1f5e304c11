package snapshot

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/envgen/envgen/internal/git/gitrepo"
)

// A blob has been through git's filters, so a clean file's bytes may differ from it: by their line
// endings, or wholly, as with Git LFS. The file's size at the snapshot tells which form it had.

// maxConverted is the size of the largest text whose line endings are converted, in memory.
const maxConverted = 64 << 20

var crlf, lf = []byte("\r\n"), []byte("\n")

// isCheckoutOf reports whether the file is the blob, or what git's filters make of it.
func (c *comparison) isCheckoutOf(ctx context.Context, path, id string, now stamp) bool {
	r := c.repos[c.m.owner(path)]
	raw := c.snapshot.contentID(ctx, path, now)
	if raw == id || raw == "" || r == nil || now.Mode&fs.ModeSymlink != 0 {
		return raw == id
	}
	if now.Size <= maxConverted {
		if text, err := os.ReadFile(c.snapshot.abs(path)); err == nil && bytes.Contains(text, crlf) {
			text = bytes.ReplaceAll(text, crlf, lf)
			if converted, _ := gitrepo.BlobID(r.repoInfo.Hash, int64(len(text)), bytes.NewReader(text)); converted == id {
				return true
			}
		}
	}
	if c.found.blocksGit(path, ".gitattributes") {
		return false
	}
	reader, writer := io.Pipe()
	done := make(chan struct{})
	go func() {
		defer close(done)
		writer.CloseWithError(r.Checkout(ctx, id, r.toRepo(path), writer))
	}()
	filtered, _ := gitrepo.BlobID(r.repoInfo.Hash, now.Size, reader)
	_, err := reader.Read(make([]byte, 1))
	reader.Close()
	<-done
	return filtered == raw && errors.Is(err, io.EOF)
}

// writeOriginal fills an empty file with what then held. It reports whether that is exact, which
// it cannot be for a clean file whose line endings were mixed.
func (s *Snapshot) writeOriginal(ctx context.Context, all repos, then *file, out *os.File) (exact bool, err error) {
	size := then.Stamp.Size
	if copied, ok := s.manifest.Copies[then.Path]; ok {
		pack, err := os.Open(s.file(packFile))
		if err != nil {
			return false, err
		}
		defer pack.Close()
		id, err := gitrepo.BlobID(s.manifest.hashFor(then.Path), size, io.TeeReader(io.NewSectionReader(pack, copied.Offset, size), out))
		if errors.Is(err, io.EOF) || err == nil && id != copied.ID {
			err = errors.New("the snapshot's copy of it is damaged")
		}
		return true, err
	}
	r := all[s.manifest.owner(then.Path)]
	switch {
	case !then.InGit:
		return false, errors.New("the snapshot has no copy of it")
	case r == nil:
		return false, errors.New("the repository that held it is gone")
	}
	fill := func(write func() error) (int64, error) {
		_, err := out.Seek(0, io.SeekStart)
		if err = errors.Join(err, out.Truncate(0)); err == nil {
			err = write()
		}
		if err != nil {
			return 0, err
		}
		return out.Seek(0, io.SeekEnd)
	}
	stored, err := fill(func() error { return r.Blob(ctx, then.Index.ID, out) })
	if err != nil || stored == size {
		return true, err
	}
	var text []byte
	if stored < size && size <= maxConverted {
		if text, err = os.ReadFile(out.Name()); err != nil {
			return false, err
		}
		if converted := bytes.ReplaceAll(text, lf, crlf); int64(len(converted)) == size {
			_, err := out.WriteAt(converted, 0)
			return true, err
		}
	}
	filtered, err := fill(func() error { return r.Checkout(ctx, then.Index.ID, r.toRepo(then.Path), out) })
	mixed := stored < size && size < stored+int64(bytes.Count(text, lf))
	switch {
	case err == nil && filtered == size:
		return true, nil
	case mixed:
		_, err := fill(func() error { _, err := out.Write(text); return err })
		return false, err
	case err == nil:
		err = fmt.Errorf("git's filters give %d bytes where it had %d", filtered, size)
	}
	return false, err
}
