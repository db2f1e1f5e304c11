package worktree

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"sync"

	"github.com/envgen/envgen/internal/worktree/change"
	snapshot "github.com/envgen/envgen/internal/worktree/scan"
)

var (
	// ErrUnknownToken reports a token that names no snapshot of the worktree.
	ErrUnknownToken = snapshot.ErrUnknown
	// ErrNoRepository reports a plain folder, whose changes cannot be seen.
	ErrNoRepository = snapshot.ErrNoRepository
)

// Phase is a worktree and its snapshot from before the agent's work. It is safe for concurrent use.
type Phase struct {
	mutex    sync.Mutex
	snapshot *snapshot.Snapshot
	options  Options
}

// Begin takes a snapshot of the worktree dir, which may be a subfolder of a repository or a plain
// folder. It changes neither the worktree nor the repository's index, HEAD, refs or objects.
func Begin(ctx context.Context, dir string, options Options) (*Phase, error) {
	dir, store, err := options.locate(dir)
	if err != nil {
		return nil, err
	}
	header := options.header(dir)
	rules, err := Boundary{Writes: options.Writes, Protected: options.Protected}.compile(&header)
	if err != nil {
		return nil, err
	}
	taken, err := store.Take(ctx, header, options.backend(), rules.guard)
	if err != nil {
		return nil, fmt.Errorf("snapshot %s: %w", dir, err)
	}
	taken.ExcludeLogs(options.Logs)
	p := &Phase{snapshot: taken, options: options}
	if err = p.inherit(ctx); err == nil {
		err = taken.Announce(snapshot.Lifetime(options.Lifetime))
	}
	if err != nil {
		return nil, errors.Join(err, p.Release())
	}
	return p, nil
}

// inherit ends the interrupted phase that this one follows, and takes over its changes as nobody's.
func (p *Phase) inherit(ctx context.Context) error {
	if p.options.After == "" || !p.SeesChanges() {
		return nil
	}
	// Without the earlier snapshot its changes are simply part of the new one, which blames nobody either.
	interrupted, gone := Resume(p.Dir(), p.options.After, p.options)
	if gone != nil {
		return nil //nolint:nilerr // As said above.
	}
	if diff, err := interrupted.diffAsPinned(ctx); err == nil {
		if err := p.snapshot.Inherit(diff); err != nil {
			return err
		}
	}
	return errors.Join(interrupted.End(), ctx.Err())
}

// BeginAt returns a phase that began at the merge base of ref and HEAD, as a pull request does. All
// that differs between that commit and the worktree is the agent's. The phase stores no snapshot,
// so it cannot be resumed.
func BeginAt(ctx context.Context, dir, ref string, options Options) (*Phase, error) {
	dir, store, err := options.locate(dir)
	if err != nil {
		return nil, err
	}
	base, err := store.AtMergeBase(ctx, options.header(dir), options.backend(), ref)
	if err != nil {
		return nil, fmt.Errorf("find the base of %s: %w", dir, err)
	}
	return &Phase{snapshot: base, options: options}, hashAtBase(ctx, base)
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
	opened.Exclude = append(opened.Exclude, pathsIn(dir, options.Exclude)...)
	return &Phase{snapshot: opened, options: options}, nil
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
	diff, err := p.diffAsPinned(ctx)
	if err != nil {
		return nil, err
	}
	return p.changedIn(diff), nil
}

// FileBefore returns a file's content as it was when the phase began. The path is absolute or starts
// at the worktree; after BeginAt it may lie anywhere in the repository. The error is fs.ErrNotExist
// if there was no such file.
func (p *Phase) FileBefore(ctx context.Context, path string) ([]byte, error) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	reader, err := p.snapshot.Reader(ctx)
	if err != nil {
		return nil, err
	}
	defer reader.Close()
	name := filepath.FromSlash(path)
	if !filepath.IsAbs(name) {
		name = filepath.Join(p.Dir(), name)
	}
	// A link is followed as it was then, since the agent may have pointed it elsewhere.
	for range snapshot.MaxLinkHops {
		folder, err := resolve(filepath.Dir(name))
		if err != nil {
			return nil, err
		}
		name = filepath.Join(folder, filepath.Base(name))
		inside, ok := relativeTo(p.Dir(), name)
		if !ok {
			return reader.InBase(ctx, name)
		}
		file, mode, err := reader.Before(ctx, inside)
		if err != nil {
			return nil, err
		}
		content, err := io.ReadAll(file)
		if err = errors.Join(err, file.Close()); err != nil || mode.IsRegular() {
			return content, err
		}
		if name = filepath.FromSlash(string(content)); !filepath.IsAbs(name) {
			name = filepath.Join(folder, name)
		}
	}
	return nil, fmt.Errorf("read the earlier %s: too many links", path)
}

// Fingerprint returns a text that stays the same for as long as the worktree, the index and HEAD
// do. For a plain folder the error is ErrNoRepository.
func (p *Phase) Fingerprint(ctx context.Context) (string, error) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	diff, err := p.diffAsPinned(ctx)
	if err != nil {
		return "", err
	}
	return diff.Fingerprint(ctx), ctx.Err()
}

// Pin keeps a small record with the snapshot, until Release. A gate may call it.
func (p *Phase) Pin(name string, data []byte) error { return p.snapshot.Pin(name, data) }

// Pinned returns the record that Pin kept under a name. The error is fs.ErrNotExist if there is none.
func (p *Phase) Pinned(name string) ([]byte, error) { return p.snapshot.Pinned(name) }

// End tells other phases in the worktree that this one no longer runs. The snapshot stays. If
// uncommitted work is gone and no warning has said so, End keeps a copy, and the worktree's next
// verdict has the warning.
func (p *Phase) End() error {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return p.snapshot.End(context.Background())
}

// Reopen undoes End, or takes over a phase whose process was killed.
func (p *Phase) Reopen() error {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return p.snapshot.Reopen(snapshot.Lifetime(p.options.Lifetime))
}

// Release ends the phase and removes the snapshot. The copies that were kept stay for good. A
// snapshot that is never released expires 30 days after its last use.
func (p *Phase) Release() error {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return p.snapshot.Release(context.Background())
}

// diff compares the worktree with the snapshot, and finds the author of each change.
func (p *Phase) diff(ctx context.Context, rules *rules) (*snapshot.Diff, error) {
	diff, err := p.snapshot.Diff(ctx, rules.guard)
	if errors.Is(err, ErrNoRepository) {
		return nil, err
	} else if err != nil {
		return nil, fmt.Errorf("compare %s with its snapshot: %w", p.Dir(), err)
	}
	diff.ExcludeLogs(p.options.Logs)
	p.attribute(rules, diff)
	return diff, nil
}

// diffAsPinned is diff under the boundary that Begin was given.
func (p *Phase) diffAsPinned(ctx context.Context) (*snapshot.Diff, error) {
	rules, err := p.rulesFor(Boundary{})
	if err != nil {
		return nil, err
	}
	return p.diff(ctx, rules)
}

// blames reports whether a change is the agent's to answer for.
func (p *Phase) blames(changed *snapshot.Change) bool {
	return changed.Author == change.Agent && !p.snapshot.Excludes(changed.Path)
}

func (p *Phase) changedIn(diff *snapshot.Diff) []string {
	paths := []string{}
	for i := range diff.Changes {
		if changed := &diff.Changes[i]; p.blames(changed) && !changed.Incidental {
			paths = append(paths, changed.Path)
		}
	}
	return paths
}
