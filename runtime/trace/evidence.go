package trace

import "github.com/envgen/envgen/runtime/agent"

// Note is a problem or a repair at one place in a reply.
type Note struct {
	Path    string `json:"path"`
	Code    string `json:"code"`
	Message string `json:"message"`
}

// Check is one thing that a gate looked at.
type Check struct {
	Item string `json:"item"`
	OK   bool   `json:"ok"`
	// Note is the evidence. Its first line stands alone, and the others quote output.
	Note string `json:"note"`
	// Warning marks a check that is OK, but that a person should see.
	Warning bool `json:"warning,omitempty"`
}

// Warning is something about a path that a person should know of, though it fails nothing.
type Warning struct {
	Path string `json:"path"`
	Note string `json:"note"`
	// Kept is where a copy lies of what is no longer in the worktree.
	Kept string `json:"kept,omitempty"`
	// Cause is the same for warnings that are alike, so that a summary can count them. It completes
	// a phrase such as "3 files", as in "were changed by somebody else".
	Cause string `json:"cause,omitempty"`
}

// Violation is one path that was changed against the write boundary.
type Violation struct {
	Path string `json:"path"`
	// Reverted says that the file was put back.
	Reverted bool `json:"reverted"`
	// Note says what was done to the file, which rule forbids it, and what remains to be done.
	Note string `json:"note"`
	// Kept is where the revert put what the agent had written.
	Kept string `json:"kept,omitempty"`
	// Staged and Committed say that the index or HEAD holds the change. No revert undoes that.
	Staged    bool `json:"staged,omitempty"`
	Committed bool `json:"committed,omitempty"`
}

// Change is one changed file.
type Change struct {
	// Path has slashes and starts at the worktree.
	Path string `json:"path"`
	// How is "added", "modified", "deleted" or "mode changed". It is empty if the file is as it was,
	// and only the index or HEAD holds a change to it.
	How string `json:"how,omitempty"`
	// Author is "agent", or "other" for a person or another session, "commits" for other people's
	// commits, "gate" for a gate's command, "phase" for another phase, or "unknown".
	Author string `json:"author"`
	// Open marks work from an earlier turn that has not passed.
	Open bool `json:"open,omitempty"`
}

// Usage is what an agent reported spending.
type Usage = agent.Usage
