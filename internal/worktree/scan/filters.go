package scan

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/envgen/envgen/internal/git/gitrepo"
	"github.com/envgen/envgen/internal/worktree/disk"
	"github.com/envgen/envgen/internal/worktree/slash"
)

// A blob has been through git's filters, so a clean file's bytes may differ from it: by their line
// endings, or wholly, as with Git LFS. The file's size at the snapshot tells which form it had.

// maxConverted is the size of the largest text whose line endings are converted, in memory.
const maxConverted = 64 << 20

var (
	crlf = []byte("\r\n")
	lf   = []byte("\n")
)

// ErrNoCopy reports a file whose earlier content cannot be had.
var ErrNoCopy = errors.New("the snapshot has no copy of it")

// IsCheckoutOf reports whether the file is the blob, or what git's filters make of it.
func (p *Present) IsCheckoutOf(ctx context.Context, path, id string, now disk.Stamp) bool {
	r := p.Repo(path)
	raw := p.ID(ctx, path, now)
	if raw == id || raw == "" || r == nil || now.IsLink() {
		return raw == id
	}
	text, _ := disk.ReadContent(p.then.Abs(path), now, maxConverted)
	if bytes.Contains(text, crlf) && r.BlobID(bytes.ReplaceAll(text, crlf, lf)) == id {
		return true
	}
	if p.found.blocksGit(path, ".gitattributes") || !p.MayConvert(ctx, r) {
		return false
	}
	reader, writer := io.Pipe()
	done := make(chan struct{})
	go func() {
		defer close(done)
		writer.CloseWithError(r.Git.Checkout(ctx, id, r.ToRepo(path), writer))
	}()
	filtered, _ := gitrepo.BlobID(r.Hash, now.Size, reader)
	_, err := reader.Read(make([]byte, 1))
	reader.Close()
	<-done
	return filtered == raw && errors.Is(err, io.EOF)
}

// convertingAttribute matches the attributes under which a file and its blob can differ.
var convertingAttribute = regexp.MustCompile(`(?m)^[^#\n]*[ \t](text|eol|crlf|ident|filter|working-tree-encoding)\b`)

// MayConvert reports whether a setting or an attribute may make any file of a repository differ from its blob.
func (p *Present) MayConvert(ctx context.Context, r *Repo) bool {
	r.converts.Do(func() {
		settings, err := r.Git.Settings(ctx)
		names := settings.AttributeFiles(r.Location)
		for folder := r.Prefix; folder != ""; {
			folder = slash.Parent(strings.TrimSuffix(folder, "/"))
			names = append(names, filepath.Join(r.Top, folder, ".gitattributes"))
		}
		for _, path := range p.found.attributeFiles {
			if strings.HasPrefix(path, r.Mount) {
				names = append(names, filepath.Join(r.Top, r.ToRepo(path)))
			}
		}
		converts := func(name string) bool { return convertingAttribute.Match(gitrepo.ReadRegular(name, os.Stat)) }
		r.converts.answer = err != nil || settings.Enabled("core.autocrlf", false) || slices.ContainsFunc(names, converts)
	})
	return r.converts.answer
}

// WriteOriginal writes what a file held. It reports whether the bytes are exact, which they cannot
// be for a clean file whose line endings were mixed and that was too large to be checked for that.
func (m *Manifest) WriteOriginal(ctx context.Context, all Repos, then *File, out io.Writer) (exact bool, err error) {
	if then.Source != nil {
		return true, then.Source.Write(out)
	}
	c, wasCopied := m.Copies[then.Path]
	r := all[m.Owner(then.Path)]
	switch {
	case !then.InGit && wasCopied:
		return true, m.WriteCopy(then.Path, c, out)
	case !then.InGit:
		return false, ErrNoCopy
	case r == nil:
		return false, errors.New("the repository that held it is gone")
	case then.Stamp.IsLink():
		return true, r.Git.Blob(ctx, then.Index.ID, out)
	case then.Stamp.Size == unknownSize:
		return true, writeCheckout(ctx, r, then, out)
	}
	return writeFormOfSize(ctx, r, then, out)
}

// writeFormOfSize writes that form of a clean file's blob which has the size that the file had.
func writeFormOfSize(ctx context.Context, r *Repo, then *File, out io.Writer) (exact bool, err error) {
	size := then.Stamp.Size
	forms := []func(io.Writer) error{
		func(w io.Writer) error { return r.Git.Blob(ctx, then.Index.ID, w) },
		func(w io.Writer) error { return r.Git.Checkout(ctx, then.Index.ID, r.ToRepo(then.Path), w) },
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
				text = bytes.ReplaceAll(text, lf, crlf)
				tried.size = size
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
func writeCheckout(ctx context.Context, r *Repo, then *File, out io.Writer) error {
	err := r.Git.Checkout(ctx, then.Index.ID, r.ToRepo(then.Path), out)
	if errors.Is(err, errors.ErrUnsupported) {
		return r.Git.Blob(ctx, then.Index.ID, out)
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
	m.size += int64(len(p))
	if m.keep && m.size <= m.limit {
		m.content.Write(p)
	}
	return len(p), nil
}
