package worktree

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/envgen/envgen/internal/git/gitrepo"
	"github.com/envgen/envgen/internal/state"
	"github.com/envgen/envgen/internal/worktree/author"
	"github.com/envgen/envgen/internal/worktree/change"
	"github.com/envgen/envgen/internal/worktree/disk"
	"github.com/envgen/envgen/internal/worktree/openwork"
	"github.com/envgen/envgen/internal/worktree/scan"
)

// OpenWork is what a session's earlier turns changed, and that has not passed yet.
type OpenWork struct {
	dir       string
	entry     state.Entry
	work      *openwork.Work
	committed []string
}

// OpenWorkOf returns the open work of options.Session, at a prompt and before Begin. It first brings
// the work up to date with what the person has done since the last turn, without a scan of the worktree.
func OpenWorkOf(ctx context.Context, dir string, options Options) (*OpenWork, error) {
	if options.Session == nil {
		return nil, errors.New("only a session has open work")
	}
	dir, folder, err := options.locate(dir)
	if err != nil {
		return nil, err
	}
	open := &OpenWork{dir: dir, entry: openwork.EntryOf(folder, dir, options.Session.Key), work: new(openwork.Work)}
	if !open.entry.Has("") {
		return open, nil
	}
	err = whileLocked(open.entry, func() error { return open.catchUp(ctx, options) })
	if err != nil {
		return nil, err
	}
	return open, nil
}

func (o *OpenWork) catchUp(ctx context.Context, options Options) (err error) {
	left := o.entry.Used()
	o.work, err = openwork.Load(o.entry)
	if err != nil || o.work.IsEmpty() {
		return err
	}
	byAgent := func(at gitrepo.Location) bool { return author.MovedHead(options.Session.Witness, at, left) }
	if o.committed, err = o.work.CatchUp(ctx, options.backend(), byAgent); err != nil {
		return fmt.Errorf("the open work: %w", err)
	}
	return o.work.Save(o.entry)
}

// Files lists the open files, by path.
func (o *OpenWork) Files() []change.File { return o.work.Changes() }

// Committed lists the files that a commit between turns has just closed.
func (o *OpenWork) Committed() []string { return o.committed }

// Before returns an open file as it was before the open work. The content is nil if there was no file.
func (o *OpenWork) Before(name string) (content []byte, isOpen bool, err error) {
	resolved, err := disk.Resolve(absIn(o.dir, name))
	if err != nil {
		return nil, false, err
	}
	path, _ := disk.Relative(o.dir, resolved)
	return o.work.Before(path)
}

// Accept closes all the open work.
func (o *OpenWork) Accept() error {
	o.work = new(openwork.Work)
	if !o.entry.Has("") {
		return nil
	}
	return whileLocked(o.entry, func() error {
		return errors.Join(openwork.Clear(o.entry), openwork.SetCommits(o.entry, nil))
	})
}

// takeUpOpenWork gives a new snapshot its own copy of the session's open work, which the end of the phase
// can then replace.
func takeUpOpenWork(snapshot *scan.Snapshot, session *Session) error {
	if err := snapshot.Records.Write(sessionRecord, true); err != nil {
		return err
	}
	entry := session.entry(snapshot)
	if !entry.Has("") {
		return nil
	}
	entry.Touch()
	return whileLocked(entry, func() error {
		work, err := openwork.Load(entry)
		if err != nil {
			return err
		}
		return work.Save(snapshot.Records.Entry)
	})
}

// LeaveOpen makes the changes that are or may be the agent's the session's open work, when the phase ends
// without a pass. They are those of this process's latest inspection. If there was none, the turn was
// interrupted: the worktree is scanned now, and without a witness the author of what changed is unknown.
func (p *Phase) LeaveOpen(ctx context.Context) error {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	session := p.options.Session
	if session == nil || !p.SeesChanges() {
		return nil
	}
	compared := p.judged
	if compared == nil {
		var err error
		if compared, err = compareInterrupted(ctx, p); err != nil {
			return err
		}
		defer compared.Close()
	}
	entry := session.entry(p.snapshot)
	if len(compared.Changes()) == 0 && !entry.Has("") {
		return nil
	}
	work, err := openAfter(ctx, compared)
	if err != nil || work.IsEmpty() && !entry.Has("") {
		return err
	}
	return whileLocked(entry, func() error { return work.Save(entry) })
}

func compareInterrupted(ctx context.Context, p *Phase) (*comparison, error) {
	c, err := newComparer(p, Boundary{})
	if err != nil {
		return nil, err
	}
	if c.witness == nil {
		c.witness = author.Absent{}
	}
	compared, err := c.compare(ctx, nil)
	if err != nil {
		return nil, err
	}
	if err := c.session.noteCommits(ctx, compared); err != nil {
		compared.Close()
		return nil, err
	}
	return compared, nil
}

// openAfter returns the work that is open if a turn ends as it was compared.
func openAfter(ctx context.Context, compared *comparison) (*openwork.Work, error) {
	repos, err := compared.Then.OpenRepos(ctx)
	if err != nil {
		return nil, err
	}
	defer repos.Close()
	end := openwork.Ending{Diff: compared.Diff, Repos: repos, Heads: make([]string, len(repos))}
	for i, r := range repos {
		if r == nil {
			continue
		}
		moves, err := movesOfHead(ctx, compared, r)
		if err != nil {
			return nil, err
		}
		end.Heads[i] = moves.Head
	}
	return compared.open.With(ctx, end)
}

// OpenFiles lists the files that the phase's session has open, as they were last recorded.
func (p *Phase) OpenFiles() ([]change.File, error) {
	if p.options.Session == nil {
		return nil, nil
	}
	work, err := openwork.Load(p.options.Session.entry(p.snapshot))
	if err != nil {
		return nil, err
	}
	return work.Changes(), nil
}

// CloseOpen closes the session's open work, when the phase has passed. Commits of the agent's that lie
// on another branch were not judged, and stay its work.
func (p *Phase) CloseOpen() error {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.options.Session == nil {
		return nil
	}
	entry := p.options.Session.entry(p.snapshot)
	if !entry.Has("") {
		return nil
	}
	return whileLocked(entry, func() error {
		unjudged, err := commitsElsewhere(context.Background(), p.snapshot, openwork.Commits(entry))
		if err != nil {
			return err
		}
		return errors.Join(openwork.Clear(entry), openwork.SetCommits(entry, unjudged))
	})
}

// commitsElsewhere returns those of the commits that HEAD does not have.
func commitsElsewhere(ctx context.Context, snapshot *scan.Snapshot, commits map[string]bool) (map[string]bool, error) {
	if len(commits) == 0 || snapshot.Blind {
		return commits, nil
	}
	m, err := snapshot.LoadOutline()
	if err != nil {
		return nil, err
	}
	repos, err := m.OpenRepos(ctx)
	if err != nil {
		return nil, err
	}
	defer repos.Close()
	beyond, err := repos[0].Git.Commits(ctx, slices.Collect(maps.Keys(commits)), []string{repos[0].Head})
	elsewhere := map[string]bool{}
	for _, commit := range beyond {
		if commits[commit.ID] {
			elsewhere[commit.ID] = true
		}
	}
	return elsewhere, err
}
