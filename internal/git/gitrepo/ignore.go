package gitrepo

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// OuterRules are what decides which files git ignores, apart from the worktree's .gitignore files.
type OuterRules struct {
	// Text has the lines of the user's and the repository's exclude files.
	Text     string
	FoldCase bool
}

// OuterRules reads the ignore rules that lie outside the worktree.
func (s Settings) OuterRules(at Location) OuterRules {
	rules := OuterRules{FoldCase: s.Enabled("core.ignorecase", false)}
	for _, name := range s.IgnoreFiles(at) {
		rules.Text += string(ReadRegular(name, os.Stat)) + "\n"
	}
	return rules
}

// Ignorer applies ignore rules as git does, and can be given other rules than today's. The
// gitignore package of go-git is not used for this: it lets a pattern that matches a folder decide
// for the files below it, so that "!*/" or a negation below an ignored folder comes out wrong.
type Ignorer struct {
	foldCase bool
	read     func(path string) []byte
	// folders remembers, for each folder, whether it is ignored and which rules hold in it.
	folders map[string]folderRules
}

type folderRules struct {
	ignored bool
	rules   []rule
}

// rule is one line of an ignore file.
type rule struct {
	// base is the folder of the file that has the rule. It is empty or ends in a slash.
	base, glob                     string
	negated, foldersOnly, anchored bool
}

// NewIgnorer returns an Ignorer that calls read with the path of each .gitignore that it needs.
func NewIgnorer(outer OuterRules, read func(path string) []byte) *Ignorer {
	ig := &Ignorer{foldCase: outer.FoldCase, read: read}
	ig.folders = map[string]folderRules{".": {rules: slices.Concat(ig.parse([]byte(outer.Text), ""), ig.parse(read(".gitignore"), ""))}}
	return ig
}

// ReadIgnoreFile returns the text that a .gitignore of the checkout has now.
func (l Location) ReadIgnoreFile(path string) []byte {
	return ReadRegular(filepath.Join(l.Top, filepath.FromSlash(path)), os.Lstat)
}

// Ignores reports whether the rules match a slash path that starts at the top of the checkout.
func (ig *Ignorer) Ignores(name string, isFolder bool) bool {
	in := ig.folder(path.Dir(name))
	if in.ignored {
		return true
	}
	name = ig.fold(name)
	for _, r := range slices.Backward(in.rules) {
		subject := path.Base(name)
		if r.anchored {
			subject = name[len(r.base):]
		}
		if (isFolder || !r.foldersOnly) && doublestar.MatchUnvalidated(r.glob, subject) {
			return !r.negated
		}
	}
	return false
}

func (ig *Ignorer) folder(name string) folderRules {
	known, ok := ig.folders[name]
	if ok {
		return known
	}
	known.ignored = ig.Ignores(name, true)
	if !known.ignored {
		own := ig.parse(ig.read(name+"/.gitignore"), name+"/")
		known.rules = append(slices.Clip(ig.folder(path.Dir(name)).rules), own...)
	}
	ig.folders[name] = known
	return known
}

func (ig *Ignorer) fold(text string) string {
	if ig.foldCase {
		return strings.ToLower(text)
	}
	return text
}

func (ig *Ignorer) parse(text []byte, base string) []rule {
	var rules []rule
	for line := range strings.Lines(strings.TrimPrefix(ig.fold(string(text)), "\uFEFF")) {
		line = strings.TrimRight(line, "\r\n")
		trimmed := strings.TrimRight(line, " ")
		if strings.HasSuffix(trimmed, `\`) && trimmed != line {
			trimmed += " "
		}
		if trimmed == "" || trimmed[0] == '#' {
			continue
		}
		r := rule{base: ig.fold(base)}
		r.glob, r.negated = strings.CutPrefix(trimmed, "!")
		r.glob, r.foldersOnly = strings.CutSuffix(r.glob, "/")
		r.anchored = strings.Contains(r.glob, "/")
		r.glob = toDoublestar.Replace(strings.TrimPrefix(r.glob, "/"))
		if strings.HasSuffix(r.glob, "/**") {
			r.glob += "/*"
		}
		if doublestar.ValidatePattern(r.glob) {
			rules = append(rules, r)
		}
	}
	return rules
}

// toDoublestar escapes braces, which are plain text to git, and spells out its named classes.
var toDoublestar = strings.NewReplacer(`\\`, `\\`, `\{`, `\{`, `\}`, `\}`, "{", `\{`, "}", `\}`,
	"[:digit:]", "0-9", "[:lower:]", "a-z", "[:upper:]", "A-Z", "[:alpha:]", "a-zA-Z", "[:alnum:]", "a-zA-Z0-9", "[:xdigit:]", "0-9a-fA-F")
