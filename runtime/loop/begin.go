package loop

import (
	"context"
	"errors"
	"strings"

	"github.com/envgen/envgen/gates"
	"github.com/envgen/envgen/internal/system/environ"
	"github.com/envgen/envgen/internal/worktree"
	"github.com/envgen/envgen/runtime/envelope"
	"github.com/envgen/envgen/runtime/trace"
)

// Begin takes the snapshot and makes the first prompt. It ignores p.Session. A phase that cannot
// begin is recorded in the trace as failed.
func Begin[T any](ctx context.Context, kind *envelope.Kind[T], p Phase, custom ...CustomGate[T]) (*Steps[T], error) {
	p.Snapshots.Lifetime = worktree.UntilEnd
	return begin(ctx, kind, &p, custom)
}

func begin[T any](ctx context.Context, kind *envelope.Kind[T], p *Phase, custom []CustomGate[T]) (*Steps[T], error) {
	j := newJudge(ctx, kind, p, custom, newRecord(kind.Shape(), p))
	err := j.begin(ctx)
	if err == nil {
		return &Steps[T]{judge: j}, nil
	}
	if j.tree != nil && p.Since == "" {
		_ = j.tree.Release() // Nobody has its token, and one that stays expires by itself.
	}
	j.lock.Release()
	if errors.Is(err, ErrOwned) || errors.Is(err, ErrExists) {
		return nil, err
	}
	return nil, j.couldNotBegin(ctx, err)
}

// NotBegun records a phase that failed before Begin could be called, such as one whose spec does not
// load, lest an earlier success in p.Trace pass for its verdict. It returns cause, with any error of the trace.
func NotBegun(ctx context.Context, p Phase, cause error) error {
	return newJudge[envelope.Document](ctx, nil, &p, nil, newRecord(nil, &p)).couldNotBegin(ctx, cause)
}

func (j *judge[T]) couldNotBegin(ctx context.Context, cause error) error {
	cause = maskedError(j.mask, cause)
	reason := reasonNotBegun(ctx, cause)
	end := trace.Row{Type: trace.PhaseEnd, Reason: string(reason), Message: cause.Error()}
	if reason == Canceled {
		cause = withCause(ctx, cause)
	}
	err := j.write(j.startRow(), end)
	if err != nil && !strings.Contains(cause.Error(), err.Error()) {
		return errors.Join(cause, err)
	}
	return cause
}

func (j *judge[T]) begin(ctx context.Context) error {
	p := j.phase
	if err := errors.Join(p.validate(), ctx.Err(), environ.CheckNames(p.SecretEnv)); err != nil {
		return err
	}
	if err := j.openEnvelopeFile(ctx); err != nil {
		return err
	}
	if p.Since != "" {
		return j.beginAgain(ctx)
	}
	if p.ID != "" {
		records, err := storeOf(p)
		if err != nil {
			return err
		}
		reserved, err := records.reserve(p.ID)
		if err != nil {
			return err
		}
		defer reserved.Release()
	}
	return j.beginAfresh(ctx)
}

// beginAfresh takes a snapshot of its own.
func (j *judge[T]) beginAfresh(ctx context.Context) error {
	if err := j.settleTerms(); err != nil {
		return err
	}
	options := j.snapshotOptions()
	options.Protected = j.checker.Boundary.Protected
	options.Writes = j.checker.Boundary.Writes
	tree, err := worktree.Begin(ctx, j.dir(), options)
	if err != nil {
		return err
	}
	j.setTree(ctx, tree)
	if err := j.ownAndPreflight(); err != nil {
		return err
	}
	if err := j.checker.Prepare(j.track(ctx), (*gates.Phase)(tree)); err != nil {
		return err
	}
	return j.open()
}

// beginAgain goes on from an earlier try on the same snapshot, with fresh budgets.
func (j *judge[T]) beginAgain(ctx context.Context) error {
	tree, err := worktree.Resume(j.dir(), j.phase.Since, j.snapshotOptions())
	if err != nil {
		return err
	}
	j.setTree(ctx, tree)
	if err := adoptTerms(j.record, tree); err != nil {
		return err
	}
	if err := j.settleTerms(); err != nil {
		return err
	}
	if err := j.ownAndPreflight(); err != nil {
		return err
	}
	if err := errors.Join(ctx.Err(), j.endSurvivors(), tree.Reopen()); err != nil {
		return err
	}
	if err := j.takeOver(); err != nil {
		return err
	}
	return j.open()
}

// settleTerms finds the mistakes in the call before a snapshot is paid for. It then records the terms
// as they came out, so that they hold even for a later check that has another spec.
func (j *judge[T]) settleTerms() error {
	if err := j.setChecker(); err != nil {
		return err
	}
	if err := validateChecker(j.checker); err != nil {
		return err
	}
	j.record.Terms.Gates = append([]gates.Gate{}, j.checker.Gates...)
	j.record.Terms.Writes = j.checker.Boundary.Writes
	j.record.Terms.Protected = j.checker.Boundary.Protected
	return nil
}

func (j *judge[T]) ownAndPreflight() error {
	if err := j.own(storeBeside(j.tree), j.tree.Token()); err != nil {
		return err
	}
	return j.checker.Preflight((*gates.Phase)(j.tree))
}

// takeOver ends the earlier try. A reply to the same request that it did not get to judge is judged
// in this phase, and not paid for again.
func (j *judge[T]) takeOver() error {
	r := j.record
	earlier, err := recordOn(j.tree, newestPhase)
	if earlier == nil {
		return err
	}
	if earlier.Pending != nil && earlier.Kind == r.Kind && earlier.Settings.Request == r.Settings.Request {
		r.Pending = earlier.Pending
		r.Pending.Unprompted = true
		r.Session = earlier.Session
		r.Turns = 1
	}
	if earlier.ID == r.ID || earlier.done() {
		return nil
	}
	// The work has moved to this phase, so the earlier one must not come to a verdict of its own.
	ended := newResult[T]()
	ended.end(Canceled, "the phase "+r.ID+" took over")
	earlier.describe(&ended.Verdict)
	earlier.Last = &ended.Verdict
	earlier.Pending = nil
	earlier.Outbox = nil
	return j.store.save(earlier)
}

// open makes the first prompt, and records that the phase has begun.
func (j *judge[T]) open() (err error) {
	r := j.record
	howToEnd := strings.TrimSpace(j.checker.Prompt() + "\n" + j.postscript())
	if j.firstPrompt, err = j.phase.prompt(describeBoundary(j.checker.Boundary), howToEnd); err != nil {
		return err
	}
	r.Sent = []string{j.mask.Text(j.firstPrompt)}
	rows := []trace.Row{j.startRow(), {Type: trace.Prompt, Text: r.next()}}
	if r.Pending != nil {
		rows = append(rows, trace.Row{Type: trace.Reply, Turn: 1, Text: r.Pending.Text, Session: r.Session})
	} else if j.file != nil {
		if err := j.file.setAside(); err != nil {
			return err
		}
	}
	// The record is saved before the snapshot names it, and both before the trace names the snapshot.
	if err := j.store.save(r); err != nil {
		return err
	}
	pins := map[string]string{newestPhase: r.ID}
	if j.phase.Since == "" {
		pins[firstPhase] = r.ID
		pins[worktree.KindPin] = r.Kind
	}
	for name, value := range pins {
		if err := j.tree.Pin(name, []byte(value)); err != nil {
			return err
		}
	}
	return j.commit(rows...)
}
