package worktree

import (
	"context"
	"errors"
	"slices"

	"github.com/envgen/envgen/internal/state"
	"github.com/envgen/envgen/internal/worktree/presence"
	"github.com/envgen/envgen/internal/worktree/restore"
	"github.com/envgen/envgen/internal/worktree/scan"
)

// maxEndedSessions is how many of the hook's snapshots stay after their phase has ended. A session needs
// its last one if the agent is woken, but nothing tells when a session is over.
const maxEndedSessions = 8

// tidy clears up after earlier phases when a new one begins. What it cannot do waits for the next.
func tidy(ctx context.Context, folder state.Folder, options Options) {
	open := func(token string) *Phase {
		snapshot, err := scan.Open(folder, token, options.backend())
		if err != nil || hasEnded(snapshot.Records.Entry) {
			return nil
		}
		return newPhase(snapshot, Options{Backend: options.Backend})
	}
	for _, token := range presence.Killed(folder) {
		killed := open(token)
		if killed == nil || errors.Join(killed.rescuer.Retell(), rescueUntold(ctx, killed)) == nil {
			presence.Of(folder, token).ForgetKill()
		}
	}
	folder.Sweep(func(entry state.Entry) bool {
		if entry.Area != state.Snapshots {
			return true
		}
		// A phase that never had a verdict may hold the last copy of what its agent wiped.
		expired := open(entry.Key)
		return expired == nil || expired.rescuer.HasJudged() || rescueUntold(ctx, expired) == nil
	})
	if options.Session != nil {
		removeEndedSessions(folder, options)
	}
}

func removeEndedSessions(folder state.Folder, options Options) {
	ended := slices.DeleteFunc(folder.Recent(state.Snapshots), func(entry state.Entry) bool {
		return !entry.Has(sessionRecord) || !hasEnded(entry)
	})
	for _, entry := range ended[min(len(ended), maxEndedSessions):] {
		if snapshot, err := scan.Open(folder, entry.Key, options.backend()); err == nil {
			_ = snapshot.Remove()
		}
	}
}

// rescueUntold keeps the work that a phase has wiped since its last verdict, for the worktree's next one to tell of.
func rescueUntold(ctx context.Context, p *Phase) error {
	if err := p.journal.Recover(); err != nil {
		return err
	}
	return p.rescuer.RescueUntold(ctx, func(ctx context.Context) (*scan.Diff, restore.Others, error) {
		c, err := newComparer(p, Boundary{})
		if err != nil {
			return nil, nil, err
		}
		compared, err := c.compare(ctx, nil)
		if err != nil {
			return nil, nil, err
		}
		return compared.Diff, compared.testimony, nil
	})
}
