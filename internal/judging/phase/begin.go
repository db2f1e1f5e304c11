package phase

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/envgen/envgen/gates"
	"github.com/envgen/envgen/internal/system/environ"
	"github.com/envgen/envgen/internal/system/proc"
	"github.com/envgen/envgen/runtime/trace"
)

// Begin takes a snapshot that pins the terms, and opens a phase that the caller owns until Close.
// A phase that cannot begin is recorded in the trace as failed, unless the error is ErrOwned or ErrExists.
func Begin[T any](ctx context.Context, o Options[T]) (*Judge[T], error) {
	j := newJudge(&o, &State{Format: stateFormat, ID: cmp.Or(o.ID, NewID()), Settings: o.Settings, Began: time.Now()})
	err := j.begin(ctx, &o)
	if err == nil {
		return j, nil
	}
	if j.Worktree != nil && o.Since == "" {
		_ = j.Worktree.Release() // Nobody has its token, and one that stays expires by itself.
	}
	j.Close()
	if errors.Is(err, ErrOwned) || errors.Is(err, ErrExists) {
		return nil, err
	}
	return nil, j.couldNotBegin(ctx, err)
}

// CouldNotBegin records a phase that failed before Begin was reached, lest an earlier success in the
// trace pass for its verdict. It needs no Kind. It returns cause, with any error of the trace.
func CouldNotBegin[T any](ctx context.Context, o Options[T], cause error) error {
	return newJudge(&o, &State{ID: cmp.Or(o.ID, NewID()), Settings: o.Settings}).couldNotBegin(ctx, cause)
}

func (j *Judge[T]) couldNotBegin(ctx context.Context, cause error) error {
	end := trace.Row{Type: trace.PhaseEnd, Reason: NotChecked, Message: cause.Error()}
	if ctx.Err() != nil && errors.Is(cause, ctx.Err()) {
		end.Reason, cause = Canceled, withCause(ctx, cause)
	}
	if err := j.record(j.stamp(j.startRow(), end)...); err != nil && !strings.Contains(cause.Error(), err.Error()) {
		return errors.Join(cause, err)
	}
	return cause
}

func (j *Judge[T]) begin(ctx context.Context, o *Options[T]) (err error) {
	if err = errors.Join(ctx.Err(), environ.CheckNames(o.Settings.SecretEnv)); err != nil {
		return err
	}
	if err = j.openEnvelopeFile(ctx, o); err != nil {
		return err
	}
	if o.ID != "" && o.Since == "" {
		folder, err := locate(j.dir, o.Snapshots)
		if err != nil {
			return err
		}
		reserved, err := folder.reserve(o.ID)
		if err != nil {
			return err
		}
		defer reserved.Close()
	}
	snapshots := j.snapshotOptions(o)
	if o.Since != "" {
		if j.Worktree, err = gates.Resume(j.dir, o.Since, snapshots); err != nil {
			return err
		}
		if err = o.adoptPinnedTerms(j.Worktree); err != nil {
			return err
		}
	}
	if err = j.setChecker(o); err != nil {
		return err
	}
	if err = validate(j.Checker); err != nil {
		return err
	}
	prompt, err := j.firstPrompt(o)
	if err != nil {
		return err
	}
	if o.Since == "" {
		snapshots.Protected, snapshots.Writes = j.Checker.Boundary.Protected, j.Checker.Boundary.Writes
		if j.Worktree, err = gates.Begin(ctx, j.dir, snapshots); err != nil {
			return err
		}
	}
	if err = j.own(j.Worktree.StateDir(), j.Worktree.Token()); err != nil {
		return err
	}
	if err = j.Checker.Preflight(j.Worktree); err != nil {
		return err
	}
	// The terms are kept as they came out, so that they hold even for a later check that has another spec.
	terms := o.Terms
	terms.Kind, terms.Gates = j.kind.Name, append([]gates.Gate{}, j.Checker.Gates...)
	terms.Writes, terms.Protected = j.Checker.Boundary.Writes, j.Checker.Boundary.Protected
	switch j.State.Terms, err = json.Marshal(terms); {
	case err != nil:
	case o.Since == "":
		err = j.pinAndPrepare(ctx, terms)
	default:
		err = j.takeOver()
	}
	if err != nil {
		return err
	}
	j.store.sweep()
	if err = j.Worktree.Pin(phaseRecord, []byte(j.State.ID)); err != nil {
		return err
	}
	j.State.Sent = []string{prompt}
	rows := []trace.Row{j.startRow(), {Type: trace.Prompt, Text: prompt}}
	if pending := j.State.Pending; pending != nil {
		j.State.Turns = 1
		rows = append(rows, trace.Row{Type: trace.Reply, Turn: 1, Text: pending.Text, Session: j.State.Session})
	}
	return j.commit(rows...)
}

func (j *Judge[T]) startRow() trace.Row {
	row := trace.Row{Type: trace.PhaseStart, Name: j.State.Settings.Name, Dir: j.dir, Request: j.State.Settings.Request}
	if j.kind != nil {
		row.Name, row.Kind = cmp.Or(row.Name, j.kind.Name), j.kind.Name
		row.Contract, row.ContractVersion = j.kind.Contract.Name, j.kind.Contract.Version
	}
	if j.Worktree != nil {
		row.Dir, row.Snapshot = j.Worktree.Dir(), j.Worktree.Token()
	}
	return row
}

func (j *Judge[T]) openEnvelopeFile(ctx context.Context, o *Options[T]) (err error) {
	if j.dir, err = filepath.Abs(j.dir); err == nil && j.State.Settings.EnvelopeFile != "" {
		j.file, err = newEnvelopeFile(ctx, o.Snapshots.Backend, j.dir, j.State.Settings.EnvelopeFile, j.trace)
	}
	return err
}

// snapshotOptions keep envgen's own files out of the change.
func (j *Judge[T]) snapshotOptions(o *Options[T]) gates.Options {
	options := o.Snapshots
	options.Exclude = slices.Clone(options.Exclude)
	if j.trace != nil {
		options.Exclude = append(options.Exclude, j.trace.Path())
	}
	if j.file != nil {
		options.Exclude = append(options.Exclude, j.file.path, j.file.previous)
	}
	return options
}

func (j *Judge[T]) setChecker(o *Options[T]) (err error) {
	if j.Checker, err = o.newChecker(); err == nil {
		j.Checker.Boundary.Revert = !j.State.Settings.NoRevert
		j.Checker.OnGate = func(name string) { j.tell(trace.Row{Type: trace.GateStart, Turn: j.State.Turns, Gate: name}) }
	}
	return err
}

// Instructions returns what an agent must be told beside the request.
func (j *Judge[T]) Instructions() Instructions {
	return Instructions{Boundary: describeBoundary(j.Checker.Boundary), Envelope: strings.TrimSpace(j.Checker.Prompt() + "\n" + j.postscript())}
}

func (j *Judge[T]) firstPrompt(o *Options[T]) (string, error) {
	told := j.Instructions()
	if o.Prompt != nil {
		return o.Prompt(told)
	}
	return strings.TrimSpace(j.State.Settings.Request + "\n\n" + strings.TrimSpace(told.Boundary+"\n\n"+told.Envelope)), nil
}

// pinAndPrepare readies a new snapshot.
func (j *Judge[T]) pinAndPrepare(ctx context.Context, terms Terms) error {
	if err := Pin(j.Worktree, terms); err != nil {
		return err
	}
	if err := j.Checker.Prepare(j.Track(ctx), j.Worktree); err != nil || j.file == nil {
		return err
	}
	return j.file.setAside()
}

// takeOver goes on from an earlier try on the same snapshot. A reply to the same request that the
// earlier try did not get to judge is judged, and not paid for again.
func (j *Judge[T]) takeOver() error {
	j.State.Settings.KeepSnapshot = true
	if err := errors.Join(j.endSurvivors(), j.Worktree.Reopen()); err != nil {
		return err
	}
	earlier := Newest(j.Worktree)
	if earlier != nil && earlier.Pending != nil && earlier.Kind == j.kind.Name && earlier.Settings.Request == j.mask.text(j.State.Settings.Request) {
		j.State.Pending, j.State.Session = earlier.Pending, earlier.Session
		j.State.Pending.Unprompted = true
	}
	if earlier != nil && earlier.ID != j.State.ID && !earlier.Done() {
		// The work has moved to this phase, so the earlier one must not come to a verdict of its own.
		earlier.Pending, earlier.Outbox = nil, nil
		earlier.Last = &Result{Verdict: Verdict{Reason: Canceled, Message: "the phase " + j.State.ID + " took over"}, Done: true, Phase: earlier.ID}
		if err := j.store.save(earlier); err != nil {
			return err
		}
	}
	if j.file == nil || j.State.Pending != nil {
		return nil
	}
	return j.file.setAside()
}

// Resume makes the caller the owner of the phase o.ID, as its last saved step left it. It ends what
// an earlier owner left running. The phase may have its verdict already.
func Resume[T any](ctx context.Context, o Options[T]) (*Judge[T], error) {
	state, err := Peek(o.Dir, o.Snapshots, o.ID)
	if err != nil {
		return nil, err
	}
	if state.Kind != o.Kind.Name() {
		return nil, fmt.Errorf("the phase %q is of the kind %s, not %s", o.ID, state.Kind, o.Kind.Name())
	}
	if o.Terms, err = decodeTerms(state.Terms); err != nil {
		return nil, err
	}
	if o.Trace == nil && state.Trace != "" {
		if o.Trace, err = trace.Open(state.Trace); err != nil {
			return nil, err
		}
	}
	j := newJudge(&o, state)
	if err := j.resume(ctx, &o); err != nil {
		j.Close()
		return nil, err
	}
	return j, nil
}

func (j *Judge[T]) resume(ctx context.Context, o *Options[T]) error {
	folder, err := locate(o.Dir, o.Snapshots)
	if err != nil {
		return err
	}
	if err = j.own(filepath.Dir(string(folder)), j.State.Snapshot); err != nil {
		return err
	}
	// The last owner may have taken a step since the state was first read.
	if j.State, err = folder.load(o.ID); err != nil {
		return err
	}
	if err = errors.Join(j.flushOutbox(), j.endSurvivors(), j.openEnvelopeFile(ctx, o)); err != nil {
		return err
	}
	j.Worktree, err = gates.Resume(j.dir, j.State.Snapshot, j.snapshotOptions(o))
	switch {
	case j.State.Done() && errors.Is(err, gates.ErrUnknownToken):
		return j.setChecker(o) // A pass has released its snapshot.
	case err != nil:
		return err
	}
	if err = j.setChecker(o); err != nil || j.State.Done() {
		return err
	}
	if spent := j.State.InFlight; spent != nil {
		// The turn was cut off, so it cost at least what was last heard of it.
		spent.Unknown = true
		j.State.Usage, j.State.InFlight = j.State.Usage.Add(*spent), nil
	}
	return j.Worktree.Reopen()
}

func (j *Judge[T]) own(stateDir, snapshot string) (err error) {
	j.store, j.State.Snapshot = storeIn(stateDir), snapshot
	j.lock, err = j.store.lock(snapshot)
	return err
}

// Track returns a context under which every process that is started is recorded, so that a later
// owner can end it.
func (j *Judge[T]) Track(ctx context.Context) context.Context {
	if j.store == "" {
		return ctx
	}
	return proc.Track(ctx, j.store.ledger(j.State.Snapshot))
}

// endSurvivors ends what a killed owner had started, since that could write after the verdict.
func (j *Judge[T]) endSurvivors() error {
	survivors, err := proc.EndSurvivors(j.store.ledger(j.State.Snapshot))
	for _, survivor := range survivors {
		what := fmt.Sprintf("process %d (%s), which the interrupted phase had left running,", survivor.PID, survivor.Name)
		note := what + " was ended"
		if !survivor.Ended {
			note = what + " could not be ended, and may still write to the worktree"
		}
		j.State.Warnings = append(j.State.Warnings, gates.Warning{Path: ".", Note: note})
	}
	return err
}
