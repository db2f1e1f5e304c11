package worktree

import (
	"errors"
	"slices"
	"strings"

	"github.com/envgen/envgen/internal/worktree/pattern"
	snapshot "github.com/envgen/envgen/internal/worktree/scan"
)

// alwaysWatched are the files that decide how an agent is judged: the spec and the agents' hook settings.
var alwaysWatched = []string{
	"envgen.yaml", "envgen.yml", ".claude/settings.json", ".claude/settings.local.json", ".claude/settings*.json",
	".codex/hooks.json", ".codex/config.toml", ".gemini/settings.json",
}

// rules are a compiled Boundary.
type rules struct {
	Boundary
	writes pattern.List
	guard  snapshot.Guard
}

// compile adds to the boundary what a snapshot has pinned. With no header it only checks the globs.
func (b Boundary) compile(pinned *snapshot.Header) (*rules, error) {
	if pinned == nil {
		pinned = new(snapshot.Header)
	}
	writes, badWrites := pattern.Compile("writes", b.Writes, pinned.Dir)
	protected, badProtected := pattern.Compile("protected", b.Protected, pinned.Dir)
	watched, badWatched := pattern.Compile("watched", alwaysWatched, pinned.Dir)
	r := &rules{b, writes, snapshot.Guard{Protected: []pattern.List{protected}, Watched: append(watched, pattern.Literal(pinned.Watched)...)}}
	if badProtected == nil && !slices.Equal(b.Protected, pinned.Protected) {
		protected, badProtected = pattern.Compile("protected", pinned.Protected, pinned.Dir)
		r.guard.Protected = append(r.guard.Protected, protected)
	}
	return r, errors.Join(badWrites, badProtected, badWatched)
}

// Validate reports the entries that are no globs inside a worktree.
func (b Boundary) Validate() error {
	_, err := b.compile(nil)
	return err
}

func (p *Phase) rulesFor(b Boundary) (*rules, error) { return b.compile(&p.snapshot.Header) }

func (r *rules) restrict() bool {
	return r.Writes != nil || slices.ContainsFunc(r.guard.Protected, func(list pattern.List) bool { return len(list) > 0 })
}

// ruling is what a boundary says of a write to one path. Its zero value allows the write.
type ruling struct {
	// rule puts the broken rule into words.
	rule       string
	protection pattern.Cover
}

// ruleOn judges a write to a path. A folder is judged as a file in it would be.
func (p *Phase) ruleOn(r *rules, path string, isFolder bool) ruling {
	cover, entry := p.snapshot.Protection(r.guard, path)
	if cover == pattern.None && isFolder {
		cover, entry = p.snapshot.Protection(r.guard, snapshot.InFolder(path))
	}
	switch {
	case cover != pattern.None:
		return ruling{"it is protected (" + entry + ")", cover}
	case r.Writes == nil || r.writes.Allows(path) || isFolder && r.writes.Allows(snapshot.InFolder(path)) || p.snapshot.AllowsThroughLink(r.writes, path):
		return ruling{}
	case len(r.Writes) == 0:
		return ruling{rule: "this phase is read-only"}
	}
	return ruling{rule: "this phase may write only " + strings.Join(r.Writes, ", ")}
}

// ruleOnChange judges a change, whoever made it.
func (p *Phase) ruleOnChange(r *rules, diff *snapshot.Diff, changed *snapshot.Change) ruling {
	if changed.OnlyWatched || p.snapshot.Excludes(changed.Path) {
		return ruling{}
	}
	return p.ruleOn(r, changed.Path, diff.IsSubmodule(changed) || changed.IsFolder())
}

// Allows reports whether a boundary lets the agent write a file, named by its slash path from the
// worktree. It does not compare the worktree with the snapshot. A boundary with a bad glob allows nothing.
func (p *Phase) Allows(boundary Boundary, path string) bool {
	rules, err := p.rulesFor(boundary)
	return err == nil && p.ruleOn(rules, path, false).rule == ""
}
