// Package pattern matches the entries of a write boundary against slash paths that start at the worktree.
package pattern

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// List is the compiled entries of writes or protected.
type List []entry

type entry struct {
	written string
	// literal is the entry as a clean path from the worktree, and globs are the ways to read it as a glob.
	literal string
	globs   []string
	// start is what every matching path starts with. Testing it first spares most of the globbing.
	start string
	// onlyBelow is set by a final slash, which says that the entry is a folder and not a file.
	onlyBelow bool
	excludes  bool
}

// Compile reads the entries of the named list for the worktree dir. With an empty dir it only checks them.
func Compile(name string, written []string, dir string) (List, error) {
	var list List
	for _, text := range written {
		e := entry{written: text}
		rest, excludes := strings.CutPrefix(text, "!")
		relative, inside := fromWorktree(rest, dir)
		leadsOut := !inside || slices.Contains(strings.Split(relative, "/"), "..")
		if rest == "" || leadsOut || !doublestar.ValidatePattern(relative) {
			const such = "such as src/ or docs/**/*.md"
			return nil, fmt.Errorf("%s has %q, which is not a glob inside the worktree, %s", name, text, such)
		}
		e.excludes = excludes
		e.onlyBelow = strings.HasSuffix(filepath.ToSlash(rest), "/")
		e.literal = path.Clean("/" + relative)[1:]
		e.start = strings.TrimSuffix(e.literal[:strings.IndexAny(e.literal+"*", `*?[{\`)], "/")
		readings := []string{e.literal, escapeBrackets.Replace(e.literal), escapeBracketsAndBraces.Replace(e.literal)}
		for _, glob := range slices.Compact(readings) {
			e.globs = append(e.globs, e.expand(glob)...)
		}
		list = append(list, e)
	}
	return list, nil
}

// Web frameworks and project templates name folders [id] or {{name}}, and people do not escape those.
var (
	escapeBrackets          = strings.NewReplacer(`\[`, `\[`, `\]`, `\]`, "[", `\[`, "]", `\]`)
	escapeBracketsAndBraces = strings.NewReplacer(`\[`, `\[`, `\]`, `\]`, "[", `\[`, "]", `\]`,
		`\{`, `\{`, `\}`, `\}`, "{", `\{`, "}", `\}`)
)

// expand returns the doublestar patterns for one reading of the entry. A last part without a
// wildcard may name a folder, so it also covers all below it.
func (e *entry) expand(glob string) []string {
	switch {
	case glob == "":
		return []string{"**"}
	case e.onlyBelow:
		return []string{glob + "/**/*"}
	case strings.HasSuffix(glob, "/**"):
		// To doublestar, dir/** also matches a file or a link named dir.
		return []string{glob + "/*"}
	case strings.ContainsAny(path.Base(glob), "*?"):
		return []string{glob}
	}
	return []string{glob, glob + "/**/*"}
}

// fromWorktree turns an absolute path inside the worktree into one that starts there. Otherwise a
// leading slash stands for the worktree's top, as in .gitignore, unless the path plainly lies elsewhere.
func fromWorktree(text, dir string) (relative string, inside bool) {
	if !filepath.IsAbs(text) || dir == "" {
		return filepath.ToSlash(text[len(filepath.VolumeName(text)):]), true
	}
	slashed := filepath.ToSlash(text)
	// The worktree may be known by another name, as /tmp is on macOS.
	for end := len(slashed); end > 0; end = strings.LastIndexByte(slashed[:end], '/') {
		if resolved, err := filepath.EvalSymlinks(slashed[:end]); err == nil && resolved == dir {
			return slashed[end:], true
		}
	}
	first, rest, _ := strings.Cut(strings.TrimLeft(slashed, "/"), "/")
	second, _, _ := strings.Cut(rest, "/")
	_, notInWorktree := os.Lstat(filepath.Join(dir, first))
	_, notInRoot := os.Lstat(filepath.Join("/", first, second))
	return slashed, filepath.VolumeName(text) == "" && (notInWorktree == nil || notInRoot != nil || second == "")
}

func (e *entry) matches(name string) bool {
	if !strings.HasPrefix(name, e.start) {
		return false
	}
	if rest, ok := strings.CutPrefix(name, e.literal); ok && (rest == "" && !e.onlyBelow || strings.HasPrefix(rest, "/")) {
		return true
	}
	return slices.ContainsFunc(e.globs, func(glob string) bool { return doublestar.MatchUnvalidated(glob, name) })
}

// find returns the entry that decides for a path, or nil. An exclusion wins wherever it stands in
// the list, except over a later entry that names something inside what it excludes.
func (l List) find(name string) *entry {
	var found *entry
	for i := range l {
		e := &l[i]
		switch {
		case e.excludes && name == e.written:
			return e // The file's own name starts with an exclamation mark.
		case e.excludes || !e.matches(name) || l.excludes(name, i):
		case found == nil || e.literal == name:
			found = e
		}
	}
	return found
}

func (l List) excludes(name string, matched int) bool {
	for i, e := range l {
		if e.excludes && e.matches(name) && (i > matched || !e.matches(l[matched].literal)) {
			return true
		}
	}
	return false
}

// Allows reads the list as writes. A list of exclusions alone allows all that they leave.
func (l List) Allows(name string) bool {
	if len(l) > 0 && !slices.ContainsFunc(l, func(e entry) bool { return !e.excludes }) {
		return !slices.ContainsFunc(l, func(e entry) bool { return e.matches(name) })
	}
	return l.find(name) != nil
}

// AllowsAt reports whether a path is allowed by an entry that starts with the given file or folder.
func (l List) AllowsAt(name, start string) bool {
	e := l.find(name)
	return e != nil && strings.HasPrefix(e.literal+"/", start+"/")
}

// Cover says how closely an entry covers a path.
type Cover int

// The ways in which a path is covered, from the weakest to the strongest.
const (
	None Cover = iota
	// SweptCache is for a path in a tool's cache, which a folder or a wildcard covers without naming the cache.
	SweptCache
	// Swept is for any other path that a folder or a wildcard covers.
	Swept
	// Named is for a path that an entry spells out.
	Named
)

// Covers returns how closely the list covers a path, and the entry that does, as it was written.
func (l List) Covers(name string) (Cover, string) {
	e := l.find(name)
	switch {
	case e == nil:
		return None, ""
	case e.literal == name:
		return Named, e.written
	}
	if cache := CacheIn(name); cache != "" && !l.Names(name, cache) {
		return SweptCache, e.written
	}
	return Swept, e.written
}

// Names reports whether an entry that matches a path spells out the given part of it.
func (l List) Names(name, part string) bool {
	return slices.ContainsFunc(l, func(e entry) bool {
		return !e.excludes && e.matches(name) && slices.Contains(strings.Split(e.literal, "/"), part)
	})
}

// Reaches reports whether an entry may match a file that lies in a folder.
func (l List) Reaches(folder string) bool {
	return slices.ContainsFunc(l, func(e entry) bool {
		return e.excludes || strings.HasPrefix(folder, e.start) || strings.HasPrefix(e.start, folder)
	})
}

// Literal returns a list of plain paths, in which no character has a meaning of its own.
func Literal(paths []string) List {
	list := make(List, len(paths))
	for i, path := range paths {
		list[i] = entry{written: path, literal: path, start: path}
	}
	return list
}
