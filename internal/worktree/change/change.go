// Package change describes what happened to a worktree during a phase, as the gates see it. It
// holds no git code, so that the gates' definitions can be read by programs that link none.
package change

import (
	"context"
	"io"
	"io/fs"
	"time"
)

// How says what happened to a file.
type How string

// The ways in which a file changes. A move is a deletion and an addition.
const (
	Added       How = "added"
	Modified    How = "modified"
	Deleted     How = "deleted"
	ModeChanged How = "mode changed"
)

// Author says who changed a file.
type Author string

// The authors of a change.
const (
	// Agent is the author of every change that has no other explanation.
	Agent Author = "agent"
	// OthersCommits are commits that a merge, a pull or a rebase brought in.
	OthersCommits Author = "commits"
	// GateCommand is a command that a gate ran.
	GateCommand Author = "gate"
	// Unknown is the author of a change that may be the agent's, and may be somebody else's.
	Unknown Author = "unknown"
	// Other is the person, or another session's agent.
	Other Author = "other"
	// OtherPhase is a phase that overlapped this one in the same worktree.
	OtherPhase Author = "phase"
)

// File is one changed path.
type File struct {
	// Path has slashes and starts at the worktree.
	Path string
	// How is empty if the file is as it was, and only the index or HEAD holds a change to it.
	How    How
	Author Author
	// Staged and Committed say that the index or HEAD holds the change.
	Staged, Committed bool
	// Special marks a FIFO, a socket or a device.
	Special bool
	// Incidental marks a change that the agent need not claim, such as one to a file that git ignores.
	Incidental bool
	// Open marks work from an earlier turn of the session that has not passed yet.
	Open bool
}

// Event is what the file system tells of when one change was made.
type Event struct {
	// Path is absolute, with the links of the worktree's own path resolved.
	Path string
	// Since is when the snapshot began, so the change came later.
	Since time.Time
	// At is the file's ctime. For a file that is gone, or that came with a moved folder, it is the
	// nearest folder's. For a change that only the index or HEAD holds, it is the index's or the reflog's.
	At time.Time
	// Gone is set for a file that was deleted or moved away.
	Gone bool
	// Vague says that another change explains At, which is then only the latest that this one can be.
	Vague bool
	// NotBefore is the earliest that a vague change can be, if more is known of that than Since.
	NotBefore time.Time
}

// Layer has the open files as one earlier turn of the session left them.
type Layer interface {
	// Paths lists the files that were open at the end of that turn, deleted ones too.
	Paths() []string
	// Open opens one of them. The error is fs.ErrNotExist for one that the turn had deleted.
	Open(ctx context.Context, path string) (io.ReadCloser, fs.FileMode, error)
}

// Describe puts the change into a few words, such as "modified and staged".
func (f File) Describe() string {
	recorded := ""
	switch {
	case f.Committed:
		recorded = "committed"
	case f.Staged:
		recorded = "staged"
	}
	switch {
	case f.How == "":
		return "a change to it is " + recorded
	case recorded != "":
		return string(f.How) + " and " + recorded
	}
	return string(f.How)
}

// Line is a line of a text file, without its ending.
type Line struct {
	// Number counts from 1.
	Number int
	Text   string
}

// Head is what is checked out. Commit is empty before the first commit, and Branch is empty if HEAD is detached.
type Head struct{ Commit, Branch string }

// Set is the change of one phase, as it was before the first gate ran. Content is read only on request.
type Set interface {
	// Files lists the changes of every author, by path. It leaves out the paths that the phase excludes.
	Files() []File
	// Find returns the change to one path. The change to an excluded path is Incidental.
	Find(path string) (File, bool)
	// Before opens any file of the worktree, changed or not, as it was when the phase began. A link's
	// content is its target. The error is fs.ErrNotExist if there was no such file. For a file that
	// the agent changed after other people's commits did, it is the file as those commits left it.
	// An open file is as it would be without the open work, and one that somebody else changed as it is now.
	Before(ctx context.Context, path string) (io.ReadCloser, fs.FileMode, error)
	// After is Before for the file as it is now.
	After(ctx context.Context, path string) (io.ReadCloser, fs.FileMode, error)
	// Lines compares the two sides of a file. Added lines are numbered as they are now, and removed
	// ones as they were. A file that is not text has neither, and one over 16 MiB is an error.
	Lines(ctx context.Context, path string) (added, removed []Line, err error)
	// Heads returns what was checked out when the phase began, and what is now.
	Heads(ctx context.Context) (start, now Head, err error)

	// Began is when the work under judgment began, open work included. It is zero if a commit stands for the start.
	Began() time.Time
	// Digest sums up those of the files that git tracks or would track for which include holds. One for
	// which old holds counts as Before gives it. Staging or committing a file does not alter the sum.
	Digest(ctx context.Context, include, old func(path string) bool) (string, error)

	// Earlier has a layer for each earlier turn that left work open, oldest first.
	Earlier() []Layer
	// OthersOpen lists the files in which other sessions have open work that still stands, or are at work.
	OthersOpen() []string

	// Ignored reports whether git ignores a path, and if so whether it was written during the phase.
	Ignored(path string) (how How, ignored bool)
	// WrittenIgnored lists the ignored files that were added or modified during the phase. It leaves
	// out tools' caches, and the files of folders that are ignored as a whole.
	WrittenIgnored() []string
	// Listing names the files that git tracks or would track, and the topmost folders that it ignores.
	Listing(ctx context.Context) (files, ignoredFolders []string, err error)
	// History answers questions about commits.
	History(ctx context.Context) (History, error)
}

// History reads a repository's commits. It never touches the network.
type History interface {
	// IsAncestor reports whether older is newer or one of its ancestors.
	IsAncestor(ctx context.Context, older, newer string) (bool, error)
	// Unfinished names an operation that was left half done, such as "merge" or "rebase", or is empty.
	Unfinished(ctx context.Context) (string, error)
	// RemoteBranches returns the remote-tracking branches of a local branch, with the commit of each:
	// its upstream, and the branches of the same name.
	RemoteBranches(ctx context.Context, branch string) (map[string]string, error)
	// Uncommitted returns those of the paths for which the worktree or the index differs from HEAD.
	Uncommitted(ctx context.Context, paths []string) ([]string, error)
}
