package gates

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/envgen/envgen/gates/internal/snapshot"
	"github.com/envgen/envgen/internal/judging/change"
)

// Boundary says where an agent may write. Globs start at the worktree, and dir/ is all below dir.
type Boundary struct {
	// Writes is nil for anywhere, and empty for nowhere.
	Writes []string
	// Protected wins over Writes. What Begin was told to protect stays protected too.
	Protected []string
	// Revert puts each violation back to its state at the snapshot, and sets aside what the agent wrote.
	Revert bool
}

// Violation is one path that was changed against the boundary.
type Violation struct {
	Path string `json:"path"`
	// Reverted says that this check put the file back.
	Reverted bool `json:"reverted"`
	// Note says what was done to the file, which rule forbids it, and what remains to be done.
	Note string `json:"note"`
	// Kept is where the revert put what the agent had written.
	Kept string `json:"kept,omitempty"`
	// Staged and Committed say that the index or HEAD holds the change. No revert undoes that.
	Staged    bool `json:"staged,omitempty"`
	Committed bool `json:"committed,omitempty"`
}

// rules are a compiled Boundary.
type rules struct {
	Boundary
	writes, protected globs
}

func (b Boundary) compile(pinned []string) (*rules, error) {
	writes, badWrites := compileGlobs("writes", b.Writes)
	protected, badProtected := compileProtected(slices.Compact(slices.Sorted(slices.Values(slices.Concat(b.Protected, pinned)))))
	return &rules{b, writes, protected}, errors.Join(badWrites, badProtected)
}

func (p *Phase) rulesFor(b Boundary) (*rules, error) { return b.compile(p.snapshot.Protected) }

func (r *rules) restrict() bool { return r.Writes != nil || len(r.protected) > 0 }

// forbids returns the rule that a write to path breaks, or "". A folder is judged as a file in it would be.
func (r *rules) forbids(path string, isFolder bool) string {
	find := func(in globs) string {
		if found := in.find(path); found != "" || !isFolder {
			return found
		}
		return in.find(path + "/.git")
	}
	switch protected := find(r.protected); {
	case protected != "":
		return "it is protected (" + protected + ")"
	case r.Writes == nil || find(r.writes) != "":
		return ""
	case len(r.Writes) == 0:
		return "this phase is read-only"
	}
	return "this phase may write only " + strings.Join(r.Writes, ", ")
}

// Allows reports whether a boundary lets the agent write a file, named by its slash path from the
// worktree. It looks at no file. A boundary with a bad glob allows nothing.
func (p *Phase) Allows(boundary Boundary, path string) bool {
	rules, err := p.rulesFor(boundary)
	return err == nil && rules.forbids(path, false) == ""
}

// Enforce checks the boundary alone, for a turn that gave no envelope; Checker.Run does it too.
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
	return p.enforce(ctx, rules, diff, diff)
}

// maxRounds bounds a revert. Putting back an ignore file can bring more violations to light.
const maxRounds = 8

// enforce judges the diffs from before and after the gates.
func (p *Phase) enforce(ctx context.Context, rules *rules, before, after *snapshot.Diff) ([]Violation, error) {
	switch {
	case !rules.restrict():
		return []Violation{}, nil
	case after == nil:
		return []Violation{{Path: ".", Note: "nothing verified the write boundary: " + ErrNoRepository.Error()}}, nil
	}
	found := map[string]*breach{}
	pending := p.addBreaches(found, rules, after)
	// The gates ran on these, even if a gate's command has undone them since.
	for _, undone := range p.addBreaches(found, rules, before) {
		undone.undoneByGate = true
	}
	var err error
	// A revert that has begun is finished, so that no interrupt leaves it half done.
	ctx = context.WithoutCancel(ctx)
	for round := 0; rules.Revert && len(pending) > 0 && round < maxRounds && err == nil; round++ {
		if err = p.revert(ctx, pending); err == nil {
			after, err = p.diff(ctx, rules)
		}
		if err == nil {
			pending = p.addBreaches(found, rules, after)
			for _, b := range found {
				now := after.Find(b.Path)
				b.reverted = b.tried && b.outcome.Err == nil && (now == nil || now.How == "")
			}
		}
	}
	violations := make([]Violation, 0, len(found))
	for _, path := range slices.Sorted(maps.Keys(found)) {
		violations = append(violations, found[path].violation())
	}
	return violations, err
}

// breach is a violation while it is being dealt with.
type breach struct {
	snapshot.Change
	rule                          string
	outcome                       snapshot.Outcome
	tried, reverted, undoneByGate bool
}

// addBreaches adds the diff's violations to found, and returns those that are new and touch a file.
func (p *Phase) addBreaches(found map[string]*breach, rules *rules, diff *snapshot.Diff) (added []*breach) {
	for i := range diff.Changes {
		change := &diff.Changes[i]
		if found[change.Path] != nil || !p.blames(change) {
			continue
		}
		if rule := rules.forbids(change.Path, diff.IsSubmodule(change) || change.IsFolder()); rule != "" {
			if found[change.Path] = (&breach{Change: *change, rule: rule}); change.How != "" {
				added = append(added, found[change.Path])
			}
		}
	}
	return added
}

func (p *Phase) revert(ctx context.Context, breaches []*breach) error {
	changes := make([]snapshot.Change, len(breaches))
	for i, b := range breaches {
		changes[i] = b.Change
	}
	outcomes, err := p.snapshot.Revert(ctx, changes)
	for i, outcome := range outcomes {
		breaches[i].outcome, breaches[i].tried = outcome, true
	}
	return err
}

func (b *breach) violation() Violation {
	notes := []string{b.Describe() + ", but " + b.rule}
	switch {
	case b.undoneByGate:
		notes = append(notes, "a gate's command has undone that since")
	case b.outcome.Err != nil:
		notes = append(notes, "it could not be put back: "+b.outcome.Err.Error())
	case b.tried && !b.reverted:
		notes = append(notes, "it still differs after the revert")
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
	return Violation{
		Path: b.Path, Reverted: b.reverted, Note: strings.Join(notes, "; "),
		Kept: b.outcome.Kept, Staged: b.Staged, Committed: b.Committed,
	}
}
