package gates

import (
	"context"

	"github.com/envgen/envgen/internal/worktree"
)

var (
	// ErrUnknownToken reports a token that names no snapshot of the worktree.
	ErrUnknownToken = worktree.ErrUnknownToken
	// ErrNoRepository reports a plain folder, whose changes cannot be seen.
	ErrNoRepository = worktree.ErrNoRepository
)

// Phase is a worktree and its snapshot from before the agent's work. It is safe for concurrent use.
type Phase worktree.Phase

// Begin takes a snapshot of the worktree dir, which may be a subfolder of a repository or a plain
// folder. It changes neither the worktree nor the repository's index, HEAD, refs or objects.
func Begin(ctx context.Context, dir string, options Options) (*Phase, error) {
	phase, err := worktree.Begin(ctx, dir, options)
	return (*Phase)(phase), err
}

// BeginAt returns a phase that began at the merge base of ref and HEAD, as a pull request does. All
// that differs between that commit and the worktree is the agent's. The phase stores no snapshot,
// so it cannot be resumed.
func BeginAt(ctx context.Context, dir, ref string, options Options) (*Phase, error) {
	phase, err := worktree.BeginAt(ctx, dir, ref, options)
	return (*Phase)(phase), err
}

// Resume returns the phase of an earlier Begin, which may have been in another process.
func Resume(dir, token string, options Options) (*Phase, error) {
	phase, err := worktree.Resume(dir, token, options)
	return (*Phase)(phase), err
}

// Token names the snapshot, for Resume and for the --since of the commands.
func (p *Phase) Token() string { return p.tree().Token() }

// Release ends the phase and removes the snapshot. The copies that were kept stay for good. A
// snapshot that is never released expires 30 days after its last use.
func (p *Phase) Release() error { return p.tree().Release() }

func (p *Phase) tree() *worktree.Phase { return (*worktree.Phase)(p) }
