package worktree

import (
	"bytes"
	"cmp"
	"context"
	"errors"

	"github.com/envgen/envgen/internal/state"
	"github.com/envgen/envgen/internal/worktree/author"
	"github.com/envgen/envgen/internal/worktree/lines"
	"github.com/envgen/envgen/internal/worktree/openwork"
	"github.com/envgen/envgen/internal/worktree/pattern"
	"github.com/envgen/envgen/internal/worktree/scan"
)

// Session is an agent's conversation with a person, in which each prompt is a phase.
type Session struct {
	// Key names the open work of this session in this worktree. It may be any text.
	Key string
	// Witness is nil if the host's settings hook no tool events.
	Witness Witness
	// Interactive says that a person is at the keyboard. A switch to a branch that existed is then no work.
	Interactive bool
	// OthersAtWork has the files that other sessions have changed in turns that still run.
	OthersAtWork []string
	// JudgeSettings, if set, is asked about each watched file that has changed. The path starts at the
	// worktree, and a side on which the file is missing is nil. It says whether the file has a host's
	// settings, and whether the change alters envgen's hook or turns hooks off.
	JudgeSettings func(path string, before, after []byte) (isSettings, breaksHook bool)
}

// Witness knows what the agent's tools did, and when.
type Witness = author.Witness

const (
	// sessionRecord marks the snapshot of a session's phase.
	sessionRecord = "session"
	// notedRecord has the commits of the phase that noteCommits has dealt with.
	notedRecord = "noted"
)

// entry returns where the session keeps its open work in a snapshot's worktree.
func (s *Session) entry(snapshot *scan.Snapshot) state.Entry {
	return openwork.EntryOf(snapshot.Folder(), snapshot.Dir, s.Key)
}

// ruleOnSettings returns the rulings on the changed settings of the host that the boundary has no say in.
func (s *Session) ruleOnSettings(ctx context.Context, diff *scan.Diff) map[string]ruling {
	rulings := map[string]ruling{}
	for _, changed := range diff.Changes() {
		if s.JudgeSettings == nil || !diff.Guard.Watches(changed.Path) {
			continue
		}
		after, _ := diff.Now.ReadText(changed.Path)
		before := after
		if changed.How != "" {
			before = readThen(ctx, diff, changed)
		}
		isSettings, breaksHook := s.JudgeSettings(changed.Path, before, after)
		switch {
		case isSettings && breaksHook:
			rulings[changed.Path] = ruling{"that alters envgen's hook or turns hooks off", pattern.Named}
		case isSettings && s.Interactive:
			rulings[changed.Path] = ruling{}
		}
	}
	return rulings
}

// readThen returns what a small file held, or nil if there was none or it cannot be read.
func readThen(ctx context.Context, diff *scan.Diff, changed *scan.Change) []byte {
	then := changed.Then
	if then == nil || !then.Stamp.HasContent() || then.Stamp.Size > lines.MaxBytes {
		return nil
	}
	text := bytes.NewBuffer([]byte{})
	if _, err := diff.Then.WriteOriginal(ctx, diff.Now.Repos, then, text); err != nil {
		return nil
	}
	return text.Bytes()
}

// othersOpen returns the files in which other sessions' open work stands, even under this one's
// own edits, which are judged from that work. It drops the open work that has long been overtaken.
func (s *Session) othersOpen(ctx context.Context, compared *comparison) []string {
	paths, overtaken := openwork.OfOthers(ctx, compared.Diff, s.entry(compared.Snapshot))
	for _, entry := range overtaken {
		if lock, err := entry.TryLock(); err == nil {
			_ = openwork.Clear(entry) // What stays is cleared by the next scan.
			lock.Release()
		}
	}
	return paths
}

// noteCommits remembers the commits that hold work of the agent's. A phase notes each of its commits only
// once, so that a scan after a pass does not bring them back.
func (s *Session) noteCommits(ctx context.Context, compared *comparison) error {
	snapshot := compared.Snapshot
	repo := compared.Now.Repos[0]
	moves, err := movesOfHead(ctx, compared, repo)
	if err != nil || len(moves.Commits) == 0 {
		return err
	}
	noted := map[string]bool{}
	m, err := snapshot.Load(ctx)
	open, unread := openwork.Load(snapshot.Records.Entry)
	if err := errors.Join(err, unread, snapshot.Records.ReadIfThere(notedRecord, &noted)); err != nil {
		return err
	}
	entry := s.entry(snapshot)
	return whileLocked(entry, func() error {
		own := openwork.Commits(entry)
		for _, commit := range moves.Commits {
			if !noted[commit.ID] && author.HoldsWork(ctx, m, repo, commit, open.IsOpen) {
				own[commit.ID] = true
			}
			noted[commit.ID] = true
		}
		if err := cmp.Or(ctx.Err(), openwork.SetCommits(entry, own)); err != nil {
			return err
		}
		return snapshot.Records.Write(notedRecord, noted)
	})
}

// movesOfHead goes by the snapshot itself, since the agent may have made commits before a switch of branches.
func movesOfHead(ctx context.Context, compared *comparison, r *scan.Repo) (author.Moves, error) {
	m, err := compared.Snapshot.LoadOutline()
	if err != nil {
		return author.Moves{}, err
	}
	return compared.testimony.OfHead(ctx, r, m.Repos[m.Owner(r.Mount)])
}

func whileLocked(entry state.Entry, work func() error) error {
	lock, err := entry.Lock()
	if err != nil {
		return err
	}
	defer lock.Release()
	return work()
}
