package gates

import (
	"github.com/envgen/envgen/internal/git/gitrepo"
	"github.com/envgen/envgen/internal/worktree"
	"github.com/envgen/envgen/runtime/trace"
)

// Options adjust Begin, BeginAt and Resume. The zero value is ready to use.
type Options = worktree.Options

// Boundary says where an agent may write.
type Boundary = worktree.Boundary

// Violation is one path that was changed against the boundary.
type Violation = trace.Violation

// Warning is something that a person should know of, though it fails nothing.
type Warning = trace.Warning

// Backend reads git repositories for snapshots. This package and gates/gogit provide them.
type Backend = gitrepo.Backend

// CopyAll returns a backend that needs no repository: it copies every file of the worktree and
// ignores none. It suits small folders, and tests, since it starts no process.
func CopyAll() Backend { return gitrepo.Untracked{} }

// Lifetime says for how long other phases in the same worktree must reckon with a phase.
type Lifetime = worktree.Lifetime

// The lifetimes of a phase.
const (
	Passive     = worktree.Passive
	WithProcess = worktree.WithProcess
	UntilEnd    = worktree.UntilEnd
)

// PinnedSpec is a spec file as it was when the phase began.
type PinnedSpec = worktree.PinnedSpec
