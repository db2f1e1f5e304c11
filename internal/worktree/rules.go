package worktree

import (
	"errors"
	"slices"
	"strings"

	"github.com/envgen/envgen/internal/worktree/pattern"
	"github.com/envgen/envgen/internal/worktree/scan"
	"github.com/envgen/envgen/internal/worktree/slash"
)

// Boundary says where an agent may write. An entry is a glob, a file or a folder, from the worktree
// or as an absolute path inside it. One that starts with ! excludes.
type Boundary struct {
	// Writes is nil for anywhere, and empty for nowhere.
	Writes []string
	// Protected wins over Writes. What Begin was told to protect stays protected too.
	Protected []string
	// Revert puts each violation back to its state at the snapshot, and sets aside what the agent wrote.
	Revert bool
}

// Validate reports the entries that are no globs inside a worktree.
func (b Boundary) Validate() error {
	_, err := b.compile(new(scan.Header))
	return err
}

// Allows reports whether a boundary lets the agent write a file, named by its slash path from the
// worktree. It does not compare the worktree with the snapshot. A boundary with a bad glob allows nothing.
func (p *Phase) Allows(boundary Boundary, path string) bool {
	compiled, err := boundary.compile(&p.snapshot.Header)
	return err == nil && !compiled.forbids(path)
}

// rules are a compiled Boundary.
type rules struct {
	Boundary
	writes pattern.List
	guard  scan.Guard
}

// compile adds to the boundary what a snapshot has pinned.
func (b Boundary) compile(pinned *scan.Header) (*rules, error) {
	writes, badWrites := pattern.Compile("writes", b.Writes, pinned.Dir)
	protected, badProtected := pattern.Compile("protected", b.Protected, pinned.Dir)
	watched, badWatched := pattern.Compile("watched", alwaysWatched, pinned.Dir)
	guard := scan.Guard{Protected: []pattern.List{protected}, Watched: append(watched, pattern.Literal(pinned.Watched)...)}
	if badProtected == nil && !slices.Equal(b.Protected, pinned.Protected) {
		protected, badProtected = pattern.Compile("protected", pinned.Protected, pinned.Dir)
		guard.Protected = append(guard.Protected, protected)
	}
	guard = guardSpecParts(guard.Through(pinned.Links), pinned.SpecParts)
	return &rules{b, writes, guard}, errors.Join(badWrites, badProtected, badWatched)
}

func (r *rules) restrict() bool {
	return r.Writes != nil || slices.ContainsFunc(r.guard.Protected, func(list pattern.List) bool { return len(list) > 0 })
}

// ruling is what a boundary says of a write to one path. Its zero value allows the write.
type ruling struct {
	// rule puts the broken rule into words.
	rule       string
	protection pattern.Cover
}

func (r *rules) forbids(path string) bool { return r.onPath(path, false).rule != "" }

// onPath judges a write to a path. A folder is judged as a file in it would be.
func (r *rules) onPath(path string, isFolder bool) ruling {
	cover, entry := r.guard.Protection(path)
	if cover == pattern.None && isFolder {
		cover, entry = r.guard.Protection(slash.InFolder(path))
	}
	switch {
	case cover != pattern.None:
		return ruling{"it is protected (" + entry + ")", cover}
	case r.Writes == nil || r.writes.Allows(path) || r.guard.AllowsThroughLink(r.writes, path):
		return ruling{}
	case isFolder && r.writes.Allows(slash.InFolder(path)):
		return ruling{}
	case len(r.Writes) == 0:
		return ruling{rule: "this phase is read-only"}
	}
	return ruling{rule: "this phase may write only " + strings.Join(r.Writes, ", ")}
}

// onChange judges a change, whoever made it.
func (r *rules) onChange(compared *comparison, changed *scan.Change) ruling {
	if changed.IsUndone() || compared.Snapshot.Excludes(changed.Path) {
		return ruling{}
	}
	if ruled, isSettings := compared.settings[changed.Path]; isSettings {
		return ruled
	}
	if changed.OnlyWatched {
		return ruling{}
	}
	return r.onPath(changed.Path, compared.IsSubmodule(changed) || changed.IsFolder())
}
