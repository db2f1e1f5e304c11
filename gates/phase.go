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

// StateDir returns the folder for a worktree's snapshots, and for other state that must stay out of
// its changes: envgen in the git folder, or for a plain folder one in the user's cache. The
// variable ENVGEN_STATE_DIR moves it. The folder may not exist yet.
func StateDir(dir string) (string, error) {
	return worktree.StateDir(dir)
}

// Token names the snapshot for Resume.
func (p *Phase) Token() string {
	return (*worktree.Phase)(p).Token()
}

// Dir returns the worktree's absolute path, with links resolved.
func (p *Phase) Dir() string {
	return (*worktree.Phase)(p).Dir()
}

// StateDir returns the state folder that the snapshot is in.
func (p *Phase) StateDir() string {
	return (*worktree.Phase)(p).StateDir()
}

// Spec returns the spec that Begin pinned, if any.
func (p *Phase) Spec() (spec PinnedSpec, pinned bool) {
	return (*worktree.Phase)(p).Spec()
}

// SeesChanges is false for a plain folder, where diff_matches_claims and any boundary fail.
func (p *Phase) SeesChanges() bool {
	return (*worktree.Phase)(p).SeesChanges()
}

// Changed returns the files that the agent has changed since the phase began, as
// diff_matches_claims wants them named. For a plain folder the error is ErrNoRepository.
func (p *Phase) Changed(ctx context.Context) ([]string, error) {
	return (*worktree.Phase)(p).Changed(ctx)
}

// FileBefore returns a file's content as it was when the phase began. The path is absolute or starts
// at the worktree; after BeginAt it may lie anywhere in the repository. The error is fs.ErrNotExist
// if there was no such file.
func (p *Phase) FileBefore(ctx context.Context, path string) ([]byte, error) {
	return (*worktree.Phase)(p).FileBefore(ctx, path)
}

// Fingerprint returns a text that stays the same for as long as the worktree, the index and HEAD
// do. For a plain folder the error is ErrNoRepository.
func (p *Phase) Fingerprint(ctx context.Context) (string, error) {
	return (*worktree.Phase)(p).Fingerprint(ctx)
}

// Pin keeps a small record with the snapshot, until Release. A gate may call it.
func (p *Phase) Pin(name string, data []byte) error {
	return (*worktree.Phase)(p).Pin(name, data)
}

// Pinned returns the record that Pin kept under a name. The error is fs.ErrNotExist if there is none.
func (p *Phase) Pinned(name string) ([]byte, error) {
	return (*worktree.Phase)(p).Pinned(name)
}

// End tells other phases in the worktree that this one no longer runs. The snapshot stays. If
// uncommitted work is gone and no warning has said so, End keeps a copy, and the worktree's next
// verdict has the warning.
func (p *Phase) End() error {
	return (*worktree.Phase)(p).End()
}

// Reopen undoes End, or takes over a phase whose process was killed.
func (p *Phase) Reopen() error {
	return (*worktree.Phase)(p).Reopen()
}

// Release ends the phase and removes the snapshot. The copies that were kept stay for good. A
// snapshot that is never released expires 30 days after its last use.
func (p *Phase) Release() error {
	return (*worktree.Phase)(p).Release()
}

// Enforce checks the boundary alone, and gives no warnings; Settle and Checker.Run do it too.
// Where it cannot see the changes, a boundary that restricts anything gives one violation, of ".".
// To enforce after ctx was cancelled, pass context.WithoutCancel(ctx).
func (p *Phase) Enforce(ctx context.Context, boundary Boundary) ([]Violation, error) {
	return (*worktree.Phase)(p).Enforce(ctx, boundary)
}

// Settle is Enforce together with the warnings, for a turn that gave no envelope.
func (p *Phase) Settle(ctx context.Context, boundary Boundary) ([]Violation, []Warning, error) {
	return (*worktree.Phase)(p).Settle(ctx, boundary)
}

// Allows reports whether a boundary lets the agent write a file, named by its slash path from the
// worktree. It does not compare the worktree with the snapshot. A boundary with a bad glob allows nothing.
func (p *Phase) Allows(boundary Boundary, path string) bool {
	return (*worktree.Phase)(p).Allows(boundary, path)
}
