package scan

import (
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/envgen/envgen/internal/git/gitrepo"
	"github.com/envgen/envgen/internal/worktree/pattern"
)

// Take stores a snapshot of header.Dir. Ignored files are watched only if the guard says so.
func (st Store) Take(ctx context.Context, header Header, backend gitrepo.Backend, guard Guard) (*Snapshot, error) {
	_, header.Untracked = backend.(gitrepo.Untracked)
	st.rescueKilled(ctx, backend)
	st.sweep(ctx, backend)
	s, err := st.create(header, backend)
	if err != nil {
		return nil, err
	}
	if err = s.take(ctx, guard); errors.Is(err, ErrNoRepository) {
		s.Blind, s.manifest, err = true, nil, nil
	}
	if err == nil {
		err = s.write(headerFile, s.Header)
	}
	if err != nil {
		return nil, errors.Join(err, s.remove())
	}
	return s, nil
}

func (s *Snapshot) take(ctx context.Context, guard Guard) error {
	own, err := s.openOwnRepo(ctx)
	if err != nil {
		return err
	}
	all := repos{own}
	defer func() { all.close() }()
	m := &manifest{
		Repos: []repoInfo{own.repoInfo}, complete: true,
		Guarded: map[string]bool{}, OnlyWatched: map[string]bool{}, InHead: map[string]gitrepo.Version{}, Copies: map[string]copied{},
	}
	s.manifest = m
	if m.Began, err = s.clock(); err != nil {
		return err
	}

	var found *listing
	var group errgroup.Group
	group.Go(func() error { return own.readStaged(ctx) })
	group.Go(func() error { return s.readSurroundings(ctx, own, &m.Repos[0]) })
	group.Go(func() error {
		err := own.readIndex(ctx)
		if err == nil {
			err = own.covers(ctx)
		}
		if err == nil {
			m.files = trackedFiles(own.index)
			found, err = s.list(ctx, newFileTable(m.files))
		}
		return err
	})
	if err := group.Wait(); err != nil {
		return err
	}
	m.folders, m.Unreadable = found.folders, found.unreadable
	s.followLinks(found.links)
	if all, err = s.addNested(ctx, all, found); err != nil {
		return err
	}
	entries, err := s.chooseFiles(ctx, all, found, guard)
	if err != nil {
		return err
	}
	exact := s.newExactness()
	err = inParallel(ctx, len(m.files), func(i int) (err error) {
		f := &m.files[i]
		if i < len(found.stamps) {
			f.Stamp = found.stamps[i]
		} else if f.Stamp, err = s.stamp(found, f.Path); err != nil {
			return err
		}
		if found.isFolder(f.Path, f.Stamp) {
			f.Stamp = stamp{}
		}
		// Protected files are copied even if they are clean, since a gc can prune what git has.
		if cover, _ := s.Protection(guard, f.Path); i < len(entries) && (!f.Stamp.hasContent() || f.Stamp.Size > MaxCopy || cover == pattern.None) {
			f.InGit = s.gitHas(ctx, all[m.owner(f.Path)], &entries[i], f.Stamp, found, exact)
		}
		return nil
	})
	if err != nil {
		return err
	}
	exact.save()
	group.Go(func() error { return s.copyFiles(ctx, all) })
	group.Go(s.writeFiles)
	group.Go(s.writeFolders)
	if err := group.Wait(); err != nil {
		return err
	}
	if m.Ended, err = s.nextTick(); err != nil {
		return err
	}
	return s.write(manifestFile, m)
}

// readSurroundings reads a repository's filters, and notes its history and its outer ignore rules in info.
func (s *Snapshot) readSurroundings(ctx context.Context, r *repo, info *repoInfo) (err error) {
	if r.filtered, err = r.Filtered(ctx); err != nil {
		return err
	}
	if info.Outer, err = r.readOuterRules(ctx); err != nil {
		return err
	}
	info.History, err = s.readHistory(ctx, r)
	return err
}

func trackedFiles(entries []gitrepo.Entry) []file {
	files := make([]file, len(entries), len(entries)+len(entries)/16) // With room for the untracked ones.
	for i := range entries {
		files[i] = file{Path: entries[i].Path, Index: entries[i].Version}
	}
	return files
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
	for folder := range found.others {
		if !s.Untracked && found.others.has(folder+"/.git") {
			mounts = append(mounts, folder+"/")
		}
	}
	slices.Sort(mounts)
	for _, mount := range mounts {
		folder, outer := strings.TrimSuffix(mount, "/"), all[s.manifest.owner(mount)]
		at, ok := gitrepo.At(s.abs(folder))
		if !ok || strings.HasPrefix(outer.trackedFrom(mount), mount) {
			continue
		}
		if !outer.tracks(folder) {
			ignored, err := s.askIgnored(ctx, all, found, []string{folder})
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
		if err := errors.Join(nested.read(ctx), s.readSurroundings(ctx, nested, &s.manifest.Repos[len(all)-1])); err != nil {
			return all, err
		}
	}
	return all, nil
}

// chooseFiles sorts the paths that the worktree's own repository does not track into watched and
// ignored. The tracked files of all repositories come first, and it returns their entries.
func (s *Snapshot) chooseFiles(ctx context.Context, all repos, found *listing, guard Guard) ([]gitrepo.Entry, error) {
	m, entries := s.manifest, slices.Clip(all[0].index)
	for i, r := range all {
		if maps.Copy(m.InHead, r.inHead); i > 0 {
			entries, m.files = append(entries, r.index...), append(m.files, trackedFiles(r.index)...)
		}
	}
	if len(all) > 1 {
		found.others.extract(func(path string) bool { return all[m.owner(path)].tracks(path) })
	}
	unignored, err := s.extractUnignored(ctx, all, found)
	if err != nil {
		return nil, err
	}
	guarded := s.inReach(guard, found.others).matching(func(path string) bool { return s.protectsIgnored(guard, found, path) || s.Watches(guard, path) })
	found.others.drop(guarded)
	for _, path := range guarded {
		m.Guarded[path], m.OnlyWatched[path] = true, !s.protectsIgnored(guard, found, path)
	}
	for _, path := range slices.Concat(unignored, guarded) {
		m.files = append(m.files, file{Path: path})
	}
	m.ignored = found.others
	return entries, nil
}

// gitHas reports whether git can be relied on for the file's content. It cannot for a blob that
// is only staged, which a reset and a gc would prune.
func (s *Snapshot) gitHas(ctx context.Context, r *repo, entry *gitrepo.Entry, st stamp, found *listing, exact *exactness) bool {
	if !st.Exists {
		return entry.SkipWorktree
	}
	if _, staged := r.inHead[entry.Path]; staged || !st.hasContent() || entry.ID == "" {
		return false
	}
	if r.vouchesFor(entry, st) && (st.Size > MaxCopy || !r.filtered(r.toRepo(entry.Path))) {
		return !r.mayConvert(ctx, found) || exact.holds(r, entry, st)
	}
	return (st.Size <= MaxCopy || entry.Size == uint32(st.Size)) && s.contentID(ctx, entry.Path, st) == entry.ID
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
	if len(s.manifest.ignored) == 0 {
		return s.manifest.Began, nil
	}
	for deadline := time.Now().Add(coarsestTick); ; time.Sleep(time.Millisecond) {
		if now, err := s.clock(); err != nil || now > s.manifest.Began || time.Now().After(deadline) {
			return now, err
		}
	}
}
