package worktree

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/envgen/envgen/internal/worktree/author"
	"github.com/envgen/envgen/internal/worktree/change"
	"github.com/envgen/envgen/internal/worktree/pattern"
	"github.com/envgen/envgen/internal/worktree/restore"
	"github.com/envgen/envgen/internal/worktree/scan"
	"github.com/envgen/envgen/runtime/trace"
)

// Violation is one path that was changed against the boundary.
type Violation = trace.Violation

// maxRounds bounds a revert. Putting back an ignore file can bring more violations to light.
const maxRounds = 8

// enforcement is the work of holding a worktree to a boundary once.
type enforcement struct {
	*comparer
	// latest is the newest comparison. It is nil for a plain folder.
	latest *comparison
	// afterReverts are the comparisons that the enforcement has made itself.
	afterReverts []*comparison
	found        map[string]*breach
	stranded     []restore.Stranded
}

// breach is a change against the boundary while it is being dealt with.
type breach struct {
	*scan.Change
	ruling
	// fails tells a violation from what is only a warning.
	fails                         bool
	outcome                       restore.Outcome
	tried, reverted, undoneByGate bool
}

func newEnforcement(c *comparer, latest *comparison) *enforcement {
	return &enforcement{comparer: c, latest: latest, found: map[string]*breach{}}
}

// close says that the caller has all the outcomes, and will tell the person.
func (e *enforcement) close() {
	e.phase.journal.Told()
	for _, compared := range e.afterReverts {
		compared.Close()
	}
}

// run judges the latest comparison and the one from before the gates, and reverts if the rules say so.
func (e *enforcement) run(ctx context.Context, beforeGates *comparison) error {
	if e.latest == nil {
		return nil
	}
	pending := e.addBreaches(e.latest)
	// The gates ran on these, even if a gate's command has undone them since.
	for _, undone := range e.addBreaches(beforeGates) {
		undone.undoneByGate = true
	}
	// A revert that has begun is finished, so that no interrupt leaves it half done.
	ctx = context.WithoutCancel(ctx)
	for round := 0; e.rules.Revert && len(pending) > 0 && round < maxRounds; round++ {
		if err := e.revert(ctx, pending); err != nil {
			return err
		}
		after, err := e.compare(ctx, nil)
		if err != nil {
			return err
		}
		e.latest = after
		e.afterReverts = append(e.afterReverts, after)
		pending = e.addBreaches(after)
		for _, b := range e.found {
			now := after.Find(b.Path)
			isBack := now == nil || now.How == "" || now.Author == change.OthersCommits || now.Author == change.Unknown
			b.reverted = b.tried && b.outcome.Err == nil && isBack
		}
	}
	return nil
}

// addBreaches notes a comparison's breaches, and returns those that are new and that a revert may undo.
func (e *enforcement) addBreaches(compared *comparison) (added []*breach) {
	for _, changed := range compared.Changes() {
		b := &breach{Change: changed, ruling: e.rules.onChange(compared, changed)}
		if b.rule == "" || e.found[b.Path] != nil {
			continue
		}
		b.fails = e.isViolation(b)
		harmedByGate := b.Author == change.GateCommand && (b.How != change.Added || b.harms())
		if !b.fails && !harmedByGate {
			continue
		}
		e.found[b.Path] = b
		if b.How != "" && b.Author != change.OtherPhase {
			added = append(added, b)
		}
	}
	return added
}

func (e *enforcement) isViolation(b *breach) bool {
	switch b.Author {
	case change.Agent:
		return true
	case change.OtherPhase:
		return b.Disputed
	case change.GateCommand:
		// The agent's code runs inside a gate's command, and what it does to a protected file there
		// can be why the gate passes.
		return b.harms() && !e.phase.PersonMayWrite()
	}
	return false
}

// harms tells a write to a protected file from a command's caches and its ignored output.
func (b *breach) harms() bool {
	isCache := b.How == change.Added && b.protection == pattern.SweptCache
	isOutput := b.Ignored && b.protection == pattern.Swept
	return b.protection != pattern.None && !isCache && !isOutput
}

func (e *enforcement) revert(ctx context.Context, breaches []*breach) error {
	changes := make([]*scan.Change, len(breaches))
	for i, b := range breaches {
		changes[i] = b.Change
		// What lies under this turn's change may be a person's, and stays.
		if b.OpenAuthor == change.Unknown && b.InTurn != nil && b.InTurn.How != "" {
			changes[i] = b.InTurn
		}
	}
	outcomes, stranded, err := restore.Revert(ctx, e.latest.Diff, changes, e.rules.forbids, e.phase.journal)
	e.stranded = append(e.stranded, stranded...)
	var unrecognised []string
	for i, outcome := range outcomes {
		breaches[i].outcome = outcome
		breaches[i].tried = true
		if outcome.Unrecognised {
			unrecognised = append(unrecognised, breaches[i].Path)
		}
	}
	return errors.Join(err, e.noteRestored(ctx, unrecognised))
}

func (e *enforcement) noteRestored(ctx context.Context, paths []string) error {
	if len(paths) == 0 {
		return nil
	}
	records := e.phase.snapshot.Records
	ledger := author.Ledger{}
	if err := records.ReadIfThere(ledgerRecord, &ledger); err != nil {
		return err
	}
	for _, path := range paths {
		ledger.NoteRestored(ctx, e.latest.Then, path)
	}
	return records.Write(ledgerRecord, ledger)
}

// violations gives one violation, of ".", if the changes cannot be seen and the boundary restricts anything.
func (e *enforcement) violations() []Violation {
	if e.rules.restrict() && e.latest == nil {
		return []Violation{{Path: ".", Note: "nothing verified the write boundary: " + ErrNoRepository.Error()}}
	}
	violations := []Violation{}
	for _, path := range slices.Sorted(maps.Keys(e.found)) {
		if b := e.found[path]; b.fails {
			violations = append(violations, Violation{
				Path: path, Reverted: b.reverted, Note: b.note(), Kept: b.outcome.Kept,
				Staged: b.Staged, Committed: b.Committed,
			})
		}
	}
	return violations
}

// warn adds what the gates' commands did outside the boundary, and what a revert could not bring back.
func (e *enforcement) warn(w *warnings) {
	for _, path := range slices.Sorted(maps.Keys(e.found)) {
		if b := e.found[path]; b.Author == change.GateCommand {
			w.add(Warning{Path: path, Note: b.note(), Kept: b.outcome.Kept, Cause: causeOutside + byWhom[b.Author]})
		}
	}
	for _, file := range e.stranded {
		if file.Path == "" {
			const note = "gone with its folder, and not put back, since git ignores it"
			w.add(Warning{Path: file.From, Note: note, Cause: "did not come back with their folder"})
		} else {
			note := "moved here from " + file.From + ", and left here: " + file.Err.Error()
			w.add(Warning{Path: file.Path, Note: note, Cause: "were moved and could not be moved back"})
		}
	}
}

func (b *breach) note() string {
	notes := []string{describe(b.Change) + ", but " + b.rule}
	switch {
	case b.Author == change.OtherPhase:
		return notes[0] + "; nobody can tell whose change it is, so it was not reverted; " +
			"if you did not make it, leave it as it is and say so"
	case b.undoneByGate:
		notes = append(notes, "a gate's command has undone that since")
	case b.outcome.Err != nil:
		notes = append(notes, "it could not be put back: "+b.outcome.Err.Error())
	case b.tried && !b.reverted:
		notes = append(notes, "it still differs after the revert")
	case b.reverted && b.outcome.MovedTo != "":
		notes = append(notes, "moved back to "+b.outcome.MovedTo)
	case b.reverted && b.How == change.Added && b.OpenAuthor != change.Unknown:
		notes = append(notes, "removed")
	case b.reverted && b.outcome.Inexact:
		notes = append(notes, "put back as it was, but with LF for its mixed line endings")
	case b.reverted:
		notes = append(notes, "put back as it was")
	}
	if b.outcome.Kept != "" {
		notes = append(notes, "what was written is kept in "+b.outcome.Kept)
	}
	if b.outcome.Displaced != "" {
		notes = append(notes, "what stood in its folder's place is kept in "+b.outcome.Displaced)
	}
	if b.Committed {
		notes = append(notes, "this fails until HEAD no longer has the change")
	} else if b.Staged {
		notes = append(notes, "this fails until the change is unstaged")
	}
	return strings.Join(notes, "; ")
}
