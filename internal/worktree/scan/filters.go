package scan

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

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
		text, err := os.ReadFile(c.snapshot.abs(path))
		if err == nil && bytes.Contains(text, crlf) && r.blobID(bytes.ReplaceAll(text, crlf, lf)) == id {
			return true
		}
	}
	if c.found.blocksGit(path, ".gitattributes") || !r.mayConvert(ctx, c.found) {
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

// convertingAttribute matches the attributes under which a file and its blob can differ.
var convertingAttribute = regexp.MustCompile(`(?m)^[^#\n]*[ \t](text|eol|crlf|ident|filter|working-tree-encoding)\b`)

// mayConvert reports whether a setting or an attribute may make any file differ from its blob.
func (r *repo) mayConvert(ctx context.Context, found *listing) bool {
	r.converts.Do(func() {
		settings, err := r.Settings(ctx)
		names := settings.AttributeFiles(r.Location)
		for folder := r.Prefix; folder != ""; {
			folder = parent(strings.TrimSuffix(folder, "/"))
			names = append(names, filepath.Join(r.Top, folder, ".gitattributes"))
		}
		for _, path := range found.attributeFiles {
			if strings.HasPrefix(path, r.Mount) {
				names = append(names, filepath.Join(r.Top, r.toRepo(path)))
			}
		}
		r.converts.answer = err != nil || settings.Enabled("core.autocrlf", false) ||
			slices.ContainsFunc(names, func(name string) bool { return convertingAttribute.Match(gitrepo.ReadRegular(name, os.Stat)) })
	})
	return r.converts.answer
}

// writeOriginal writes what a file held. It reports whether the bytes are exact, which they cannot
// be for a clean file whose line endings were mixed and that was too large to be checked for that.
func (s *Snapshot) writeOriginal(ctx context.Context, all repos, then *file, out io.Writer) (exact bool, err error) {
	if then.merged != nil {
		_, err := io.WriteString(out, *then.merged)
		return true, err
	}
	if _, ok := s.manifest.Copies[then.Path]; ok && !then.InGit {
		return true, s.writeCopy(then.Path, out)
	}
	r, size := all[s.manifest.owner(then.Path)], then.Stamp.Size
	switch {
	case !then.InGit:
		return false, errNoCopy
	case r == nil:
		return false, errors.New("the repository that held it is gone")
	case then.Stamp.Mode&fs.ModeSymlink != 0:
		return true, r.Blob(ctx, then.Index.ID, out)
	case size == unknownSize:
		return true, r.writeCheckout(ctx, then, out)
	}
	forms := []func(io.Writer) error{
		func(w io.Writer) error { return r.Blob(ctx, then.Index.ID, w) },
		func(w io.Writer) error { return r.Checkout(ctx, then.Index.ID, r.toRepo(then.Path), w) },
	}
	var mixed []byte
	for i, write := range forms {
		tried := &measurer{keep: size <= maxConverted, limit: size}
		if err = write(tried); err != nil {
			break
		}
		text := tried.content.Bytes()
		if i == 0 && tried.keep && tried.size < size {
			withCRLF := tried.size + int64(bytes.Count(text, lf))
			if withCRLF == size {
				text, tried.size = bytes.ReplaceAll(text, lf, crlf), size
			} else if withCRLF > size {
				mixed = text
			}
		}
		switch {
		case tried.size != size:
			err = fmt.Errorf("git's filters give %d bytes where it had %d", tried.size, size)
		case tried.keep:
			_, err = out.Write(text)
			return true, err
		default:
			return true, write(out)
		}
	}
	if mixed != nil {
		_, err = out.Write(mixed)
	}
	return false, err
}

// writeCheckout writes a blob through git's filters, or as it is stored where the backend runs none.
func (r *repo) writeCheckout(ctx context.Context, then *file, out io.Writer) error {
	err := r.Checkout(ctx, then.Index.ID, r.toRepo(then.Path), out)
	if errors.Is(err, errors.ErrUnsupported) {
		return r.Blob(ctx, then.Index.ID, out)
	}
	return err
}

// measurer counts what is written to it. If keep is set, it also keeps the bytes up to a limit.
type measurer struct {
	keep        bool
	limit, size int64
	content     bytes.Buffer
}

func (m *measurer) Write(p []byte) (int, error) {
	if m.size += int64(len(p)); m.keep && m.size <= m.limit {
		m.content.Write(p)
	}
	return len(p), nil
}
