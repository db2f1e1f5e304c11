package worktree

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/envgen/envgen/internal/git/gitrepo"
	snapshot "github.com/envgen/envgen/internal/worktree/scan"
)

// Backend reads git repositories for snapshots. This package and gates/gogit provide them.
type Backend = gitrepo.Backend

// Options adjust Begin, BeginAt and Resume. The zero value is ready to use.
type Options struct {
	// Backend defaults to the git on PATH.
	Backend Backend
	// StateDir replaces the folder that the function StateDir returns.
	StateDir string
	// Exclude names files or folders that never count as changed, such as a trace that lies in the
	// worktree. Relative paths start at the worktree. Those given to Begin stay with the snapshot.
	Exclude []string
	// Protected has the globs of Boundary.Protected. Begin needs them to copy the protected files
	// that git ignores; without a copy, a write to one is reported but cannot be put back.
	Protected []string
	// Spec, if it has a Source, is pinned by Begin.
	Spec PinnedSpec

	// Writes has the globs of Boundary.Writes. They tell other phases in the worktree what this one may write.
	Writes []string
	// Lifetime tells other phases in the worktree for how long this one runs.
	Lifetime Lifetime
	// Watched names files whose change is always at least a warning, even if git ignores them. The
	// spec and the agents' hook settings are watched in any case. Relative paths start at the worktree.
	Watched []string
	// After is the token of an interrupted phase, which Begin ends. What has changed since that
	// phase began is of unknown authorship in the new one. Begin passes over a token that it does not know.
	After string
	// Logs are the open files that this program writes its own output to, such as os.Stdout. One
	// that lies in the worktree is nobody's change.
	Logs []*os.File
	// Session is nil but for envgen's own hook.
	Session *Session
}

// Lifetime says for how long other phases in the same worktree must reckon with a phase.
type Lifetime int

const (
	// Passive is for a phase that is never ended, so that nobody can tell whether it still runs.
	// It excuses no other phase's violation.
	Passive = Lifetime(snapshot.Passive)
	// WithProcess is for a phase that runs until End, Release or the death of this process.
	WithProcess = Lifetime(snapshot.WithProcess)
	// UntilEnd is for a phase that several processes carry on. It runs until End or Release, or
	// until an hour after it was last begun, reopened or judged.
	UntilEnd = Lifetime(snapshot.UntilEnd)
)

// PinnedSpec is a spec file as it was when the phase began.
type PinnedSpec struct {
	Path   string
	Source []byte
}

func (o Options) header(dir string) snapshot.Header {
	return snapshot.Header{
		Dir: dir, Protected: o.Protected, Writes: o.Writes, Confined: o.Writes != nil,
		Exclude: pathsIn(dir, o.Exclude), Watched: pathsIn(dir, o.watched()), Outside: o.hashWatched(dir),
		SpecName: o.Spec.Path, SpecSource: o.Spec.Source,
	}
}

// watched returns the caller's watched files and the spec.
func (o Options) watched() []string {
	names := slices.Clone(o.Watched)
	if spec, err := filepath.Abs(o.Spec.Path); err == nil && o.Spec.Path != "" {
		names = append(names, spec)
	}
	return names
}

func (o Options) backend() Backend {
	if o.Backend == nil {
		return gitrepo.Program{}
	}
	return o.Backend
}

func (o Options) locate(dir string) (string, snapshot.Store, error) {
	dir, err := resolve(dir)
	if err != nil {
		return "", "", fmt.Errorf("worktree: %w", err)
	}
	if info, err := os.Stat(dir); err != nil {
		return "", "", fmt.Errorf("worktree: %w", err)
	} else if !info.IsDir() {
		return "", "", fmt.Errorf("worktree: %s is not a folder", dir)
	}
	store := snapshot.Store(o.StateDir)
	if store == "" {
		if store, err = snapshot.StoreFor(dir); err != nil {
			return "", "", err
		}
	}
	// The snapshot skips a store that lies in the worktree, and knows it by its resolved path.
	resolved, err := resolve(string(store))
	return dir, snapshot.Store(resolved), err
}

// pathsIn returns the slash paths of those names that lie in dir.
func pathsIn(dir string, names []string) []string {
	var paths []string
	for _, name := range names {
		if !filepath.IsAbs(name) {
			name = filepath.Join(dir, name)
		}
		if resolved, err := resolve(name); err == nil {
			if path, inside := relativeTo(dir, resolved); inside && path != "." {
				paths = append(paths, path)
			}
		}
	}
	return paths
}
