package worktree

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/envgen/envgen/internal/worktree/change"
	"github.com/envgen/envgen/internal/worktree/pattern"
	snapshot "github.com/envgen/envgen/internal/worktree/scan"
	"github.com/envgen/envgen/runtime/trace"
)

// Boundary says where an agent may write. An entry is a glob, a file or a folder, from the worktree
// or as an absolute path inside it. One that starts with ! excludes.
type Boundary struct {
	// Writes is nil for anywhere, and empty for nowhere.
	Writes []string
	// Protected wins over Writes. What Begin was told to protect stays protected too.
	Protected []string
	// Revert puts each violation back to its state at the snapshot, and sets aside what the agent wrote.
	Revert bool
}

// Violation is one path that was changed against the boundary.
type Violation = trace.Violation

// Enforce checks the boundary alone, and gives no warnings; Settle and Checker.Run do it too.
// Where it cannot see the changes, a boundary that restricts anything gives one violation, of ".".
// To enforce after ctx was cancelled, pass context.WithoutCancel(ctx).
func (p *Phase) Enforce(ctx context.Context, boundary Boundary) ([]Violation, error) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	rules, err := p.rulesFor(boundary)
	if err != nil {
		return nil, err
	}
	var diff *snapshot.Diff
	if rules.restrict() && p.SeesChanges() {
		if diff, err = p.diff(ctx, rules); err != nil {
			return nil, err
		}
	}
	e := p.newEnforcement(rules, diff)
	defer p.snapshot.RevertsTold()
	err = e.run(ctx, diff)
	return e.violations(), err
}

// maxRounds bounds a revert. Putting back an ignore file can bring more violations to light.
const maxRounds = 8

// enforcement is the work of holding a worktree to a boundary once.
type enforcement struct {
	*Phase
	rules *rules
	// latest is the newest comparison. It is nil for a plain folder.
	latest   *snapshot.Diff
	found    map[string]*breach
	stranded []snapshot.Stranded
}

// breach is a change against the boundary while it is being dealt with.
type breach struct {
	snapshot.Change
	ruling
	outcome                       snapshot.Outcome
	tried, reverted, undoneByGate bool
}

func (p *Phase) newEnforcement(rules *rules, latest *snapshot.Diff) *enforcement {
	return &enforcement{Phase: p, rules: rules, latest: latest, found: map[string]*breach{}}
}

// run judges the latest comparison and the one from before the gates, and reverts if the rules say so.
func (e *enforcement) run(ctx context.Context, beforeGates *snapshot.Diff) error {
	if !e.rules.restrict() || e.latest == nil {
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
		after, err := e.diff(ctx, e.rules)
		if err != nil {
			return err
		}
		e.latest, pending = after, e.addBreaches(after)
		for _, b := range e.found {
			now := after.Find(b.Path)
			b.reverted = b.tried && b.outcome.Err == nil && (now == nil || now.How == "" || now.Author == change.OthersCommits || now.Author == change.Unknown)
		}
	}
	return nil
}

// addBreaches notes the diff's breaches, and returns those that are new and that a revert may undo.
func (e *enforcement) addBreaches(diff *snapshot.Diff) (added []*breach) {
	for i := range diff.Changes {
		changed := &diff.Changes[i]
		if e.found[changed.Path] != nil {
			continue
		}
		b := &breach{Change: *changed, ruling: e.ruleOnChange(e.rules, diff, changed)}
		if b.rule != "" && (b.fails() || b.Author == change.GateCommand && b.How != change.Added) {
			if e.found[b.Path] = b; b.How != "" && b.Author != change.OtherPhase {
				added = append(added, b)
			}
		}
	}
	return added
}

// fails reports whether a breach is a violation, and not just a warning.
func (b *breach) fails() bool {
	switch b.Author {
	case change.Agent:
		return true
	case change.OtherPhase:
		return b.Disputed
	case change.GateCommand:
		// The agent's code runs inside a gate's command, and what it does to a protected file there
		// can be why the gate passes. A command's caches and ignored output are another matter.
		harmless := b.How == change.Added && b.protection == pattern.SweptCache || b.Ignored && b.protection == pattern.Swept
		return b.protection != pattern.None && !harmless
	}
	return false
}

func (e *enforcement) revert(ctx context.Context, breaches []*breach) error {
	changes := make([]snapshot.Change, len(breaches))
	for i, b := range breaches {
		changes[i] = b.Change
	}
	outcomes, stranded, err := e.latest.Revert(ctx, changes, func(path string) bool { return e.ruleOn(e.rules, path, false).rule != "" })
	for i, outcome := range outcomes {
		breaches[i].outcome, breaches[i].tried = outcome, true
	}
	e.stranded = append(e.stranded, stranded...)
	return err
}

func (e *enforcement) violations() []Violation {
	if e.rules.restrict() && e.latest == nil {
		return []Violation{{Path: ".", Note: "nothing verified the write boundary: " + ErrNoRepository.Error()}}
	}
	violations := []Violation{}
	for _, path := range slices.Sorted(maps.Keys(e.found)) {
		if b := e.found[path]; b.fails() {
			violations = append(violations, Violation{
				Path: path, Reverted: b.reverted, Note: b.note(), Kept: b.outcome.Kept, Staged: b.Staged, Committed: b.Committed,
			})
		}
	}
	return violations
}

// warn adds what the gates' commands did outside the boundary, and what a revert could not bring back.
func (e *enforcement) warn(w *warnings) {
	for _, path := range slices.Sorted(maps.Keys(e.found)) {
		if b := e.found[path]; b.Author == change.GateCommand && b.outcome.Kept != "" {
			w.list = append(w.list, Warning{Path: path, Note: b.note(), Kept: b.outcome.Kept})
		} else if b.Author == change.GateCommand {
			w.add("outside the boundary were changed "+byWhom[b.Author], path, b.note())
		}
	}
	for _, file := range e.stranded {
		if file.Path == "" {
			w.add("did not come back with their folder", file.From, "gone with its folder, and not put back: git ignores it, so "+file.Err.Error())
		} else {
			w.add("were moved and could not be moved back", file.Path, "moved here from "+file.From+", and left here: "+file.Err.Error())
		}
	}
}

func (b *breach) note() string {
	notes := []string{strings.TrimSpace(b.Describe()+" "+byWhom[b.Author]) + ", but " + b.rule}
	switch {
	case b.Author == change.OtherPhase:
		return notes[0] + "; nobody can tell whose change it is, so it was not reverted; if you did not make it, leave it as it is and say so"
	case b.undoneByGate:
		notes = append(notes, "a gate's command has undone that since")
	case b.outcome.Err != nil:
		notes = append(notes, "it could not be put back: "+b.outcome.Err.Error())
	case b.tried && !b.reverted:
		notes = append(notes, "it still differs after the revert")
	case b.reverted && b.outcome.MovedTo != "":
		notes = append(notes, "moved back to "+b.outcome.MovedTo)
	case b.reverted && b.How == change.Added:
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
