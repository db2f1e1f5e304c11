package author

import (
	"slices"
	"time"

	"github.com/envgen/envgen/internal/worktree/change"
	"github.com/envgen/envgen/internal/worktree/disk"
	"github.com/envgen/envgen/internal/worktree/pattern"
	"github.com/envgen/envgen/internal/worktree/presence"
	"github.com/envgen/envgen/internal/worktree/scan"
)

// Forbidden says whether a phase's own boundary forbids a change, and whether that is by protecting the file.
type Forbidden func(*scan.Change) (forbidden, protected bool)

// ShareWith gives to other phases the changes that this phase may not make and they may.
//
// Such a change is never reverted. It is excused only if the other phase is known to have run, and
// its writes name the path. Otherwise it is as likely to be this agent's, and stays a violation.
func ShareWith(others []presence.Presence, diff *scan.Diff, forbids Forbidden) {
	neighbours := neighboursAmong(others)
	if len(neighbours) == 0 {
		return
	}
	for _, changed := range diff.Changes() {
		if changed.Author != change.Agent || diff.Snapshot.Excludes(changed.Path) {
			continue
		}
		forbidden, protected := forbids(changed)
		excused := false
		for _, n := range neighbours {
			if !n.mayHaveWritten(diff, changed) {
				continue
			}
			running := n.Lifetime != presence.Passive
			excused = excused || running && n.Confined && !protected
			// A session that was left open and never heard from again is not worth a warning.
			active := running && (n.Lifetime == presence.WithProcess || n.UsedMeanwhile)
			changed.Disputed = changed.Disputed || forbidden || active
		}
		if changed.Disputed && forbidden {
			changed.Author = change.OtherPhase
			changed.Disputed = !excused
		}
	}
}

// neighbour is another phase that ran in the worktree while this one did.
type neighbour struct {
	presence.Presence
	writes, protected pattern.List
}

// neighboursAmong leaves out a passive phase that may write anywhere. Nothing shows that one is running,
// and a forgotten snapshot must not stop every revert.
func neighboursAmong(others []presence.Presence) (all []neighbour) {
	for _, other := range others {
		writes, badWrites := pattern.Compile("writes", other.Writes, other.Dir)
		protected, badProtected := pattern.Compile("protected", other.Protected, other.Dir)
		if badWrites == nil && badProtected == nil && (other.Confined || other.Lifetime != presence.Passive) {
			all = append(all, neighbour{other, writes, protected})
		}
	}
	return all
}

// clockSlack is how far the time that a file system gives a file may lag behind the system's.
const clockSlack = 20 * time.Millisecond

// mayHaveWritten reports whether the neighbour's boundary allows a change, and it ran when the change was made.
func (n neighbour) mayHaveWritten(diff *scan.Diff, changed *scan.Change) bool {
	path, inside := disk.Relative(n.Dir, diff.Then.Abs(changed.Path))
	if !inside || n.protects(path) || n.Confined && !n.writes.Allows(path) {
		return false
	}
	// The time of a deletion, or of what only git records, is not known.
	if changed.How == change.Deleted || changed.How == "" {
		return true
	}
	written := Written(diff, changed)
	return slices.ContainsFunc(n.Spans, func(span presence.Span) bool {
		return written.After(span.From.Add(-clockSlack)) && !written.After(span.To)
	})
}

func (n neighbour) protects(path string) bool {
	cover, _ := n.protected.Covers(path)
	return cover != pattern.None
}
