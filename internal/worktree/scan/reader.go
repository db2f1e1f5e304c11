package scan

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/envgen/envgen/internal/worktree/change"
	"github.com/envgen/envgen/internal/worktree/disk"
	"github.com/envgen/envgen/internal/worktree/slash"
)

// Reader reads the two sides of files on request. It is safe for concurrent use.
type Reader struct {
	then  *Manifest
	repos Repos
	// diff is nil for a reader that knows only the snapshot.
	diff *Diff
}

// Reader returns a reader of the diff's two sides.
func (d *Diff) Reader() Reader { return Reader{then: d.Then, repos: d.Now.Repos, diff: d} }

// NewReader returns a reader of the files as they were, without comparing them.
func NewReader(m *Manifest, repos Repos) Reader { return Reader{then: m, repos: repos} }

func notThere(path string) error {
	return &fs.PathError{Op: "read the earlier", Path: path, Err: fs.ErrNotExist}
}

// Before implements change.Set.
func (r Reader) Before(ctx context.Context, path string) (io.ReadCloser, fs.FileMode, error) {
	then := r.then.Find(path)
	var changed *Change
	if r.diff != nil {
		changed = r.diff.Find(path)
	}
	if changed != nil && changed.Author == change.Other {
		return r.After(ctx, path)
	}
	if changed != nil {
		then = judgedFrom(r.then, changed)
	}
	switch {
	case then == nil && r.then.Ignored.Has(path):
		return r.ignoredBefore(ctx, path)
	case then == nil || !then.Stamp.HasContent():
		return nil, 0, notThere(path)
	case r.diff != nil && changed == nil && r.isAsScanned(then):
		return r.After(ctx, path) // Reading the file itself spares a process.
	}
	content, err := r.open(ctx, then)
	return content, then.Stamp.Mode, err
}

// judgedFrom returns the file that the gates take a change to be from, or nil if it is new.
func judgedFrom(m *Manifest, changed *Change) *File {
	if changed.Then != nil && (changed.Author == change.Agent || changed.Author == change.Unknown) {
		return changed.Then
	}
	return m.Find(changed.Path)
}

// isAsScanned reports whether no gate has written an unchanged file since the comparison.
func (r Reader) isAsScanned(then *File) bool {
	now, _ := disk.Lstat(r.then.Abs(then.Path))
	scanned := r.diff.Now.found.stamps[r.then.table().find(then.Path)]
	return now == scanned && now.Exists && now.Mode.Type() == then.Stamp.Mode.Type()
}

func (r Reader) open(ctx context.Context, then *File) (io.ReadCloser, error) {
	write := func(w io.Writer) error {
		if _, err := r.then.WriteOriginal(ctx, r.repos, then, w); err != nil {
			return fmt.Errorf("read the earlier %s: %w", then.Path, err)
		}
		return nil
	}
	if size := then.Stamp.Size; size != unknownSize && size <= maxConverted {
		var content bytes.Buffer
		if err := write(&content); err != nil {
			return nil, err
		}
		return io.NopCloser(&content), nil
	}
	reader, writer := io.Pipe()
	go func() { writer.CloseWithError(write(writer)) }()
	return reader, nil
}

// ignoredBefore reads an ignored file if it has not been written since the snapshot.
func (r Reader) ignoredBefore(ctx context.Context, path string) (io.ReadCloser, fs.FileMode, error) {
	if now, err := disk.Lstat(r.then.Abs(path)); err != nil || now.Written() >= r.then.Ended {
		return nil, 0, fmt.Errorf("read the earlier %s: git ignores it, so %w", path, ErrNoCopy)
	}
	return r.After(ctx, path)
}

// After implements change.Set. It follows no link.
func (r Reader) After(_ context.Context, path string) (io.ReadCloser, fs.FileMode, error) {
	folder := slash.Parent(path)
	reachable := filepath.IsLocal(path) && disk.NearestFolder(r.then.Dir, folder) == folder
	now, err := disk.Lstat(r.then.Abs(path))
	if !reachable || disk.IsGone(err) || err == nil && !now.HasContent() {
		return nil, 0, &fs.PathError{Op: "read", Path: path, Err: fs.ErrNotExist}
	}
	if err != nil {
		return nil, 0, err
	}
	content, _, err := disk.OpenContent(r.then.Abs(path), now)
	if err != nil {
		return nil, 0, err
	}
	return content, now.Mode, nil
}

// InBase reads a file that lies outside the worktree, but in its repository, as the base commit has it.
func (r Reader) InBase(ctx context.Context, name string) ([]byte, error) {
	base := r.then.Repos[0]
	path, inside := disk.Relative(base.Top, name)
	if !inside || !r.then.InGit {
		return nil, notThere(name)
	}
	version, err := r.repos[0].Git.VersionAt(ctx, base.Head, path)
	if err != nil {
		return nil, err
	}
	if !version.HasContent() {
		return nil, notThere(name)
	}
	var content bytes.Buffer
	err = r.repos[0].Git.Blob(ctx, version.ID, &content)
	return content.Bytes(), err
}

// BelowInBase lists the files that InBase can read below a folder, as slash paths from there.
func (r Reader) BelowInBase(ctx context.Context, dir string) (names []string, err error) {
	base := r.then.Repos[0]
	folder, inside := disk.Relative(base.Top, dir)
	if !inside || !r.then.InGit {
		return nil, nil
	}
	files, err := r.repos[0].Git.Compare(ctx, "", base.Head)
	for path := range files {
		if name, below := strings.CutPrefix(path, strings.TrimPrefix(folder+"/", "./")); below {
			names = append(names, name)
		}
	}
	return names, err
}

// Listing implements change.Set.
func (r Reader) Listing(ctx context.Context) (files, ignoredFolders []string, err error) {
	d := r.diff
	var doubtful []string
	for i, then := range d.Then.Files {
		switch {
		case !d.Now.found.stamps[i].HasContent() || slash.IsGitMarker(then.Path):
		case then.Index.Mode != 0:
			files = append(files, then.Path)
		default:
			doubtful = append(doubtful, then.Path)
		}
	}
	for path, changed := range d.changes {
		switch {
		case !changed.Now.HasContent() || slash.IsGitMarker(path) || d.Then.Find(path) != nil:
		case changed.Staged || changed.Committed:
			files = append(files, path)
		default:
			doubtful = append(doubtful, path)
		}
	}
	// A protected file is watched even if git ignores it.
	ignored, err := d.Now.askIgnored(ctx, slices.AppendSeq(slices.Clone(doubtful), maps.Keys(d.Now.Folders())))
	if err != nil {
		return nil, nil, err
	}
	files = append(files, slices.DeleteFunc(doubtful, func(path string) bool { return ignored[path] })...)
	for folder := range d.Now.Folders() {
		if ignored[folder] && !ignored[slash.Parent(folder)] {
			ignoredFolders = append(ignoredFolders, folder)
		}
	}
	slices.Sort(files)
	slices.Sort(ignoredFolders)
	return files, ignoredFolders, nil
}
