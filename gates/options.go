package gates

import (
	"github.com/envgen/envgen/internal/git/gitrepo"
	"github.com/envgen/envgen/internal/worktree"
	"github.com/envgen/envgen/runtime/trace"
)

// Options adjust Begin, BeginAt and Resume. The zero value is ready to use. A program may set two fields:
//
//   - Backend reads the repository. It defaults to the git on PATH.
//   - Protected has the globs of Boundary.Protected. Begin needs them to copy the protected files that git
//     ignores. Without a copy, a write to one is reported but cannot be put back.
//
// The others are for envgen's own commands, and may change.
type Options = worktree.Options

// Boundary says where an agent may write. Writes is nil for anywhere and empty for nowhere, and
// Protected wins over it. With Revert, each violation is put back as it was at the snapshot.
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
