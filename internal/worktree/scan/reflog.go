package scan

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/envgen/envgen/internal/git/gitrepo"
)

var (
	// makesCommit matches the reflog messages of the commands that make a commit.
	makesCommit = regexp.MustCompile(`^(commit|revert|am)\b|^cherry-pick: |: Merge made by|` +
		`^(rebase|pull)[^:]*\((pick|continue|reword|edit|squash|fixup|merge)\): `)
	// bringsCommits matches those of a merge, a pull and the start of a rebase.
	bringsCommits = regexp.MustCompile(`^(merge|pull)\b|^commit \(merge\)|^initial pull|^rebase[^:]*(\(start\): |: checkout |: fast-forward)`)
	replaysCommit = regexp.MustCompile(`^[^:]*\((pick|continue|reword|edit|squash|fixup|finish|abort)\): `)
	// commitsByHand matches those of git commit, unless it ends a merge.
	commitsByHand = regexp.MustCompile(`^commit( \((amend|initial)\))?: `)
)

// logMark is the end of HEAD's reflog at the snapshot. It is not a position, because a gc drops old entries.
type logMark struct {
	Last gitrepo.Move
	// Count is how often the log had that very entry.
	Count int
}

func markOf(log []gitrepo.Move) (mark logMark) {
	for _, move := range log {
		if move == log[len(log)-1] {
			mark = logMark{move, mark.Count + 1}
		}
	}
	return mark
}

// after returns the entries that follow the mark.
func (m logMark) after(log []gitrepo.Move) []gitrepo.Move {
	from, seen := 0, 0
	for i, move := range log {
		if move == m.Last && seen < m.Count {
			from, seen = i+1, seen+1
		}
	}
	return log[from:]
}

// reflogRetention is for how long a gc keeps every entry of a reflog, unless git's settings say otherwise.
const reflogRetention = 30 * 24 * time.Hour

// wasErased reports whether the log has lost the marked entry sooner than a gc would drop it.
func (m logMark) wasErased(log []gitrepo.Move) bool {
	digits, _, _ := strings.Cut(strings.Trim(m.Last.When, " }"), " ")
	seconds, err := strconv.ParseInt(digits, 10, 64)
	return err == nil && time.Since(time.Unix(seconds, 0)) < reflogRetention && !slices.Contains(log, m.Last)
}

// isFetch reports whether a ref moved to a commit from another repository. On a local branch a pull
// logs its merge and not its fetch, and "git fetch ." copies one local branch to another.
func isFetch(move gitrepo.Move) bool {
	words := strings.Fields(strings.Replace(move.Message, ":", " ", 1))
	return len(words) > 0 && (words[0] == "fetch" && !slices.Contains(words, ".") || words[0] == "pull" && strings.HasPrefix(move.Ref, "refs/remotes/"))
}
