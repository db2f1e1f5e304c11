package scan

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/envgen/envgen/internal/git/gitrepo"
	"github.com/envgen/envgen/internal/worktree/change"
)

// Reader reads content and history on request. It opens the repositories when it first needs them,
// and is safe for concurrent use.
type Reader struct {
	snapshot *Snapshot
	// diff is nil for a reader that knows only the snapshot.
	diff    *Diff
	watched func() *fileTable

	mutex sync.Mutex
	repos repos
}

// Reader returns a reader of the diff's two sides. The caller closes it.
func (d *Diff) Reader() *Reader {
	return &Reader{snapshot: d.snapshot, diff: d, watched: func() *fileTable { return d.watched }}
}

// Reader returns a reader of the files as they were, without comparing them. The caller closes it.
func (s *Snapshot) Reader(ctx context.Context) (*Reader, error) {
	if err := s.load(ctx); err != nil {
		return nil, err
	}
	return &Reader{snapshot: s, watched: sync.OnceValue(func() *fileTable { return newFileTable(s.manifest.files) })}, nil
}

// Close ends the use of the repositories.
func (r *Reader) Close() {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.repos.close()
	r.repos = nil
}

func (r *Reader) open(ctx context.Context) (all repos, err error) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.repos == nil {
		r.repos, err = r.snapshot.reopen(ctx, false)
	}
	return r.repos, err
}

// Before implements change.Set.
func (r *Reader) Before(ctx context.Context, path string) (io.ReadCloser, fs.FileMode, error) {
	then := r.original(path)
	switch {
	case then == nil && r.snapshot.manifest.ignored.has(path):
		return r.ignoredBefore(ctx, path)
	case then == nil || !then.Stamp.hasContent():
		return nil, 0, &fs.PathError{Op: "read the earlier", Path: path, Err: fs.ErrNotExist}
	case r.diff != nil && r.diff.Find(path) == nil:
		// Reading the file itself spares a process, as long as no gate has written it since.
		now, _ := lstat(r.snapshot.abs(path))
		if now == r.diff.found.stamps[r.watched().find(path)] && now.Mode.Type() == then.Stamp.Mode.Type() {
			return r.After(ctx, path)
		}
	}
	all, err := r.open(ctx)
	if err != nil {
		return nil, 0, err
	}
	write := func(w io.Writer) error {
		if _, err := r.snapshot.writeOriginal(ctx, all, then, w); err != nil {
			return fmt.Errorf("read the earlier %s: %w", path, err)
		}
		return nil
	}
	if size := then.Stamp.Size; size != unknownSize && size <= maxConverted {
		var content bytes.Buffer
		if err := write(&content); err != nil {
			return nil, 0, err
		}
		return io.NopCloser(&content), then.Stamp.Mode, nil
	}
	reader, writer := io.Pipe()
	go func() { writer.CloseWithError(write(writer)) }()
	return reader, then.Stamp.Mode, nil
}

// original returns what the path held, or nil if it was not watched.
func (r *Reader) original(path string) *file {
	if r.diff != nil {
		if changed := r.diff.Find(path); changed != nil && changed.then != nil && changed.Author == change.Agent {
			return changed.then
		}
	}
	if at := r.watched().find(path); at >= 0 {
		return &r.snapshot.manifest.files[at]
	}
	return nil
}

// ignoredBefore reads an ignored file, of which the snapshot has no copy, if it has not been written since.
func (r *Reader) ignoredBefore(ctx context.Context, path string) (io.ReadCloser, fs.FileMode, error) {
	if now, err := lstat(r.snapshot.abs(path)); err != nil || now.written() >= r.snapshot.manifest.Ended {
		return nil, 0, fmt.Errorf("read the earlier %s: git ignores it, so the snapshot has no copy of it", path)
	}
	return r.After(ctx, path)
}

// After implements change.Set. It follows no link.
func (r *Reader) After(_ context.Context, path string) (io.ReadCloser, fs.FileMode, error) {
	now, err := lstat(r.snapshot.abs(path))
	if isGone(err) || err == nil && !now.hasContent() || !filepath.IsLocal(path) || r.snapshot.nearestFolder(parent(path)) != parent(path) {
		return nil, 0, &fs.PathError{Op: "read", Path: path, Err: fs.ErrNotExist}
	} else if err != nil {
		return nil, 0, err
	}
	content, _, err := openContent(r.snapshot.abs(path), now)
	if err != nil {
		return nil, 0, err
	}
	return content, now.Mode, nil
}

// InBase reads a file that lies outside the worktree, but in its repository, as the base commit has it.
func (r *Reader) InBase(ctx context.Context, name string) ([]byte, error) {
	m := r.snapshot.manifest
	path, err := filepath.Rel(m.Repos[0].Top, name)
	if err != nil || !filepath.IsLocal(path) || m.Base == "" {
		return nil, &fs.PathError{Op: "read the earlier", Path: name, Err: fs.ErrNotExist}
	}
	all, err := r.open(ctx)
	if err != nil {
		return nil, err
	}
	version, err := all[0].VersionAt(ctx, m.Base, filepath.ToSlash(path))
	if err != nil {
		return nil, err
	} else if !version.HasContent() {
		return nil, &fs.PathError{Op: "read the earlier", Path: name, Err: fs.ErrNotExist}
	}
	var content bytes.Buffer
	err = all[0].Blob(ctx, version.ID, &content)
	return content.Bytes(), err
}

// Heads implements change.Set.
func (r *Reader) Heads(ctx context.Context) (start, now change.Head, err error) {
	all, err := r.open(ctx)
	if err != nil {
		return start, now, err
	}
	then := r.snapshot.manifest.Repos[0]
	return change.Head{Commit: then.Head, Branch: then.Branch}, change.Head{Commit: all[0].repoInfo.Head, Branch: all[0].repoInfo.Branch}, nil
}

// Listing implements change.Set.
func (r *Reader) Listing(ctx context.Context) (files, ignoredFolders []string, err error) {
	all, err := r.open(ctx)
	if err != nil {
		return nil, nil, err
	}
	d := r.diff
	var doubtful []string
	for i, then := range d.watched.files {
		switch {
		case !d.found.stamps[i].hasContent() || isGitMarker(then.Path):
		case then.Index.Mode != 0:
			files = append(files, then.Path)
		default:
			doubtful = append(doubtful, then.Path)
		}
	}
	for _, changed := range d.Changes {
		switch {
		case !changed.now.hasContent() || isGitMarker(changed.Path) || d.watched.find(changed.Path) >= 0:
		case changed.Staged || changed.Committed:
			files = append(files, changed.Path)
		default:
			doubtful = append(doubtful, changed.Path)
		}
	}
	// A protected file is watched even if git ignores it.
	ignored, err := r.snapshot.askIgnored(ctx, all, d.found, slices.AppendSeq(slices.Clone(doubtful), maps.Keys(d.found.folders)))
	if err != nil {
		return nil, nil, err
	}
	files = append(files, slices.DeleteFunc(doubtful, func(path string) bool { return ignored[path] })...)
	for folder := range d.found.folders {
		if ignored[folder] && !ignored[parent(folder)] {
			ignoredFolders = append(ignoredFolders, folder)
		}
	}
	slices.Sort(files)
	slices.Sort(ignoredFolders)
	return files, ignoredFolders, nil
}

// History implements change.Set.
func (r *Reader) History(ctx context.Context) (change.History, error) {
	if r.snapshot.Untracked {
		return nil, errors.New("the snapshot reads no repository, so it has no commits")
	}
	all, err := r.open(ctx)
	if err != nil {
		return nil, err
	}
	return history{r, all[0]}, nil
}

type history struct {
	*Reader
	own *repo
}

func (h history) IsAncestor(ctx context.Context, older, newer string) (bool, error) {
	if older == newer || older == "" {
		return true, nil
	}
	// A commit that an amend and a gc have pruned is the ancestor of nothing.
	older, err := h.own.Resolve(ctx, older)
	if errors.Is(err, gitrepo.ErrNoRevision) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	beyond, err := h.own.Commits(ctx, []string{older}, []string{newer})
	return len(beyond) == 0 && err == nil, err
}

func (h history) Unfinished(context.Context) (string, error) { return h.own.Unfinished().Name, nil }

func (h history) RemoteBranches(ctx context.Context, branch string) (map[string]string, error) {
	refs, err := h.own.Refs(ctx)
	if err != nil {
		return nil, err
	}
	settings, err := h.own.Settings(ctx)
	if err != nil {
		return nil, err
	}
	upstream := settings["branch."+branch+".remote"] + "/" + strings.TrimPrefix(settings["branch."+branch+".merge"], "refs/heads/")
	branches := map[string]string{}
	for ref, commit := range refs {
		name, isRemote := strings.CutPrefix(ref, "refs/remotes/")
		if _, rest, _ := strings.Cut(name, "/"); isRemote && (rest == branch || name == upstream) {
			branches[name] = commit
		}
	}
	return branches, nil
}

func (h history) Uncommitted(ctx context.Context, paths []string) ([]string, error) {
	s := h.snapshot
	all, err := s.reopen(ctx, true)
	if err != nil {
		return nil, err
	}
	defer all.close()
	c := &comparison{Diff: h.diff, m: s.manifest, repos: all}
	return slices.DeleteFunc(slices.Clone(paths), func(path string) bool {
		r := all[c.m.owner(path)]
		if r == nil {
			return false
		}
		if _, staged := r.inHead[path]; staged {
			return false
		}
		entry, _ := gitrepo.FindEntry(r.index, path)
		inHead := fileInGit(path, entry.Version)
		return c.compare(ctx, &inHead, c.fileNow(path)) == "" || entry.SkipWorktree && !c.fileNow(path).Exists
	}), ctx.Err()
}

// fileNow looks at a path. A folder is no file, and neither is what a link leads to.
func (d *Diff) fileNow(path string) stamp {
	now, _ := d.snapshot.stamp(d.found, path)
	if d.found.isFolder(path, now) {
		return stamp{}
	}
	return now
}
