package openwork

import (
	"bytes"
	"context"
	"crypto"
	"errors"
	"io"
	"io/fs"
	"os"
	"strings"

	"github.com/envgen/envgen/internal/git/gitrepo"
	"github.com/envgen/envgen/internal/state"
	"github.com/envgen/envgen/internal/system/atomicfile"
	"github.com/envgen/envgen/internal/worktree/disk"
	"github.com/envgen/envgen/internal/worktree/lines"
	"github.com/envgen/envgen/internal/worktree/scan"
)

// maxLeft is the size of the largest file that is stored as a turn left it. That is for merging and for
// reading tests, whereas what a file held before is stored whatever its size, since a revert needs it.
const maxLeft = 1 << 20

// content is what a file holds. Its zero value is no file.
type content struct {
	Exists bool
	Mode   fs.FileMode
	Size   int64
	// ID is the blob id of the raw bytes, or "" if they could not be read.
	ID string
	// Stored says that the entry has the bytes.
	Stored bool
}

func (c content) stamp() disk.Stamp { return disk.Stamp{Exists: c.Exists, Mode: c.Mode, Size: c.Size} }

func (c content) version() gitrepo.Version {
	return gitrepo.Version{Mode: c.stamp().GitMode(), ID: c.ID}
}

func (c content) equal(other content) bool {
	return c.version() == other.version() && (c.ID != "" || !c.Exists)
}

func (c content) storedID() string {
	if !c.Stored {
		return ""
	}
	return c.ID
}

// contents are the files of an entry that hold bytes, each named after its blob id.
type contents struct{ entry state.Entry }

const contentPrefix = "content-"

func (s contents) name(id string) string { return s.entry.Path(contentPrefix + id) }

// add stores the bytes that fill writes.
func (s contents) add(hash crypto.Hash, mode fs.FileMode, fill func(io.Writer) error) (content, error) {
	temp, err := os.CreateTemp(s.entry.Path(""), contentPrefix+"new-")
	if err != nil {
		return content{}, err
	}
	defer os.Remove(temp.Name())
	c := content{Exists: true, Mode: mode, Stored: true}
	err = fill(temp)
	if err == nil {
		c.Size, err = temp.Seek(0, io.SeekCurrent)
	}
	if err == nil {
		c.ID, err = gitrepo.BlobID(hash, c.Size, io.NewSectionReader(temp, 0, c.Size))
	}
	if err := errors.Join(err, temp.Close()); err != nil {
		return content{}, err
	}
	if disk.Exists(s.name(c.ID)) {
		return c, nil
	}
	return c, os.Rename(temp.Name(), s.name(c.ID))
}

func (s contents) addText(hash crypto.Hash, mode fs.FileMode, text string) (content, error) {
	return s.add(hash, mode, func(w io.Writer) error {
		_, err := io.WriteString(w, text)
		return err
	})
}

// addFile describes a file of the worktree, and stores it if it is small.
func (s contents) addFile(ctx context.Context, hash crypto.Hash, name string, now disk.Stamp) (content, error) {
	if !now.HasContent() {
		return content{}, nil
	}
	if text, isSmall := disk.ReadContent(name, now, maxLeft); isSmall {
		return s.addText(hash, now.Mode, string(text))
	}
	c := content{Exists: true, Mode: now.Mode, Size: now.Size}
	if now.Size <= scan.MaxCopy {
		c.ID = disk.ContentID(ctx, name, now, hash)
	}
	return c, ctx.Err()
}

func (s contents) write(c content, out io.Writer) error {
	if !c.Stored {
		return scan.ErrNoCopy
	}
	in, err := os.Open(s.name(c.ID))
	if err != nil {
		return err
	}
	defer in.Close()
	_, err = io.Copy(out, in)
	return err
}

// text returns content that can be merged by lines.
func (s contents) text(c content) (string, bool) {
	var read bytes.Buffer
	if !c.Mode.IsRegular() || c.Size > lines.MaxBytes || s.write(c, &read) != nil {
		return "", false
	}
	return read.String(), lines.IsText(read.Bytes())
}

// takeFrom gets the contents with the given ids from another entry.
func (s contents) takeFrom(other contents, ids map[string]bool) error {
	if err := s.entry.Create(); err != nil {
		return err
	}
	for id := range ids {
		if disk.Exists(s.name(id)) || os.Link(other.name(id), s.name(id)) == nil {
			continue
		}
		// Some file systems have no hard links.
		data, err := os.ReadFile(other.name(id))
		if err == nil {
			err = atomicfile.Write(s.name(id), data, 0o600)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s contents) keepOnly(ids map[string]bool) {
	for _, name := range s.entry.Names(contentPrefix) {
		if !ids[strings.TrimPrefix(name, contentPrefix)] {
			_ = s.entry.Delete(name) // One that stays goes with the entry.
		}
	}
}
