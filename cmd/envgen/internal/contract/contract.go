// Package contract chooses the spec and the kind that a command judges by. What a snapshot pinned, or
// a pull request's base had, wins over what is in the worktree, which the agent could have edited.
package contract

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/envgen/envgen/generator"
	"github.com/envgen/envgen/internal/release"
	"github.com/envgen/envgen/internal/worktree"
	"github.com/envgen/envgen/runtime/envelope"
	"github.com/envgen/envgen/spec"
)

// Choice is what the caller asked for.
type Choice struct {
	// Spec is the spec's file. Named is false if that is only the default.
	Spec  string
	Named bool
	// Kind may be empty if the spec has one kind, or a snapshot pinned one.
	Kind string
	// Notify, if set, is told when something that was pinned overrules the choice.
	Notify func(sentence string)
}

// Load reads today's spec, and makes a snapshot with these options pin it.
func (c Choice) Load(options *worktree.Options) (*spec.Spec, error) {
	return c.LoadFrom(spec.Disk{}, options)
}

// LoadFrom is Load for files that are not all as the disk has them.
func (c Choice) LoadFrom(files spec.FileSystem, options *worktree.Options) (*spec.Spec, error) {
	s, err := spec.LoadFrom(files, c.Spec)
	if err != nil {
		return nil, err
	}
	options.Spec, err = filesOf(s)
	options.Spec.Source = s.Bundle()
	return s, err
}

// filesOf names the files that decide what a spec says.
func filesOf(s *spec.Spec) (worktree.PinnedSpec, error) {
	var failure error
	absolute := func(name string) string {
		name, err := filepath.Abs(name)
		failure = cmp.Or(failure, err)
		return name
	}
	pinned := worktree.PinnedSpec{Path: absolute(s.Path)}
	for _, name := range s.Files[1:] {
		pinned.Files = append(pinned.Files, absolute(name))
	}
	for _, glob := range s.Globs {
		glob.Dir = absolute(glob.Dir)
		pinned.Globs = append(pinned.Globs, worktree.SpecGlob(glob))
	}
	return pinned, failure
}

// PinnedSpec returns the spec as it was when the snapshot was taken, or today's if none was pinned.
func (c Choice) PinnedSpec(tree *worktree.Phase) (*spec.Spec, error) {
	pinned, ok := tree.Spec()
	if !ok {
		return spec.Load(c.Spec)
	}
	name := pinned.Path
	if c.Named {
		name = c.Spec
	}
	if now, err := spec.Load(name); err == nil && bytes.Equal(now.Bundle(), pinned.Source) {
		return now, nil
	}
	c.notify("%s is not the spec that the snapshot pinned; the pinned one decides", name)
	return spec.Parse(pinned.Path, pinned.Source)
}

// PinnedKind returns the kind that a snapshot is judged by.
func (c Choice) PinnedKind(tree *worktree.Phase) (*envelope.AnyKind, error) {
	s, err := c.PinnedSpec(tree)
	if err != nil {
		return nil, err
	}
	pinned, err := tree.Pinned(worktree.KindPin)
	if errors.Is(err, fs.ErrNotExist) {
		return c.KindOf(s)
	} else if err != nil {
		return nil, err
	}
	if c.Kind != "" && c.Kind != string(pinned) {
		c.notify("the snapshot pinned the kind %s, which decides", pinned)
	}
	c.Kind = string(pinned)
	return c.KindOf(s)
}

// KindOf returns the chosen kind of a spec.
func (c Choice) KindOf(s *spec.Spec) (*envelope.AnyKind, error) {
	s = release.WithOutdated(s)
	described := s.Kind(c.Kind)
	switch names := strings.Join(KindNames(s), ", "); {
	case len(s.Kinds) == 0:
		return nil, fmt.Errorf("%s has types and no kinds, so it describes no envelope", s.Name)
	case c.Kind == "" && len(s.Kinds) == 1:
		described = s.Kinds[0]
	case c.Kind == "":
		return nil, fmt.Errorf("choose a kind with --kind: %s", names)
	case described == nil:
		return nil, fmt.Errorf("there is no kind %q; the kinds are %s", c.Kind, names)
	}
	return generator.Kind(described)
}

// KindNames lists the kinds of a spec.
func KindNames(s *spec.Spec) []string {
	names := make([]string, len(s.Kinds))
	for i, kind := range s.Kinds {
		names[i] = kind.Name
	}
	return names
}

func (c Choice) notify(format string, args ...any) {
	if c.Notify != nil {
		c.Notify(fmt.Sprintf(format, args...))
	}
}
