package loop

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/envgen/envgen/gates"
	"github.com/envgen/envgen/internal/suite/testfiles"
	"github.com/envgen/envgen/internal/worktree"
	"github.com/envgen/envgen/internal/worktree/change"
	"github.com/envgen/envgen/runtime/envelope"
	"github.com/envgen/envgen/runtime/trace"
)

// This file has what is different when a phase is one prompt of a longer session: a turn may only
// talk, and what has not passed stays open for the next.

// isIdle reports a turn at the keyboard that only talked. After a failed gate it is too late for that.
func (t *turn[T]) isIdle(ctx context.Context, refusal *envelope.Error) bool {
	r := t.record
	if !t.atKeyboard() || r.GatesSpent > 0 || !r.Pending.onlyTalks(t.kind.Shape(), refusal) {
		return false
	}
	scan, err := t.look(ctx)
	return err == nil && !didWork(scan)
}

// didWork reports whether the agent has changed anything since the prompt. Where changes cannot be
// seen, it may have.
func didWork(scan *worktree.Scan) bool {
	set := scan.Set()
	if set == nil || len(scan.ChangedInTurn()) > 0 {
		return true
	}
	// A change to an ignored file needs no claim, but can still break the boundary.
	return slices.ContainsFunc(scan.Violations(), func(violation gates.Violation) bool {
		file, _ := set.Find(violation.Path)
		return !file.Open
	})
}

// warnOfOthersTests names the test files that somebody else changed, in a turn at the keyboard that
// runs no tests gate. Those gates say so themselves.
func (t *turn[T]) warnOfOthersTests() error {
	const note = "is a test file that somebody else changed during the turn, and is taken as it is now"
	return t.warnOfTests(note, func(file trace.Change) bool { return file.Author == string(change.Other) })
}

// warnOfTestsSavedDuringGates names the tests that a person may have saved too late for the gates to see.
func (t *turn[T]) warnOfTestsSavedDuringGates() error {
	const note = "is a test file that changed while the gates ran, so they may not have seen it as it is now"
	return t.warnOfTests(note, func(file trace.Change) bool {
		return file.Author == string(change.GateCommand) && testfiles.IsSource(file.Path)
	})
}

func (t *turn[T]) warnOfTests(note string, applies func(trace.Change) bool) error {
	if !t.atKeyboard() {
		return nil
	}
	isTest := testfiles.OfAny(t.kind.Shape().Contract.TestSuites, t.tree.Dir())
	var warnings []gates.Warning
	for _, file := range t.result.Changes {
		if applies(file) && isTest(file.Path) {
			warnings = append(warnings, gates.Warning{Path: file.Path, Note: note})
		}
	}
	t.result.Warnings = append(t.result.Warnings, warnings...)
	return t.write(t.ofTurn(warningRows(warnings)...)...)
}

// maxNamedChanges is how many files a correction names when it asks for an envelope.
const maxNamedChanges = 10

// changedFilesNote tells an agent why it is asked for an envelope, since it may not know that one of
// its commands wrote a file.
func (t *turn[T]) changedFilesNote(ctx context.Context) string {
	if t.session() == nil {
		return ""
	}
	scan, err := t.look(ctx)
	if err != nil {
		return "" // The correction does its job without the names.
	}
	// An open file that this turn has put back is among the second only.
	changed := slices.Compact(slices.Sorted(slices.Values(append(scan.Changed(), scan.ChangedInTurn()...))))
	if len(changed) == 0 {
		return ""
	}
	return t.mask.Text("\nYour work has changed " + quotedPaths(changed, maxNamedChanges) + ".\n")
}

// carryReverts keeps the reverts of all turns, since a person sees only the hook's last notice for sure.
func (t *turn[T]) carryReverts() {
	if t.session() == nil {
		return
	}
	for _, violation := range t.result.Boundary {
		if violation.Reverted {
			t.record.Reverted = append(t.record.Reverted, violation)
		}
	}
	t.result.Reverted = t.record.Reverted
}

// settleOpenWork closes the session's open work after a pass, and otherwise adds the phase's changes
// to it. This comes before the verdict is saved: if the process is killed in between, the next prompt
// finds a phase without a verdict, and does it again.
func (t *turn[T]) settleOpenWork(ctx context.Context) {
	if t.session() == nil {
		return
	}
	result := t.result
	var err error
	if result.OK {
		err = t.tree.CloseOpen()
	} else {
		err = t.leaveOpen(context.WithoutCancel(ctx))
	}
	t.record.Unsettled = err != nil
	if err != nil {
		result.fail(NotChecked, fmt.Errorf("save the open work: %w", err))
	}
}

func (t *turn[T]) leaveOpen(ctx context.Context) error {
	if !t.tree.SeesChanges() {
		return nil
	}
	if err := t.tree.LeaveOpen(ctx); err != nil {
		return err
	}
	open, err := t.tree.OpenFiles()
	if err != nil {
		return err
	}
	t.result.Open = nil
	for _, file := range open {
		t.result.Open = append(t.result.Open, t.mask.Text(file.Path))
	}
	return nil
}

// interrupt ends the phase as canceled and reverts nothing, since a person may have worked since.
func (j *judge[T]) interrupt(ctx context.Context, why string) *Result[T] {
	t := j.newTurn(nil)
	t.result.fail(Canceled, errors.New(why))
	j.record.Pending = nil
	return t.conclude(ctx)
}
