package openwork

import "github.com/envgen/envgen/internal/state"

const commitsRecord = "commits"

// Commits returns the commits that a session's agent has made, and that have not passed. They may lie on
// a branch that is not checked out, and are still its work when it comes back to them.
func Commits(entry state.Entry) map[string]bool {
	commits := map[string]bool{}
	_ = entry.Read(commitsRecord, &commits) // Most sessions have no such record.
	return commits
}

// SetCommits replaces those commits. The caller has locked the entry.
func SetCommits(entry state.Entry, commits map[string]bool) error {
	if len(commits) == 0 {
		return entry.Delete(commitsRecord)
	}
	return entry.Write(commitsRecord, commits)
}
