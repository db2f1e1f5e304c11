package builtin

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/envgen/envgen/internal/judging/gate"
	"github.com/envgen/envgen/internal/worktree/change"
)

// shortHash is the fewest digits with which a commit may be claimed.
const shortHash = 7

var headMatchesClaims = gate.Definition{
	Name: "head_matches_claims", Revision: 2, NeedsChange: true,
	Doc: "The claimed commit and branch are checked out, and history is intact.",
	Options: []gate.Option{
		{Name: "commit", Type: gate.Field, Holds: gate.String, Doc: "The field that claims the commit at HEAD, with 7 digits or more."},
		{Name: "branch", Type: gate.Field, Holds: gate.String, Doc: "The field that claims the current branch."},
		{Name: "committed", Type: gate.Flag, Doc: "Whether all of the agent's work must be committed."},
		{Name: "pushed", Type: gate.Flag, Doc: "Whether the remote-tracking branch must have HEAD."},
		{Name: "allow_rewrite", Type: gate.Flag, Doc: "Whether the starting commit may be amended, rebased or left behind."},
	},
	Describe: func(c gate.Config, code func(string) string) string {
		var sentences []string
		if path := c.Path("commit"); path != nil {
			sentences = append(sentences, code(path.String())+", if given, is the hash of HEAD.")
		}
		if path := c.Path("branch"); path != nil {
			sentences = append(sentences, code(path.String())+", if given, is the current branch.")
		}
		if c.Flag("committed") {
			sentences = append(sentences, "All of the work is committed.")
		}
		if c.Flag("pushed") {
			sentences = append(sentences, "HEAD is pushed.")
		}
		if !c.Flag("allow_rewrite") {
			sentences = append(sentences, "The starting commit stays in the history.")
		}
		return strings.Join(append(sentences, "No merge or rebase is left half done."), " ")
	},
	Advice: "Finish what is left to commit or push, if your task allows it. Then report the commit and the branch as git prints them.",
	Run:    checkHead,
}

func checkHead(ctx context.Context, in *gate.Input) ([]gate.Check, error) {
	start, now, err := in.Change.Heads(ctx)
	if err != nil {
		return nil, err
	}
	history, err := in.Change.History(ctx)
	if err != nil {
		return nil, err
	}
	h := headCheck{in: in, history: history, start: start, now: now}
	h.claims("commit", h.commit)
	h.claims("branch", h.branch)
	for _, step := range []func(context.Context) error{h.ancestry, h.unfinished, h.committed, h.pushed} {
		if err := step(ctx); err != nil {
			return h.checks, err
		}
	}
	return h.checks, nil
}

// headCheck gathers the checks of one run of head_matches_claims.
type headCheck struct {
	in         *gate.Input
	history    change.History
	start, now change.Head
	checks     []gate.Check
}

func (h *headCheck) add(check gate.Check) { h.checks = append(h.checks, check) }

func abbreviated(commit string) string { return commit[:min(len(commit), 12)] }

// claims judges each value of an option's field. An empty one claims nothing, as null does.
func (h *headCheck) claims(option string, judge func(claim string) (ok bool, note string)) {
	for _, claim := range h.in.Claims(option) {
		if claim = strings.TrimSpace(claim); claim != "" {
			ok, note := judge(claim)
			h.add(gate.Check{Item: claim, OK: ok, Note: note})
		}
	}
}

func (h *headCheck) commit(claim string) (ok bool, note string) {
	claim, head := strings.ToLower(claim), abbreviated(h.now.Commit)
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
	if h.start.Commit == "" || h.in.Flag("allow_rewrite") {
		return nil
	}
	kept, err := h.contains(ctx, h.now.Commit, h.start.Commit)
	if err != nil {
		return err
	}
	start := "the starting commit " + abbreviated(h.start.Commit)
	if kept {
		h.add(gate.Pass("history", start+" is in the history of HEAD"))
	} else {
		h.add(gate.Fail("history", start+" is no longer in the history of HEAD; put the work on top of it"))
	}
	return nil
}

func (h *headCheck) unfinished(ctx context.Context) error {
	operation, err := h.history.Unfinished(ctx)
	switch {
	case err != nil:
		return err
	case operation == "":
		h.add(gate.Pass("HEAD", "no merge or rebase is half done"))
	default:
		h.add(gate.Fail("HEAD", "a git "+operation+" was left half done; finish it or abort it"))
	}
	return nil
}

func (h *headCheck) committed(ctx context.Context) error {
	if !h.in.Flag("committed") {
		return nil
	}
	var paths []string
	for _, file := range h.in.AgentsWork() {
		paths = append(paths, file.Path)
	}
	if paths == nil {
		h.add(gate.Pass("committed", "the agent changed no file"))
		return nil
	}
	uncommitted, err := h.history.Uncommitted(ctx, paths)
	if err != nil {
		return err
	}
	slices.Sort(uncommitted)
	for _, path := range paths {
		if _, left := slices.BinarySearch(uncommitted, path); left {
			h.add(gate.Fail(path, "has a change that is not committed"))
		} else {
			h.add(gate.Pass(path, "is as HEAD has it"))
		}
	}
	return nil
}

func (h *headCheck) pushed(ctx context.Context) error {
	if !h.in.Flag("pushed") {
		return nil
	}
	if h.now.Branch == "" || h.now.Commit == "" {
		h.add(gate.Fail(cmp.Or(h.now.Branch, "HEAD"), "not pushed: HEAD is detached, or the branch has no commit"))
		return nil
	}
	remotes, err := h.history.RemoteBranches(ctx, h.now.Branch)
	if err != nil {
		return err
	}
	names := slices.Sorted(maps.Keys(remotes))
	for _, name := range names {
		if has, err := h.contains(ctx, remotes[name], h.now.Commit); err != nil {
			return err
		} else if has {
			h.add(gate.Pass(h.now.Branch, name+" has HEAD"))
			return nil
		}
	}
	if names == nil {
		h.add(gate.Fail(h.now.Branch, "not pushed: the branch has no remote-tracking branch"))
	} else {
		h.add(gate.Fail(h.now.Branch, fmt.Sprintf("not pushed: %s is not on %s", abbreviated(h.now.Commit), strings.Join(names, " or "))))
	}
	return nil
}
