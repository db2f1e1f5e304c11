// Package author finds out who made each change of a [scan.Diff]. It writes nothing: what it has to
// remember between scans is a value that the caller keeps.
//
// Every change starts as the agent's. [Explain] takes out what other people's commits and the gates'
// commands did, [ShareWith] what other phases did, and a [Testimony] what happened while none of the
// agent's tools was at work.
package author

import (
	"context"

	"github.com/envgen/envgen/internal/worktree/scan"
)

// explanation is the work of one call of Explain.
type explanation struct {
	*scan.Diff
	ledger Ledger
	// own has the commits that the agent made before the snapshot.
	own      map[string]bool
	arrivals map[string]*arrival
}

// Explain gives their authors to the changes that other people's commits made, and to those that the
// ledger has. It adds the changes that only the index or HEAD holds. The commits in own are the
// agent's, although they were there at the snapshot.
func Explain(ctx context.Context, diff *scan.Diff, ledger Ledger, own map[string]bool) error {
	e := &explanation{Diff: diff, ledger: ledger, own: own, arrivals: map[string]*arrival{}}
	if err := e.findArrivals(ctx); err != nil {
		return err
	}
	e.creditArrivals(ctx)
	ledger.apply(ctx, diff)
	e.compareRecorded(ctx)
	return ctx.Err()
}

// snapshotFile returns what the snapshot has for a path, which may be nothing.
func snapshotFile(m *scan.Manifest, path string) *scan.File {
	if then := m.Find(path); then != nil {
		return then
	}
	return &scan.File{Path: path}
}
