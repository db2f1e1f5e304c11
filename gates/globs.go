package gates

import (
	"fmt"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// globs match slash paths that start at the worktree.
type globs []glob

type glob struct{ written, pattern string }

func compileGlobs(list string, written []string) (globs, error) {
	var compiled globs
	for _, text := range written {
		pattern := strings.TrimPrefix(strings.TrimPrefix(text, "./"), "/")
		if text == "" || !doublestar.ValidatePattern(pattern) || slices.Contains(strings.Split(pattern, "/"), "..") {
			return nil, fmt.Errorf("%s has %q, which is not a glob inside the worktree, such as src/ or docs/**/*.md", list, text)
		}
		if pattern == "" || strings.HasSuffix(pattern, "/") {
			pattern += "**"
		}
		// To doublestar, dir/** also matches a file or a link named dir.
		if strings.HasSuffix(pattern, "/**") {
			pattern += "/*"
		}
		compiled = append(compiled, glob{text, pattern})
	}
	return compiled, nil
}

// compileProtected errs on the side of protecting: a plain name covers all below it, slash or no slash.
func compileProtected(written []string) (globs, error) {
	compiled, err := compileGlobs("protected", written)
	for _, g := range compiled {
		if !strings.ContainsAny(g.pattern[strings.LastIndexByte(g.pattern, '/')+1:], "*?") {
			compiled = append(compiled, glob{g.written, g.pattern + "/**/*"})
		}
	}
	return compiled, err
}

// find returns the first glob that matches, as it was written, or "".
func (all globs) find(path string) string {
	for _, g := range all {
		if doublestar.MatchUnvalidated(g.pattern, path) {
			return g.written
		}
	}
	return ""
}

func (all globs) match(path string) bool { return all.find(path) != "" }
