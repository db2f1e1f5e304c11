package worktree

import (
	"path/filepath"
	"slices"
	"time"

	"github.com/envgen/envgen/internal/worktree/change"
	"github.com/envgen/envgen/internal/worktree/pattern"
	snapshot "github.com/envgen/envgen/internal/worktree/scan"
)

// neighbour is another phase that ran in the worktree while this one did.
type neighbour struct {
	snapshot.Presence
	writes, protected pattern.List
}

// neighbours leaves out a passive phase that may write anywhere. Nothing shows that one is running,
// and a forgotten snapshot must not stop every revert.
func (p *Phase) neighbours() []neighbour {
	var all []neighbour
	for _, other := range p.snapshot.Overlapping() {
		writes, badWrites := pattern.Compile("writes", other.Writes, other.Dir)
		protected, badProtected := pattern.Compile("protected", other.Protected, other.Dir)
		if badWrites == nil && badProtected == nil && (other.Confined || other.Lifetime != snapshot.Passive) {
			all = append(all, neighbour{other, writes, protected})
		}
	}
	return all
}

// clockSlack is how far the time that a file system gives a file may lag behind the system's.
const clockSlack = 20 * time.Millisecond

// mayHaveWritten reports whether the neighbour's boundary allows a change, and it ran when the change was made.
func (n neighbour) mayHaveWritten(dir string, diff *snapshot.Diff, changed *snapshot.Change) bool {
	path, inside := relativeTo(n.Dir, filepath.Join(dir, filepath.FromSlash(changed.Path)))
	if !inside || n.protects(path) || n.Confined && !n.writes.Allows(path) {
		return false
	}
	// The time of a deletion, or of what only git records, is not known.
	if changed.How == change.Deleted || changed.How == "" {
		return true
	}
	written := diff.Written(changed)
	return slices.ContainsFunc(n.Spans, func(span snapshot.Span) bool {
		return written.After(span.From.Add(-clockSlack)) && !written.After(span.To)
	})
}

func (n neighbour) protects(path string) bool {
	cover, _ := n.protected.Covers(path)
	return cover != pattern.None
}

// attribute gives to other phases the changes that this phase may not make and they may.
//
// Such a change is never reverted. It is excused only if the other phase is known to have run, and
// its writes name the path. Otherwise it is as likely to be this agent's, and stays a violation.
func (p *Phase) attribute(r *rules, diff *snapshot.Diff) {
	if r.Writes == nil && p.snapshot.Confined {
		pinned, err := p.rulesFor(Boundary{Writes: append([]string{}, p.snapshot.Writes...), Protected: r.Protected})
		if err != nil {
			return
		}
		r = pinned
	}
	if len(diff.Changes) == 0 {
		return
	}
	neighbours := p.neighbours()
	for i := 0; i < len(diff.Changes) && len(neighbours) > 0; i++ {
		changed := &diff.Changes[i]
		if !p.blames(changed) {
			continue
		}
		ruled := p.ruleOnChange(r, diff, changed)
		excused := false
		for _, n := range neighbours {
			if !n.mayHaveWritten(p.Dir(), diff, changed) {
				continue
			}
			running := n.Lifetime != snapshot.Passive
			excused = excused || running && n.Confined && ruled.protection == pattern.None
			// A session that was left open and never heard from again is not worth a warning.
			changed.Disputed = changed.Disputed || ruled.rule != "" || running && (n.Lifetime == snapshot.WithProcess || n.UsedMeanwhile)
		}
		if changed.Disputed && ruled.rule != "" {
			changed.Author, changed.Disputed = change.OtherPhase, !excused
		}
	}
}
