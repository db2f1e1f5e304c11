package loop

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/envgen/envgen/gates"
	"github.com/envgen/envgen/internal/secret"
	"github.com/envgen/envgen/internal/state"
	"github.com/envgen/envgen/internal/system/proc"
	"github.com/envgen/envgen/internal/worktree"
	"github.com/envgen/envgen/runtime/envelope"
	"github.com/envgen/envgen/runtime/trace"
)

// judge is an open phase: its record, and all that it takes to judge a turn. It sends nothing to an agent.
type judge[T any] struct {
	*journal
	phase  *Phase
	kind   *envelope.Kind[T]
	custom []CustomGate[T]
	mask   *secret.Mask

	checker *gates.Checker[T]
	// tree is nil for a phase that has passed and released its snapshot.
	tree *worktree.Phase
	// file is nil unless the envelope is read from a file.
	file *envelopeFile
	lock *state.Lock
	// firstPrompt is the prompt as it was made in this process, with the request's secrets in it.
	firstPrompt string
}

// newJudge takes a kind of nil for a phase that cannot begin.
func newJudge[T any](ctx context.Context, kind *envelope.Kind[T], p *Phase, custom []CustomGate[T], r *record) *judge[T] {
	j := &judge[T]{journal: newJournal(ctx, p, r), phase: p, kind: kind, custom: custom, mask: newMask(p, r)}
	j.mask.InPlace(&r.Settings.Request)
	return j
}

// session is nil unless the phase is one prompt of a session that the hook watches.
func (j *judge[T]) session() *worktree.Session { return j.phase.Snapshots.Session }

// atKeyboard reports whether a person works beside the agent.
func (j *judge[T]) atKeyboard() bool { return j.session() != nil && j.session().Interactive }

// dir is the worktree's absolute path.
func (j *judge[T]) dir() string {
	dir, _ := filepath.Abs(j.phase.Dir) // If it fails, so does the snapshot.
	return dir
}

// setChecker applies the record's terms to the kind.
func (j *judge[T]) setChecker() (err error) {
	if j.checker, err = newChecker(j.kind, j.record.Terms, j.custom); err != nil {
		return err
	}
	j.checker.Boundary.Revert = !j.atKeyboard()
	j.checker.OnGate = func(name string) {
		j.tell(trace.Row{Type: trace.GateStart, Turn: j.record.Turns, Gate: name})
	}
	return nil
}

// setTree gives the phase its snapshot, which knows where the worktree's .env files are.
func (j *judge[T]) setTree(ctx context.Context, tree *worktree.Phase) {
	j.tree = tree
	j.mask.AddFiles(tree.EnvFiles()...)
	j.mask.AddContents(tree.ReplacedEnvFiles(ctx)...) // The agent may have read one, and then removed it.
	j.mask.InPlace(&j.record.Settings.Request)
	for _, name := range j.mask.Unset() {
		j.record.warn(fmt.Sprintf("%s is marked as secret, but no such variable is set, so nothing is masked for it", name))
	}
}

func (j *judge[T]) openEnvelopeFile(ctx context.Context) (err error) {
	if name := j.record.Settings.EnvelopeFile; name != "" {
		j.file, err = newEnvelopeFile(ctx, j.phase.Snapshots.Backend, j.dir(), name, j.trace)
	}
	return err
}

// snapshotOptions keep envgen's own files out of the change.
func (j *judge[T]) snapshotOptions() worktree.Options {
	options := j.phase.Snapshots
	options.Exclude = slices.Clone(options.Exclude)
	if j.trace != nil {
		options.Exclude = append(options.Exclude, j.trace.Path())
	}
	if j.file != nil {
		options.Exclude = append(options.Exclude, j.file.path, j.file.previous)
	}
	return options
}

// own makes this process the one owner of the work on a snapshot.
func (j *judge[T]) own(records store, snapshot string) (err error) {
	if j.lock, err = lock(records.owner(snapshot)); err != nil {
		return err
	}
	j.store = &records
	j.record.Snapshot = snapshot
	return nil
}

// track returns a context under which the output of commands is masked, and every process that is
// started is recorded, so that a later owner can end it.
func (j *judge[T]) track(ctx context.Context) context.Context {
	ctx = secret.With(ctx, j.mask)
	if j.store == nil {
		return ctx
	}
	return proc.Track(ctx, j.store.processes(j.record.Snapshot))
}

// endSurvivors ends what a killed owner had started, since that could write after the verdict.
func (j *judge[T]) endSurvivors() error {
	survivors, err := proc.EndSurvivors(j.store.processes(j.record.Snapshot))
	for _, survivor := range survivors {
		what := fmt.Sprintf("process %d (%s), which the interrupted phase had left running,", survivor.PID, survivor.Name)
		if survivor.Ended {
			j.record.warn(what + " was ended")
		} else {
			j.record.warn(what + " could not be ended, and may still write to the worktree")
		}
	}
	return err
}

func (j *judge[T]) startRow() trace.Row {
	row := trace.Row{Type: trace.PhaseStart, Name: j.record.Settings.Name, Dir: j.dir(), Request: j.record.Settings.Request}
	row.Session = j.phase.SessionID
	if j.kind != nil {
		contract := j.kind.Shape().Contract
		row.Kind = j.kind.Name()
		row.Contract = contract.Name
		row.ContractVersion = contract.Version
	}
	if j.tree != nil {
		row.Dir = j.tree.Dir()
		row.Snapshot = j.tree.Token()
	}
	return row
}

// postscript ends every message to the agent.
func (j *judge[T]) postscript() string {
	if j.file == nil {
		return ""
	}
	return j.file.instruction()
}
