package worktree

import (
	"context"
	"errors"
	"fmt"
	"io/fs"

	"github.com/envgen/envgen/internal/state"
	"github.com/envgen/envgen/internal/worktree/disk"
	"github.com/envgen/envgen/internal/worktree/presence"
	"github.com/envgen/envgen/internal/worktree/restore"
	"github.com/envgen/envgen/internal/worktree/scan"
)

var (
	// ErrUnknownToken reports a token that names no snapshot of the worktree.
	ErrUnknownToken = scan.ErrUnknown
	// ErrNoRepository reports a plain folder, whose changes cannot be seen.
	ErrNoRepository = scan.ErrNoRepository
)

// Begin takes a snapshot of the worktree dir, which may be a subfolder of a repository or a plain
// folder. It changes neither the worktree nor the repository's index, HEAD, refs or objects.
// With a Session, it takes up that session's open work.
func Begin(ctx context.Context, dir string, options Options) (*Phase, error) {
	plan, err := options.plan(dir)
	if err != nil {
		return nil, err
	}
	compiled, err := Boundary{Writes: options.Writes, Protected: options.Protected}.compile(&plan.Header)
	if err != nil {
		return nil, err
	}
	shared := plan.Folder.Worktree(plan.Header.Dir)
	shared.Touch()
	tidy(ctx, plan.Folder, options)
	plan.Guard = compiled.guard
	plan.Written = restore.Writers(shared)
	snapshot, err := scan.Take(ctx, plan)
	if err != nil {
		return nil, fmt.Errorf("snapshot %s: %w", plan.Header.Dir, err)
	}
	p := newPhase(snapshot, options)
	if err := p.start(); err != nil {
		return nil, errors.Join(err, p.Release())
	}
	return p, nil
}

func (p *Phase) start() error {
	s := p.snapshot
	if p.options.Session != nil {
		if err := takeUpOpenWork(s, p.options.Session); err != nil {
			return err
		}
	}
	return p.presence.Announce(presence.Presence{
		Dir:       s.Dir,
		Confined:  s.Confined,
		Writes:    s.Writes,
		Protected: s.Protected,
		Lifetime:  p.options.Lifetime,
		InSession: p.options.Session != nil,
	})
}

// BeginAt returns a phase that began at the merge base of ref and HEAD, as a pull request does. All
// that differs between that commit and the worktree is the agent's. The phase stores no snapshot,
// so it cannot be resumed, and it belongs to no session.
func BeginAt(ctx context.Context, dir, ref string, options Options) (*Phase, error) {
	plan, err := options.plan(dir)
	if err != nil {
		return nil, err
	}
	snapshot, err := scan.AtMergeBase(ctx, plan, ref)
	if err != nil {
		return nil, fmt.Errorf("find the base of %s: %w", plan.Header.Dir, err)
	}
	options.Session = nil
	return newPhase(snapshot, options), hashAtBase(ctx, snapshot)
}

// Resume returns the phase of an earlier Begin, which may have been in another process.
func Resume(dir, token string, options Options) (*Phase, error) {
	dir, folder, err := options.locate(dir)
	if err != nil {
		return nil, err
	}
	snapshot, err := scan.Open(folder, token, options.backend())
	if errors.Is(err, fs.ErrNotExist) && options.StateDir == "" {
		// The agent may have run git init in a plain folder.
		if outside, noFolder := state.Outside(dir); noFolder == nil {
			snapshot, err = scan.Open(outside, token, options.backend())
		}
	}
	switch {
	case disk.IsGone(err):
		return nil, fmt.Errorf("%w %.40q in %s: it was released, has expired or is another worktree's",
			ErrUnknownToken, token, dir)
	case err != nil:
		return nil, err
	case snapshot.Dir != dir:
		return nil, fmt.Errorf("%w %q in %s: it is a snapshot of %s", ErrUnknownToken, token, dir, snapshot.Dir)
	}
	snapshot.Records.Entry.Touch()
	snapshot.Exclude = append(snapshot.Exclude, pathsIn(dir, options.Exclude)...)
	return newPhase(snapshot, options), nil
}

// StateDir returns the folder for a worktree's snapshots, and for other state that must stay out of
// its changes: envgen in the git folder, or for a plain folder one in the user's cache. The
// variable ENVGEN_STATE_DIR moves it. The folder may not exist yet.
func StateDir(dir string) (string, error) {
	_, folder, err := Options{}.locate(dir)
	return string(folder), err
}
