package scan

import (
	"context"
	"errors"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/envgen/envgen/internal/git/gitrepo"
	"github.com/envgen/envgen/internal/state"
	"github.com/envgen/envgen/internal/worktree/disk"
	"github.com/envgen/envgen/internal/worktree/pattern"
)

// Plan says what snapshot to take.
type Plan struct {
	Header  Header
	Folder  state.Folder
	Backend gitrepo.Backend
	// Guard names the ignored files that are watched all the same.
	Guard Guard
	// Logs are the open files that this program writes its own output to. They never count as changed.
	Logs []*os.File
	// Written has the uncommitted contents that are known to hold nothing of a person's.
	Written map[string]Written
}

// Take stores a snapshot.
func Take(ctx context.Context, plan Plan) (*Snapshot, error) {
	s := newSnapshot(plan.Folder, plan.Header, plan.Backend)
	recent := plan.Folder.Recent(state.Snapshots)
	if err := s.Records.Entry.Create(); err != nil {
		return nil, err
	}
	t := newTaker(s, plan.Guard)
	t.m.parts.recent = recent[:min(len(recent), maxRecent)]
	err := t.take(ctx, plan.Written)
	t.Repos.Close()
	switch {
	case err == nil:
		s.manifest = t.m
		s.ExcludeLogs(plan.Logs, maps.Keys(t.m.Copies))
		s.ExcludeLogs(plan.Logs, maps.Keys(t.m.Spares))
	case errors.Is(err, ErrNoRepository):
		s.Blind = true
		err = nil
	}
	if err == nil {
		err = s.Records.Write(headerRecord, s.Header)
	}
	if err != nil {
		return nil, errors.Join(err, s.Remove())
	}
	return s, nil
}

// taker is the work of looking at a whole worktree for the first time.
type taker struct {
	*Present
	snapshot *Snapshot
	m        *Manifest
	guard    Guard
	// entries are the indexes' entries for the first of the manifest's files, which are the tracked ones.
	entries []gitrepo.Entry
}

func newTaker(s *Snapshot, guard Guard) *taker {
	m := s.newManifest()
	m.Guarded = map[string]bool{}
	m.OnlyWatched = map[string]bool{}
	m.InHead = map[string]gitrepo.Version{}
	return &taker{Present: &Present{then: m}, snapshot: s, m: m, guard: guard}
}

func (t *taker) take(ctx context.Context, written map[string]Written) (err error) {
	m := t.m
	if m.Began, err = t.clock(); err != nil {
		return err
	}
	if err := t.survey(ctx); err != nil {
		return err
	}
	exact := newExactness(m)
	err = inParallel(ctx, len(t.entries), func(i int) error {
		m.Files[i].InGit = t.gitHas(ctx, &t.entries[i], m.Files[i].Stamp, exact)
		return nil
	})
	if err != nil {
		return err
	}
	exact.save()
	var group errgroup.Group
	group.Go(func() error { return t.copyFiles(ctx, written) })
	group.Go(m.writeFiles)
	group.Go(m.writeFolders)
	if err := group.Wait(); err != nil {
		return err
	}
	if m.Ended, err = t.nextTick(); err != nil {
		return err
	}
	m.complete()
	return t.snapshot.Records.Write(outlineRecord, m.Outline)
}

// survey finds the repositories, sorts the files into watched and ignored, and stamps the watched ones.
func (t *taker) survey(ctx context.Context) error {
	m := t.m
	own, err := openOwnRepo(ctx, t.snapshot)
	if err != nil {
		return err
	}
	t.Repos = Repos{own}
	m.Repos = []RepoInfo{own.RepoInfo}
	var group errgroup.Group
	group.Go(func() error { return own.readStaged(ctx) })
	group.Go(func() error { return t.readSurroundings(ctx, own, &m.Repos[0]) })
	group.Go(func() error { return t.listFiles(ctx, own) })
	if err := group.Wait(); err != nil {
		return err
	}
	m.Folders = t.found.folders
	m.Unreadable = t.found.unreadable
	m.Caches = t.found.caches
	t.snapshot.EnvFiles = t.found.envFileNames()
	t.snapshot.Links = followLinks(m.Dir, t.found.links)
	t.guard = t.guard.Through(t.snapshot.Links)
	if err := t.addNested(ctx); err != nil {
		return err
	}
	if err := t.chooseFiles(ctx); err != nil {
		return err
	}
	return inParallel(ctx, len(m.Files), t.stampFile)
}

func (t *taker) listFiles(ctx context.Context, own *Repo) (err error) {
	if err := own.readIndex(ctx); err != nil {
		return err
	}
	if err := own.covers(ctx); err != nil {
		return err
	}
	t.m.Files = trackedFiles(own.Index)
	t.found, err = list(ctx, t.snapshot, newFileTable(t.m.Files), nil)
	return err
}

func (t *taker) stampFile(i int) (err error) {
	f := &t.m.Files[i]
	if i < len(t.found.stamps) {
		f.Stamp = t.found.stamps[i]
	} else {
		f.Stamp, err = t.found.stamp(f.Path)
	}
	if t.found.isFolder(f.Path, f.Stamp) {
		f.Stamp = disk.Stamp{}
	}
	return err
}

// readSurroundings reads a repository's filters, and notes its history and its outer ignore rules in info.
func (t *taker) readSurroundings(ctx context.Context, r *Repo, info *RepoInfo) (err error) {
	r.filtered = gitrepo.None
	if t.snapshot.Untracked || t.snapshot.Records.InMemory() {
		return nil
	}
	if r.filtered, err = r.Git.Filtered(ctx); err != nil {
		return err
	}
	if info.Outer, err = readOuterRules(ctx, r); err != nil {
		return err
	}
	info.Past, err = readPast(ctx, r, t.m.parts)
	return err
}

func trackedFiles(entries []gitrepo.Entry) []File {
	files := make([]File, len(entries), len(entries)+len(entries)/16) // With room for the untracked ones.
	for i := range entries {
		files[i] = File{Path: entries[i].Path, Index: entries[i].Version}
	}
	return files
}

// addNested opens the submodules, and the other repositories in folders that are not ignored.
func (t *taker) addNested(ctx context.Context) error {
	var mounts []string
	for folder := range t.found.others {
		if !t.snapshot.Untracked && t.found.others.Has(folder+"/.git") {
			mounts = append(mounts, folder+"/")
		}
	}
	slices.Sort(mounts)
	for _, mount := range mounts {
		folder := strings.TrimSuffix(mount, "/")
		outer := t.Repo(mount)
		at, ok := gitrepo.At(t.m.Abs(folder))
		if !ok || strings.HasPrefix(outer.trackedFrom(mount), mount) {
			continue
		}
		if !outer.Tracks(folder) {
			ignored, err := t.askIgnored(ctx, []string{folder})
			if err != nil {
				return err
			}
			if ignored[folder] {
				continue
			}
		}
		nested, err := openRepo(ctx, t.snapshot.backend, RepoInfo{Location: at, Mount: mount})
		if err != nil {
			return err
		}
		t.Repos = append(t.Repos, nested)
		t.m.Repos = append(t.m.Repos, nested.RepoInfo)
		info := &t.m.Repos[len(t.m.Repos)-1]
		if err := errors.Join(nested.read(ctx), t.readSurroundings(ctx, nested, info)); err != nil {
			return err
		}
	}
	return nil
}

// chooseFiles sorts the paths that the worktree's own repository does not track into watched and ignored.
func (t *taker) chooseFiles(ctx context.Context) error {
	m := t.m
	others := t.found.others
	t.entries = slices.Clip(t.Repos[0].Index)
	maps.Copy(m.InHead, t.Repos[0].InHead)
	for _, nested := range t.Repos[1:] {
		maps.Copy(m.InHead, nested.InHead)
		t.entries = append(t.entries, nested.Index...)
		m.Files = append(m.Files, trackedFiles(nested.Index)...)
	}
	if len(t.Repos) > 1 {
		others.Extract(t.Tracks)
	}
	unignored, err := t.extractUnignored(ctx)
	if err != nil {
		return err
	}
	guarded := t.guard.inReach(others).Matching(func(path string) bool {
		return t.guard.protectsIgnored(t.found, path) || t.guard.Watches(path)
	})
	others.Drop(guarded)
	for _, path := range guarded {
		m.Guarded[path] = true
		m.OnlyWatched[path] = !t.guard.protectsIgnored(t.found, path)
	}
	for _, path := range slices.Concat(unignored, guarded) {
		m.Files = append(m.Files, File{Path: path})
	}
	m.Ignored = others
	return nil
}

// gitHas reports whether git can be relied on for the file's content. It cannot for a blob that
// is only staged, which a reset and a gc would prune.
func (t *taker) gitHas(ctx context.Context, entry *gitrepo.Entry, stamp disk.Stamp, exact *exactness) bool {
	if !stamp.Exists {
		return entry.SkipWorktree
	}
	r := t.Repo(entry.Path)
	if _, staged := r.InHead[entry.Path]; staged || !stamp.HasContent() || entry.ID == "" {
		return false
	}
	tooLarge := stamp.Size > MaxCopy
	// Protected files are copied even if they are clean, since a gc can prune what git has.
	if cover, _ := t.guard.Protection(entry.Path); cover != pattern.None && !tooLarge {
		return false
	}
	if r.vouchesFor(entry, stamp) && (tooLarge || !r.filtered(r.ToRepo(entry.Path))) {
		return !t.MayConvert(ctx, r) || exact.holds(r, entry, stamp)
	}
	if tooLarge && entry.Size != uint32(stamp.Size) {
		return false
	}
	return t.m.ContentID(ctx, entry.Path, stamp) == entry.ID
}

// clock reads the time that the file system gives to a file written now, which lags the system's.
func (t *taker) clock() (int64, error) {
	name := t.snapshot.Records.Entry.Path("clock")
	if err := os.WriteFile(name, []byte("\n"), 0o600); err != nil {
		return 0, err
	}
	stamp, err := disk.Lstat(name)
	return stamp.Written(), err
}

// nextTick returns a time after that of every file written before the snapshot. Only claims on
// ignored files need one.
func (t *taker) nextTick() (int64, error) {
	if len(t.m.Ignored) == 0 {
		return t.m.Began, nil
	}
	deadline := time.Now().Add(coarsestTick)
	for {
		now, err := t.clock()
		if err != nil || now > t.m.Began || time.Now().After(deadline) {
			return now, err
		}
		time.Sleep(time.Millisecond)
	}
}
