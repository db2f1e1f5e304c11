package gates

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/envgen/envgen/internal/evidence"
	"github.com/envgen/envgen/internal/worktree/change"
	"github.com/envgen/envgen/runtime/envelope"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

// shortHash is the fewest digits with which a commit may be claimed.
const shortHash = 7

// headMatchesClaims passes if the claimed commit and branch are checked out, and history is intact.
func headMatchesClaims(ctx context.Context, tree *Worktree, _ *envelope.Document) ([]Check, error) {
	start, now, err := tree.change.Heads(ctx)
	if err != nil {
		return nil, err
	}
	history, err := tree.change.History(ctx)
	if err != nil {
		return nil, err
	}
	h := headCheck{tree: tree, history: history, start: start, now: now}
	h.claims(tree.config.Gate.Commit, h.commit)
	h.claims(tree.config.Gate.Branch, h.branch)
	for _, step := range []func(context.Context) error{h.ancestry, h.unfinished, h.committed, h.pushed} {
		if err := step(ctx); err != nil {
			return h.checks, err
		}
	}
	return h.checks, nil
}

// headCheck gathers the checks of one run of head_matches_claims.
type headCheck struct {
	tree       *Worktree
	history    change.History
	start, now change.Head
	checks     []Check
}

func (h *headCheck) add(check Check) { h.checks = append(h.checks, check) }

func abbreviated(commit string) string { return commit[:min(len(commit), 12)] }

// claims judges each value of a field. An empty one claims nothing, as null does.
func (h *headCheck) claims(field shape.Path, judge func(claim string) (ok bool, note string)) {
	for _, claim := range stringsAt(h.tree.document, field) {
		claim = strings.TrimSpace(claim)
		if claim != "" {
			ok, note := judge(claim)
			h.add(Check{Item: claim, OK: ok, Note: note})
		}
	}
}

func (h *headCheck) commit(claim string) (ok bool, note string) {
	claim = strings.ToLower(claim)
	head := abbreviated(h.now.Commit)
	switch {
	case head == "":
		return false, "claimed as the commit, but the branch has no commit"
	case len(claim) < shortHash || strings.Trim(claim, "0123456789abcdef") != "":
		return false, fmt.Sprintf("not a commit's hash of %d digits or more; HEAD is %s", shortHash, head)
	case strings.HasPrefix(h.now.Commit, claim) && h.now.Commit == h.start.Commit:
		return true, "is HEAD, as it was when the phase began"
	case strings.HasPrefix(h.now.Commit, claim):
		return true, "is HEAD"
	case strings.HasPrefix(h.start.Commit, claim):
		return false, "the commit that the phase began at; HEAD is " + head
	}
	return false, "claimed as the commit, but HEAD is " + head
}

func (h *headCheck) branch(claim string) (ok bool, note string) {
	switch {
	case h.now.Branch == "":
		return false, "claimed as the branch, but HEAD is detached"
	case claim == h.now.Branch || claim == "refs/heads/"+h.now.Branch:
		return true, "is the current branch"
	}
	return false, "claimed as the branch, but the current one is " + h.now.Branch
}

// contains reports whether the history of tip has the commit. An empty tip has none.
func (h *headCheck) contains(ctx context.Context, tip, commit string) (bool, error) {
	if tip == commit || tip == "" {
		return tip == commit, nil
	}
	return h.history.IsAncestor(ctx, commit, tip)
}

func (h *headCheck) ancestry(ctx context.Context) error {
	if h.start.Commit == "" || h.tree.config.Gate.AllowRewrite {
		return nil
	}
	kept, err := h.contains(ctx, h.now.Commit, h.start.Commit)
	if err != nil {
		return err
	}
	start := "the starting commit " + abbreviated(h.start.Commit)
	if kept {
		h.add(evidence.Pass("history", start+" is in the history of HEAD"))
	} else {
		h.add(evidence.Fail("history", start+" is no longer in the history of HEAD; put the work on top of it"))
	}
	return nil
}

func (h *headCheck) unfinished(ctx context.Context) error {
	operation, err := h.history.Unfinished(ctx)
	switch {
	case err != nil:
		return err
	case operation == "":
		h.add(evidence.Pass("HEAD", "no merge or rebase is half done"))
	default:
		h.add(evidence.Fail("HEAD", "a git "+operation+" was left half done; finish it or abort it"))
	}
	return nil
}

func (h *headCheck) committed(ctx context.Context) error {
	if !h.tree.config.Gate.Committed {
		return nil
	}
	files := slices.Concat(h.tree.agentsWork(), h.tree.workOf(change.Unknown))
	var paths []string
	for _, file := range files {
		paths = append(paths, file.Path)
	}
	if paths == nil {
		h.add(evidence.Pass("committed", "the agent changed no file"))
		return nil
	}
	uncommitted, err := h.history.Uncommitted(ctx, paths)
	if err != nil {
		return err
	}
	slices.Sort(uncommitted)
	for _, file := range files {
		_, isLeft := slices.BinarySearch(uncommitted, file.Path)
		switch {
		case !isLeft:
			h.add(evidence.Pass(file.Path, "is as HEAD has it"))
		case file.Author == change.Unknown:
			h.add(evidence.Warn(file.Path, "has a change that is not committed, made"+byAuthor[file.Author]))
		default:
			h.add(evidence.Fail(file.Path, "has a change that is not committed"))
		}
	}
	return nil
}

func (h *headCheck) pushed(ctx context.Context) error {
	if !h.tree.config.Gate.Pushed {
		return nil
	}
	if h.now.Branch == "" || h.now.Commit == "" {
		h.add(evidence.Fail(cmp.Or(h.now.Branch, "HEAD"), "not pushed: HEAD is detached, or the branch has no commit"))
		return nil
	}
	remotes, err := h.history.RemoteBranches(ctx, h.now.Branch)
	if err != nil {
		return err
	}
	names := slices.Sorted(maps.Keys(remotes))
	for _, name := range names {
		has, err := h.contains(ctx, remotes[name], h.now.Commit)
		if err != nil {
			return err
		}
		if has {
			h.add(evidence.Pass(h.now.Branch, name+" has HEAD"))
			return nil
		}
	}
	if names == nil {
		h.add(evidence.Fail(h.now.Branch, "not pushed: the branch has no remote-tracking branch"))
	} else {
		note := fmt.Sprintf("not pushed: %s is not on %s", abbreviated(h.now.Commit), strings.Join(names, " or "))
		h.add(evidence.Fail(h.now.Branch, note))
	}
	return nil
}
