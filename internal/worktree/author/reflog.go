package author

import (
	"context"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/envgen/envgen/internal/git/gitrepo"
	"github.com/envgen/envgen/internal/worktree/scan"
)

var (
	// makesCommit matches the reflog messages of the commands that make a commit.
	makesCommit = regexp.MustCompile(`^(commit|revert|am)\b|^cherry-pick: |: Merge made by|` +
		`^(rebase|pull)[^:]*\((pick|continue|reword|edit|squash|fixup|merge)\): `)
	// bringsCommits matches those of a merge, a pull and the start of a rebase.
	bringsCommits = regexp.MustCompile(`^(merge|pull)\b|^commit \(merge\)|^initial pull|` +
		`^rebase[^:]*(\(start\): |: checkout |: fast-forward)`)
	replaysCommit = regexp.MustCompile(`^[^:]*\((pick|continue|reword|edit|squash|fixup|finish|abort)\): `)
	// commitsByHand matches those of git commit, unless it ends a merge.
	commitsByHand = regexp.MustCompile(`^commit( \((amend|initial)\))?: `)
)

func isCheckout(move gitrepo.Move) bool { return strings.HasPrefix(move.Message, "checkout: ") }

// isFetch reports whether a ref moved to a commit from another repository. On a local branch a pull
// logs its merge and not its fetch, and "git fetch ." copies one local branch to another.
func isFetch(move gitrepo.Move) bool {
	words := strings.Fields(strings.Replace(move.Message, ":", " ", 1))
	if len(words) == 0 {
		return false
	}
	return words[0] == "fetch" && !slices.Contains(words, ".") ||
		words[0] == "pull" && strings.HasPrefix(move.Ref, "refs/remotes/")
}

// origins says how commits came into a repository, as far as its reflogs tell.
type origins struct {
	made, pushed map[string]bool
	// fetched leaves out the commits that were made here first.
	fetched map[string]bool
}

func readOrigins(ctx context.Context, r *scan.Repo) (origins, error) {
	o := origins{made: map[string]bool{}, pushed: map[string]bool{}, fetched: map[string]bool{}}
	moves, err := r.Git.AllLogs(ctx)
	for _, move := range moves {
		isNew := makesCommit.MatchString(move.Message) && move.Message != "cherry-pick: fast-forward"
		switch {
		case isNew || move.Ref == gitrepo.StashRef:
			o.made[move.To] = true
		case move.Message == "update by push":
			o.pushed[move.To] = true
		case isFetch(move):
			o.fetched[move.To] = true
		}
	}
	// Without a reflog, nothing would show that a fetched commit was made here.
	for _, id := range r.Fetched() {
		if !o.pushed[id] && len(moves) > 0 {
			o.fetched[id] = true
		}
	}
	maps.DeleteFunc(o.fetched, func(id string, _ bool) bool { return o.made[id] })
	return o, err
}
