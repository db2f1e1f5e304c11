package worktree

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/envgen/envgen/internal/git/gitrepo"
	"github.com/envgen/envgen/internal/state"
	"github.com/envgen/envgen/internal/worktree/disk"
	"github.com/envgen/envgen/internal/worktree/presence"
	"github.com/envgen/envgen/internal/worktree/scan"
)

// Options adjust how a phase takes its snapshot and compares with it. The zero value is ready to use.
type Options struct {
	// Backend defaults to the git on PATH.
	Backend gitrepo.Backend
	// StateDir replaces the usual state folder.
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
	// Logs are the open files that this program writes its own output to, such as os.Stdout. One
	// that lies in the worktree is nobody's change.
	Logs []*os.File
	// Session is nil but for envgen's own hook.
	Session *Session
}

// Lifetime says for how long other phases in the same worktree must reckon with a phase.
type Lifetime = presence.Lifetime

const (
	// Passive is for a phase that is never ended, so that nobody can tell whether it still runs.
	// It excuses no other phase's violation.
	Passive = presence.Passive
	// WithProcess is for a phase that runs until End, Release or the death of this process.
	WithProcess = presence.WithProcess
	// UntilEnd is for a phase that several processes carry on. It runs until End or Release, or
	// until an hour after it was last begun, reopened or judged.
	UntilEnd = presence.UntilEnd
)

// PinnedSpec is a spec file as it was when the phase began.
type PinnedSpec struct {
	Path   string
	Source []byte
	// Files and Globs are what the spec includes and imports, by absolute paths. They are watched, and
	// protected if the spec is.
	Files []string
	Globs []SpecGlob
}

// plan says what snapshot the options ask for.
func (o Options) plan(dir string) (scan.Plan, error) {
	dir, folder, err := o.locate(dir)
	if err != nil {
		return scan.Plan{}, err
	}
	header := scan.Header{
		Dir:        dir,
		Protected:  o.Protected,
		Writes:     o.Writes,
		Confined:   o.Writes != nil,
		Exclude:    pathsIn(dir, o.Exclude),
		Watched:    pathsIn(dir, o.watched()),
		Outside:    hashOutside(dir, o.watched()),
		SpecName:   o.Spec.Path,
		SpecSource: o.Spec.Source,
		SpecParts:  o.Spec.partsIn(dir),
	}
	return scan.Plan{Header: header, Folder: folder, Backend: o.backend(), Logs: o.Logs}, nil
}

// watched returns the caller's watched files and the spec.
func (o Options) watched() []string {
	names := slices.Concat(o.Watched, o.Spec.Files)
	if spec, err := filepath.Abs(o.Spec.Path); err == nil && o.Spec.Path != "" {
		names = append(names, spec)
	}
	return names
}

func (o Options) backend() gitrepo.Backend {
	if o.Backend == nil {
		return gitrepo.Program{}
	}
	return o.Backend
}

// locate returns the worktree and its state folder, with their links resolved.
func (o Options) locate(dir string) (string, state.Folder, error) {
	dir, err := disk.Resolve(dir)
	if err != nil {
		return "", "", fmt.Errorf("worktree: %w", err)
	}
	info, err := os.Stat(dir)
	if err != nil {
		return "", "", fmt.Errorf("worktree: %w", err)
	}
	if !info.IsDir() {
		return "", "", fmt.Errorf("worktree: %s is not a folder", dir)
	}
	folder := state.Folder(o.StateDir)
	if folder == "" {
		if folder, err = state.Of(dir); err != nil {
			return "", "", err
		}
	}
	// A scan skips a state folder that lies in the worktree, and knows it by its resolved path.
	resolved, err := disk.Resolve(string(folder))
	return dir, state.Folder(resolved), err
}

// pathsIn returns the slash paths of those names that lie in dir.
func pathsIn(dir string, names []string) []string {
	var paths []string
	for _, name := range names {
		resolved, err := disk.Resolve(absIn(dir, name))
		if path, inside := disk.Relative(dir, resolved); err == nil && inside && path != "." {
			paths = append(paths, path)
		}
	}
	return paths
}

// absIn makes a name absolute, if it starts at dir.
func absIn(dir, name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(dir, name)
}
