package snapshot

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/envgen/envgen/internal/gitrepo"
)

// Take stores a snapshot of header.Dir. Ignored files are watched only if protected says so.
func (st Store) Take(ctx context.Context, header Header, backend gitrepo.Backend, protected func(string) bool) (*Snapshot, error) {
	_, header.Untracked = backend.(gitrepo.Untracked)
	s, err := st.create(header, backend)
	if err != nil {
		return nil, err
	}
	st.sweep()
	if err = s.take(ctx, protected); errors.Is(err, ErrNoRepository) {
		s.Blind, s.manifest, err = true, nil, nil
	}
	if err == nil {
		err = s.write(headerFile, s.Header)
	}
	if err != nil {
		return nil, errors.Join(err, s.Release())
	}
	return s, nil
}

func (s *Snapshot) take(ctx context.Context, protected func(string) bool) error {
	own, err := s.openOwnRepo(ctx)
	if err != nil {
		return err
	}
	all := repos{own}
	defer func() { all.close() }()
	m := &manifest{Repos: []repoInfo{own.repoInfo}, InHead: map[string]gitrepo.Version{}, Copies: map[string]packed{}}
	s.manifest = m
	if m.Began, err = s.clock(); err != nil {
		return err
	}

	var found *listing
	var group errgroup.Group
	group.Go(func() error { return own.read(ctx) })
	group.Go(func() (err error) { found, err = s.list(ctx); return err })
	if err := group.Wait(); err != nil {
		return err
	}
	if err := own.covers(ctx); err != nil {
		return err
	}
	m.Folders, m.Unreadable = found.folders, found.unreadable
	if all, err = s.addNested(ctx, all, found); err != nil {
		return err
	}
	entries, err := s.chooseFiles(ctx, all, found, protected)
	if err != nil {
		return err
	}
	err = s.stampAll(ctx, found, len(m.Files), func(i int) string { return m.Files[i].Path }, func(i int, st stamp) {
		f := &m.Files[i]
		if f.Stamp = st; found.isFolder(f.Path, st) {
			f.Stamp = stamp{}
		}
		if i < len(entries) {
			f.InGit = s.gitHas(ctx, all[m.owner(f.Path)], entries[i], f.Stamp)
		}
	})
	if err != nil {
		return err
	}
	if err := s.copyFiles(ctx); err != nil {
		return err
	}
	if m.Ended, err = s.nextTick(); err != nil {
		return err
	}
	return s.write(manifestFile, m)
}

func (s *Snapshot) openOwnRepo(ctx context.Context) (*repo, error) {
	if s.Untracked {
		return s.openRepo(ctx, repoInfo{})
	}
	at, ok := gitrepo.Find(s.Dir)
	if !ok {
		return nil, ErrNoRepository
	}
	info := repoInfo{Location: at}
	if rel, err := filepath.Rel(at.Top, s.Dir); err == nil && rel != "." {
		info.Prefix = filepath.ToSlash(rel) + "/"
	}
	return s.openRepo(ctx, info)
}

// covers fails for a worktree that lies in an ignored folder, where every change would be out of sight.
func (r *repo) covers(ctx context.Context) error {
	if r.Prefix == "" || len(r.index) > 0 {
		return nil
	}
	folder := strings.TrimSuffix(r.Prefix, "/")
	ignored, err := r.Ignored(ctx, []string{folder})
	if err == nil && ignored[folder] {
		return ErrNoRepository
	}
	return err
}

// addNested opens the submodules, and the other repositories in folders that are not ignored.
func (s *Snapshot) addNested(ctx context.Context, all repos, found *listing) (repos, error) {
	var mounts []string
	for _, leaf := range found.leaves {
		if isGitMarker(leaf.path) && !s.Untracked {
			mounts = append(mounts, parent(leaf.path)+"/")
		}
	}
	slices.Sort(mounts)
	for _, mount := range mounts {
		folder, outer := strings.TrimSuffix(mount, "/"), all[s.manifest.owner(mount)]
		at, ok := gitrepo.At(s.abs(folder))
		if !ok || strings.HasPrefix(outer.trackedFrom(mount), mount) {
			continue
		}
		if outer.trackedFrom(folder) != folder {
			ignored, err := s.askIgnored(ctx, all, []string{folder})
			if err != nil {
				return all, err
			} else if ignored[folder] {
				continue
			}
		}
		nested, err := s.openRepo(ctx, repoInfo{Location: at, Mount: mount})
		if err != nil {
			return all, err
		}
		all, s.manifest.Repos = append(all, nested), append(s.manifest.Repos, nested.repoInfo)
		if err := nested.read(ctx); err != nil {
			return all, err
		}
	}
	return all, nil
}

// trackedFrom returns the first tracked path that does not sort before path.
func (r *repo) trackedFrom(path string) string {
	i, _ := slices.BinarySearchFunc(r.index, path, func(e gitrepo.Entry, path string) int { return strings.Compare(e.Path, path) })
	if i == len(r.index) {
		return ""
	}
	return r.index[i].Path
}

// chooseFiles sorts the paths into watched and ignored. The tracked ones come first, and it returns their entries.
func (s *Snapshot) chooseFiles(ctx context.Context, all repos, found *listing, protected func(string) bool) ([]gitrepo.Entry, error) {
	m, entries := s.manifest, all[0].index
	for i, r := range all {
		if maps.Copy(m.InHead, r.inHead); i > 0 {
			entries = append(entries, r.index...)
		}
	}
	tracked := make(map[string]bool, len(entries))
	m.Files = make(fileList, len(entries))
	for i, entry := range entries {
		m.Files[i], tracked[entry.Path] = file{Path: entry.Path, Index: entry.Version}, true
	}
	var untracked []string
	for _, leaf := range found.leaves {
		if !tracked[leaf.path] {
			untracked = append(untracked, leaf.path)
		}
	}
	ignored, err := s.ignored(ctx, all, untracked)
	if err != nil {
		return nil, err
	}
	for _, path := range untracked {
		if ignored[path] && !protected(path) {
			m.Ignored = append(m.Ignored, path)
		} else {
			m.Files = append(m.Files, file{Path: path})
		}
	}
	return entries, nil
}

// isFolder reports whether a path is a listed folder, which is no file of its own.
func (l *listing) isFolder(path string, st stamp) bool {
	return st.Mode.IsDir() && !l.unreadable[path] && !isGitMarker(path)
}

// gitHas reports whether git can be relied on for the file's content. It cannot for a blob that
// is only staged, which a reset and a gc would prune.
func (s *Snapshot) gitHas(ctx context.Context, r *repo, entry gitrepo.Entry, st stamp) bool {
	if !st.Exists {
		return entry.SkipWorktree
	}
	if _, staged := r.inHead[entry.Path]; staged || !st.hasContent() || entry.ID == "" {
		return false
	}
	asIndexed := entry.Size == uint32(st.Size) && entry.MTime == st.MTime &&
		(st.CTime == 0 || entry.CTime == st.CTime && entry.Inode == uint32(st.Inode))
	// A file from the index's own second may have been written again after git read it.
	if asIndexed && st.MTime/1e9 < r.indexWritten && st.Size > 0 {
		return true
	}
	return (st.Size <= MaxCopy || entry.Size == uint32(st.Size)) && s.contentID(ctx, entry.Path, st) == entry.ID
}

// copyFiles puts the raw bytes of the files that git does not have into one pack.
func (s *Snapshot) copyFiles(ctx context.Context) error {
	pack, err := os.OpenFile(s.file(packFile), os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	defer pack.Close()
	out := &countingWriter{Writer: bufio.NewWriter(pack)}
	for _, f := range s.manifest.Files {
		if f.InGit || !f.Stamp.hasContent() || f.Stamp.Size > MaxCopy {
			continue
		}
		// A file that cannot be read, or that shrinks meanwhile, is watched by its stamp alone.
		content, size, err := openContent(s.abs(f.Path), f.Stamp)
		if err != nil {
			continue
		}
		offset := out.count
		id, err := gitrepo.BlobID(s.manifest.hashFor(f.Path), size, io.TeeReader(cancellable{ctx, content}, out))
		content.Close()
		if err == nil {
			s.manifest.Copies[f.Path] = packed{id, offset}
		} else if ctx.Err() != nil {
			return ctx.Err()
		}
	}
	// The buffer keeps the first write error.
	if err := errors.Join(out.Flush(), pack.Close()); err != nil {
		return fmt.Errorf("copy the uncommitted files: %w", err)
	}
	return nil
}

type countingWriter struct {
	*bufio.Writer
	count int64
}

func (w *countingWriter) Write(p []byte) (int, error) {
	n, err := w.Writer.Write(p)
	w.count += int64(n)
	return n, err
}

// clock reads the time that the file system gives to a file written now, which lags the system's.
func (s *Snapshot) clock() (int64, error) {
	if err := os.WriteFile(s.file("clock"), []byte("\n"), 0o600); err != nil {
		return 0, err
	}
	st, err := lstat(s.file("clock"))
	return st.written(), err
}

// nextTick returns a time after that of every file written before the snapshot. Only claims on
// ignored files need one.
func (s *Snapshot) nextTick() (int64, error) {
	if len(s.manifest.Ignored) == 0 {
		return s.manifest.Began, nil
	}
	for deadline := time.Now().Add(coarsestTick); ; time.Sleep(time.Millisecond) {
		if now, err := s.clock(); err != nil || now > s.manifest.Began || time.Now().After(deadline) {
			return now, err
		}
	}
}
