package gates

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/envgen/envgen/gates/internal/snapshot"
	"github.com/envgen/envgen/internal/git/gitrepo"
)

var (
	// ErrUnknownToken reports a token that names no snapshot of the worktree.
	ErrUnknownToken = snapshot.ErrUnknown
	// ErrNoRepository reports a plain folder, whose changes cannot be seen.
	ErrNoRepository = snapshot.ErrNoRepository
)

// Backend reads git repositories for snapshots. This package and gates/gogit provide them.
type Backend = gitrepo.Backend

// CopyAll returns a backend that needs no repository: it copies every file of the worktree and
// ignores none. It suits small folders, and tests, since it starts no process.
func CopyAll() Backend { return gitrepo.Untracked{} }

// Options adjust Begin and Resume. The zero value is ready to use.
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
}

// PinnedSpec is a spec file as it was when the phase began.
type PinnedSpec struct {
	Path   string
	Source []byte
}

// Phase is a worktree and its snapshot from before the agent's work. It is safe for concurrent use.
type Phase struct {
	mutex    sync.Mutex
	snapshot *snapshot.Snapshot
	exclude  []string
}

// Begin takes a snapshot of the worktree dir, which may be a subfolder of a repository or a plain
// folder. It changes neither the worktree nor the repository's index, HEAD, refs or objects.
func Begin(ctx context.Context, dir string, options Options) (*Phase, error) {
	protected, err := compileProtected(options.Protected)
	if err != nil {
		return nil, err
	}
	dir, store, err := options.locate(dir)
	if err != nil {
		return nil, err
	}
	header := snapshot.Header{
		Dir: dir, Protected: options.Protected, Exclude: options.excludedIn(dir),
		SpecName: options.Spec.Path, SpecSource: options.Spec.Source,
	}
	taken, err := store.Take(ctx, header, options.backend(), protected.match)
	if err != nil {
		return nil, fmt.Errorf("snapshot %s: %w", dir, err)
	}
	return &Phase{snapshot: taken, exclude: header.Exclude}, nil
}

// Resume returns the phase of an earlier Begin, which may have been in another process.
func Resume(dir, token string, options Options) (*Phase, error) {
	dir, store, err := options.locate(dir)
	if err != nil {
		return nil, err
	}
	opened, err := store.Open(dir, token, options.backend())
	if errors.Is(err, ErrUnknownToken) && options.StateDir == "" {
		// The agent may have run git init in a plain folder.
		if outside, noStore := snapshot.OutsideStoreFor(dir); noStore == nil {
			if earlier, notThere := outside.Open(dir, token, options.backend()); notThere == nil {
				opened, err = earlier, nil
			}
		}
	}
	if err != nil {
		return nil, err
	}
	return &Phase{snapshot: opened, exclude: slices.Concat(opened.Exclude, options.excludedIn(dir))}, nil
}

// StateDir returns the folder for a worktree's snapshots, and for other state that must stay out of
// its changes: envgen in the git folder, or for a plain folder one in the user's cache. The
// variable ENVGEN_STATE_DIR moves it. The folder may not exist yet.
func StateDir(dir string) (string, error) {
	_, store, err := Options{}.locate(dir)
	return string(store), err
}

// Token names the snapshot for Resume.
func (p *Phase) Token() string { return p.snapshot.Token }

// Dir returns the worktree's absolute path, with links resolved.
func (p *Phase) Dir() string { return p.snapshot.Dir }

// StateDir returns the state folder that the snapshot is in.
func (p *Phase) StateDir() string { return string(p.snapshot.Store()) }

// Spec returns the spec that Begin pinned, if any.
func (p *Phase) Spec() (spec PinnedSpec, pinned bool) {
	return PinnedSpec{p.snapshot.SpecName, slices.Clone(p.snapshot.SpecSource)}, len(p.snapshot.SpecSource) > 0
}

// SeesChanges is false for a plain folder, where diff_matches_claims and any boundary fail.
func (p *Phase) SeesChanges() bool { return !p.snapshot.Blind }

// Changed returns the files that the agent has changed since the phase began, as
// diff_matches_claims wants them named. For a plain folder the error is ErrNoRepository.
func (p *Phase) Changed(ctx context.Context) ([]string, error) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	rules, err := p.rulesFor(Boundary{})
	if err != nil {
		return nil, err
	}
	diff, err := p.diff(ctx, rules)
	if err != nil {
		return nil, err
	}
	return p.changedIn(diff), nil
}

// Release removes the snapshot. What reverts have set aside stays. A snapshot that is never
// released expires 30 days after its last use.
func (p *Phase) Release() error {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return p.snapshot.Release()
}

func (p *Phase) diff(ctx context.Context, rules *rules) (*snapshot.Diff, error) {
	diff, err := p.snapshot.Diff(ctx, rules.protected.match)
	if err != nil && !errors.Is(err, ErrNoRepository) {
		err = fmt.Errorf("compare %s with its snapshot: %w", p.Dir(), err)
	}
	return diff, err
}

// blames reports whether a change is the agent's to answer for.
func (p *Phase) blames(change *snapshot.Change) bool {
	return !change.ByGate && !slices.ContainsFunc(p.exclude, func(excluded string) bool { return within(change.Path, excluded) })
}

func (p *Phase) changedIn(diff *snapshot.Diff) []string {
	paths := []string{}
	for i := range diff.Changes {
		if change := &diff.Changes[i]; p.blames(change) && !change.Incidental {
			paths = append(paths, change.Path)
		}
	}
	return paths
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

func (o Options) excludedIn(dir string) []string {
	var paths []string
	for _, name := range o.Exclude {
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
