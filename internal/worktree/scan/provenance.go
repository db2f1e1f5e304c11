package scan

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/envgen/envgen/internal/git/gitrepo"
)

// This file decides which commits are other people's. Names and dates say nothing, since the agent
// commits under the person's name and can set any date. The refs at the snapshot say which commits
// were there, and the reflogs say which were made here, which were fetched, and how HEAD reached them.

// readHistory notes what a later comparison needs to tell which commits were there.
func (s *Snapshot) readHistory(ctx context.Context, r *repo) (then pastHistory, err error) {
	refs, err := r.Refs(ctx)
	if err != nil {
		return then, err
	}
	log, err := r.HeadLog(ctx)
	if err != nil {
		return then, err
	}
	then.Mark = markOf(log)
	if !s.Untracked {
		then.Operation = r.Unfinished()
		tips := slices.AppendSeq(r.Fetched(), maps.Values(refs))
		slices.Sort(tips)
		then.TipsPart, err = s.writePart([]byte(strings.Join(slices.Compact(tips), "\n")))
	}
	return then, err
}

// pastHistory is the state of a repository's history at the snapshot.
type pastHistory struct {
	// TipsPart lists what all the refs pointed at.
	TipsPart  string
	Mark      logMark
	Operation gitrepo.Operation
}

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

// inquiry is the work of finding the provenance of one repository.
type inquiry struct {
	*repo
	then repoInfo
	// heads are HEAD and what a merge is adding to it, and starts are the same at the snapshot.
	heads, starts []string
	moves         []gitrepo.Move
	// erased is set if the agent has emptied the reflogs, which then say nothing of what it made.
	erased bool
}

func (s *Snapshot) provenance(ctx context.Context, r *repo, then repoInfo) (found provenance, err error) {
	q := inquiry{repo: r, then: then, heads: append(r.Unfinished().Merging, r.repoInfo.Head), starts: append(slices.Clip(then.History.Operation.Merging), then.Head)}
	if slices.Equal(q.heads, q.starts) {
		return found, nil
	}
	log, err := r.HeadLog(ctx)
	if err != nil {
		return found, err
	}
	q.moves, q.erased = then.History.Mark.after(log), then.History.Mark.wasErased(log)
	if found.theirs, found.results, err = q.brought(ctx); err != nil || len(found.theirs) == 0 {
		return found, err
	}
	tips, err := s.readPart(then.History.TipsPart)
	if err != nil {
		return found, err
	}
	own, err := q.ownCommits(ctx, slices.Concat(strings.Fields(tips), q.starts))
	if err != nil {
		return found, err
	}
	fresh, err := r.Commits(ctx, q.heads, q.starts)
	belowTip := map[string]bool{}
	for _, commit := range fresh {
		switch {
		case own[commit.ID] && belowTip[commit.ID]:
			found.ownBelow = append(found.ownBelow, commit)
		case !own[commit.ID] && !belowTip[commit.ID] && found.theirs[commit.ID]:
			found.tips, belowTip[commit.ID] = append(found.tips, commit.ID), true
		}
		for _, parent := range commit.Parents {
			belowTip[parent] = belowTip[parent] || belowTip[commit.ID]
		}
	}
	slices.Reverse(found.tips)
	found.elsewhere = slices.DeleteFunc(q.committedByHand(), func(commit gitrepo.Commit) bool { return own[commit.ID] })
	return found, err
}

// committedByHand returns what git commit made in this phase. Each commit has the one that HEAD was at
// as its only parent, so that an amended commit shows only what was amended.
func (q inquiry) committedByHand() (commits []gitrepo.Commit) {
	previous := q.then.Head
	for _, move := range q.moves {
		if commitsByHand.MatchString(move.Message) {
			commits = append(commits, gitrepo.Commit{ID: move.To, Parents: []string{previous}})
		}
		previous = move.To
	}
	return commits
}

// brought returns the commits that a merge, a pull or a rebase added to HEAD, whoever made them.
func (q inquiry) brought(ctx context.Context) (commits map[string]bool, results []string, err error) {
	commits = map[string]bool{}
	add := func(from []string, not string) {
		added, failed := q.Commits(ctx, from, append(slices.Clip(q.starts), not))
		for _, commit := range added {
			commits[commit.ID] = true
		}
		if failed != nil {
			err = failed
		}
	}
	hasStart := func(commit string) bool {
		beyond, failed := q.Commits(ctx, []string{q.then.Head}, []string{commit})
		return failed == nil && len(beyond) == 0
	}
	head, previous := q.repoInfo.Head, q.then.Head
	for _, move := range q.moves {
		if strings.Contains(move.Message, "(finish): ") {
			results = append(results, move.To)
		}
		if bringsCommits.MatchString(move.Message) && !replaysCommit.MatchString(move.Message) {
			// To check out another branch and merge the first into it gives what merging the other way does.
			if previous != q.then.Head && !hasStart(previous) && hasStart(move.To) {
				previous = ""
			}
			add([]string{move.To}, previous)
			results = append(results, move.To)
		}
		previous = move.To
	}
	// Without a reflog, a branch that has only grown is taken to have been merged into.
	if previous != head && q.repoInfo.Branch == q.then.Branch && hasStart(head) {
		add([]string{head}, "")
	}
	if merging := q.heads[:len(q.heads)-1]; len(merging) > 0 {
		add(merging, head)
	}
	return commits, results, err
}

// ownCommits returns the ancestors of HEAD that were not there at the snapshot and were not fetched,
// or were fetched only after they had been made here.
func (q inquiry) ownCommits(ctx context.Context, known []string) (map[string]bool, error) {
	unknown, err := q.Commits(ctx, q.heads, known)
	if err != nil || len(unknown) == 0 {
		return nil, err
	}
	logs, err := q.AllLogs(ctx)
	if err != nil {
		return nil, err
	}
	made, pushed, fetched := map[string]bool{}, map[string]bool{}, map[string]bool{}
	for _, move := range logs {
		switch {
		case makesCommit.MatchString(move.Message) && move.Message != "cherry-pick: fast-forward", move.Ref == "refs/stash":
			made[move.To] = true
		case move.Message == "update by push":
			pushed[move.To] = true
		case isFetch(move):
			fetched[move.To] = true
		}
	}
	// Without a reflog, nothing would show that a fetched commit was made here.
	for _, id := range q.Fetched() {
		if !pushed[id] && len(logs) > 0 {
			fetched[id] = true
		}
	}
	maps.DeleteFunc(fetched, func(id string, _ bool) bool { return made[id] || q.erased })
	notFetched, err := q.Commits(ctx, q.heads, slices.AppendSeq(known, maps.Keys(fetched)))
	own := map[string]bool{}
	for _, commit := range unknown {
		own[commit.ID] = made[commit.ID] || pushed[commit.ID] && !fetched[commit.ID]
	}
	for _, commit := range notFetched {
		own[commit.ID] = true
	}
	return own, err
}
