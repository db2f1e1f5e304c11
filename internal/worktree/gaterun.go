package worktree

import (
	"context"
	"os"
	"time"

	"github.com/envgen/envgen/internal/worktree/author"
	"github.com/envgen/envgen/internal/worktree/change"
	"github.com/envgen/envgen/internal/worktree/disk"
	"github.com/envgen/envgen/internal/worktree/scan"
)

// While gates run, the snapshot has a record that says so, and a pulse keeps its time fresh. After a
// kill, the record's time says when the gates were last known to run.
const (
	gatesRecord = "gates"
	pulse       = 10 * time.Millisecond
	// pulseSlack covers the time from the last pulse to the kill.
	pulseSlack = pulse + 5*time.Millisecond
)

// gateRun is a run of gates that may write to the worktree.
type gateRun struct {
	before *scan.Diff
	// earlier has the paths that people or agents had changed before the gates. They keep their
	// authors, so that a formatter cannot take an unclaimed edit out of sight.
	earlier       map[string]bool
	stop, stopped chan struct{}
}

// startGates notes that gates are about to run on a change. The caller must call finish.
func startGates(before *scan.Diff) *gateRun {
	run := &gateRun{before: before, earlier: map[string]bool{}, stop: make(chan struct{}), stopped: make(chan struct{})}
	for _, changed := range before.Changes() {
		if changed.Open {
			changed = changed.InTurn
		}
		if changed != nil && changed.Author != change.GateCommand && changed.Author != change.OthersCommits {
			run.earlier[changed.Path] = true
		}
	}
	// Without the record, as in a read-only state folder, what a killed gate wrote counts as the agent's.
	records := before.Snapshot.Records
	recorded := !records.InMemory() && records.Write(gatesRecord, run.earlier) == nil
	go func() {
		defer close(run.stopped)
		for ticks := time.Tick(pulse); recorded; {
			select {
			case now := <-ticks:
				recorded = os.Chtimes(records.Entry.Path(gatesRecord), now, now) == nil
			case <-run.stop:
				return
			}
		}
	}()
	return run
}

func (g *gateRun) finish() {
	close(g.stop)
	<-g.stopped
}

// changedByGates returns a test for the changes that gates have made: those of a run in this process,
// or else of one whose process died. It returns nil if there was neither.
func changedByGates(diff *scan.Diff, run *gateRun) func(*scan.Change) bool {
	if run != nil {
		// A gate that changes the ignore rules brings to light files that it did not write.
		return func(changed *scan.Change) bool {
			return !run.earlier[changed.Path] && !run.before.IgnoredNew.Has(changed.Path)
		}
	}
	records := diff.Snapshot.Records
	record, err := disk.Lstat(records.Entry.Path(gatesRecord))
	var earlier map[string]bool
	if err != nil || records.Read(gatesRecord, &earlier) != nil {
		return nil
	}
	killed := time.Unix(0, record.Written()).Add(pulseSlack)
	return func(changed *scan.Change) bool {
		return !earlier[changed.Path] && author.Written(diff, changed).Before(killed)
	}
}

// undoneByGates returns the agent's changes that the gates threw away: the file is as it was when the
// phase began, or a checkout has replaced it.
func undoneByGates(ctx context.Context, before, after *comparison) []string {
	paths := []string{}
	if before == after {
		return paths
	}
	for _, earlier := range before.Changes() {
		if !before.blames(earlier) || earlier.How == "" {
			continue
		}
		now := after.Find(earlier.Path)
		if now == nil || now.How == "" || now.Author == change.OthersCommits {
			paths = append(paths, earlier.Path)
			continue
		}
		then := after.Then.Find(now.Path)
		if now.Then != nil && now.Then.Index.HasContent() {
			then = now.Then
		}
		mayBeCheckout := then != nil && then.Index.HasContent() && now.Now.Size != earlier.Now.Size
		if mayBeCheckout && after.Now.ID(ctx, now.Path, now.Now) == then.Index.ID {
			paths = append(paths, earlier.Path)
		}
	}
	return paths
}
