package author

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/envgen/envgen/internal/git/gitrepo"
	"github.com/envgen/envgen/internal/worktree/scan"
)

// This file decides which commits are other people's. Names and dates say nothing, since the agent
// commits under the person's name and can set any date. The refs at the snapshot say which commits
// were there, and the reflogs say which were made here, which were fetched, and how HEAD reached them.

// provenance is what other people's commits have added to one repository's HEAD.
type provenance struct {
	// tips are the newest of those commits, in the order of their arrival.
	tips []string
	// theirs has all of those commits.
	theirs map[string]bool
	// ownBelow are the agent's commits among the ancestors of the tips.
	ownBelow []gitrepo.Commit
	// results are the commits at which HEAD stood after each merge, pull or rebase.
	results []string
	// elsewhere are the agent's commits that HEAD does not have. A squash merge brings one back under another id.
	elsewhere []gitrepo.Commit
}

// headHistory is how one repository's HEAD has moved since the snapshot.
type headHistory struct {
	repo *scan.Repo
	then scan.RepoInfo
	// heads are HEAD and what a merge is adding to it, and starts are the same at the snapshot.
	heads, starts []string
	moves         []gitrepo.Move
	// erased is set if the agent has emptied the reflogs, which then say nothing of what it made.
	erased bool
}

func findProvenance(ctx context.Context, m *scan.Manifest, r *scan.Repo, earlier map[string]bool) (provenance, error) {
	var found provenance
	then := m.Repos[m.Owner(r.Mount)]
	h := headHistory{
		repo:   r,
		then:   then,
		heads:  append(r.Unfinished().Merging, r.Head),
		starts: append(slices.Clip(then.Past.Operation.Merging), then.Head),
	}
	if slices.Equal(h.heads, h.starts) {
		return found, nil
	}
	moves, err := r.Git.HeadLog(ctx)
	if err != nil {
		return found, err
	}
	h.moves = then.Past.Mark.After(moves)
	h.erased = then.Past.Mark.WasErased(moves)
	found.theirs, found.results, err = h.brought(ctx)
	if err != nil || len(found.theirs) == 0 {
		return found, err
	}
	refs, err := m.Refs(then.Past)
	if err != nil {
		return found, err
	}
	own, err := h.ownCommits(ctx, slices.AppendSeq(slices.Clone(h.starts), maps.Values(refs)))
	if err != nil {
		return found, err
	}
	maps.Copy(own, earlier)
	fresh, err := r.Git.Commits(ctx, h.heads, h.starts)
	found.sort(fresh, own)
	found.elsewhere = slices.DeleteFunc(h.committedByHand(), func(commit gitrepo.Commit) bool { return own[commit.ID] })
	return found, err
}

// sort finds the tips, and the agent's commits below them, among the commits that are new to HEAD.
func (p *provenance) sort(fresh []gitrepo.Commit, own map[string]bool) {
	belowTip := map[string]bool{}
	for _, commit := range fresh {
		switch {
		case own[commit.ID] && belowTip[commit.ID]:
			p.ownBelow = append(p.ownBelow, commit)
		case !own[commit.ID] && !belowTip[commit.ID] && p.theirs[commit.ID]:
			p.tips = append(p.tips, commit.ID)
			belowTip[commit.ID] = true
		}
		for _, parent := range commit.Parents {
			belowTip[parent] = belowTip[parent] || belowTip[commit.ID]
		}
	}
	slices.Reverse(p.tips)
}

// committedByHand returns what git commit made in this phase. Each commit has the one that HEAD was at
// as its only parent, so that an amended commit shows only what was amended.
func (h headHistory) committedByHand() (commits []gitrepo.Commit) {
	previous := h.then.Head
	for _, move := range h.moves {
		if commitsByHand.MatchString(move.Message) {
			commits = append(commits, gitrepo.Commit{ID: move.To, Parents: []string{previous}})
		}
		previous = move.To
	}
	return commits
}

// brought returns the commits that a merge, a pull or a rebase added to HEAD, whoever made them.
func (h headHistory) brought(ctx context.Context) (commits map[string]bool, results []string, err error) {
	commits = map[string]bool{}
	add := func(from []string, not string) {
		added, failed := h.repo.Git.Commits(ctx, from, append(slices.Clip(h.starts), not))
		for _, commit := range added {
			commits[commit.ID] = true
		}
		err = cmp.Or(err, failed)
	}
	hasStart := func(commit string) bool {
		has, _ := isAncestor(ctx, h.repo, h.then.Head, commit)
		return has
	}
	previous := h.then.Head
	for _, move := range h.moves {
		if strings.Contains(move.Message, "(finish): ") {
			results = append(results, move.To)
		}
		if bringsCommits.MatchString(move.Message) && !replaysCommit.MatchString(move.Message) {
			// To check out another branch and merge the first into it gives what merging the other way does.
			if previous != h.then.Head && !hasStart(previous) && hasStart(move.To) {
				previous = ""
			}
			add([]string{move.To}, previous)
			results = append(results, move.To)
		}
		previous = move.To
	}
	// Without a reflog, a branch that has only grown is taken to have been merged into.
	head := h.repo.Head
	if previous != head && h.repo.Branch == h.then.Branch && hasStart(head) {
		add([]string{head}, "")
	}
	if merging := h.heads[:len(h.heads)-1]; len(merging) > 0 {
		add(merging, head)
	}
	return commits, results, err
}

// ownCommits returns the ancestors of HEAD that were not there at the snapshot and were not fetched,
// or were fetched only after they had been made here.
func (h headHistory) ownCommits(ctx context.Context, known []string) (map[string]bool, error) {
	own := map[string]bool{}
	unknown, err := h.repo.Git.Commits(ctx, h.heads, known)
	if err != nil || len(unknown) == 0 {
		return own, err
	}
	came, err := readOrigins(ctx, h.repo)
	if err != nil {
		return nil, err
	}
	if h.erased {
		clear(came.fetched)
	}
	notFetched, err := h.repo.Git.Commits(ctx, h.heads, slices.AppendSeq(known, maps.Keys(came.fetched)))
	for _, commit := range unknown {
		own[commit.ID] = came.made[commit.ID] || came.pushed[commit.ID] && !came.fetched[commit.ID]
	}
	for _, commit := range notFetched {
		own[commit.ID] = true
	}
	return own, err
}
