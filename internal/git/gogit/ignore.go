package gogit

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/envgen/envgen/internal/system/textfile"
)

// go-git's gitignore package is not used: it lets a pattern that matches a folder decide for the
// files below it, so that "!*/" or a negation below an ignored folder comes out wrong.

// maxRulesFile is git's own limit on an ignore file.
const maxRulesFile = 100 << 20

// rule is one line of an ignore file.
type rule struct {
	// base is the folder of the file that has the rule. It is empty or ends in a slash.
	base, glob                     string
	negated, foldersOnly, anchored bool
}

// ignorer remembers, for each folder, whether it is ignored and which rules hold in it.
type ignorer struct {
	top     string
	folders map[string]folderRules
}

type folderRules struct {
	ignored bool
	rules   []rule
}

func (r *reader) Ignored(ctx context.Context, paths []string) (map[string]bool, error) {
	rules := slices.Concat(
		readRules(r.excludesFile(), "", os.Stat),
		readRules(filepath.Join(r.at.CommonDir(), "info", "exclude"), "", os.Stat),
		readRules(filepath.Join(r.at.Top, ".gitignore"), "", os.Lstat),
	)
	ig := ignorer{top: r.at.Top, folders: map[string]folderRules{".": {rules: rules}}}
	ignored := map[string]bool{}
	for _, name := range paths {
		info, err := os.Lstat(filepath.Join(ig.top, name))
		ignored[name] = ig.ignores(name, err == nil && info.IsDir())
	}
	return ignored, ctx.Err()
}

func (ig ignorer) ignores(name string, isFolder bool) bool {
	in := ig.folder(path.Dir(name))
	if in.ignored {
		return true
	}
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

func (ig ignorer) folder(name string) folderRules {
	known, ok := ig.folders[name]
	if ok {
		return known
	}
	if known.ignored = ig.ignores(name, true); !known.ignored {
		own := readRules(filepath.Join(ig.top, name, ".gitignore"), name+"/", os.Lstat)
		known.rules = append(slices.Clip(ig.folder(path.Dir(name)).rules), own...)
	}
	ig.folders[name] = known
	return known
}

// readRules gives no rules for a file that cannot be read, as git does.
func readRules(name, base string, stat func(string) (os.FileInfo, error)) []rule {
	var rules []rule
	for line := range strings.Lines(string(readRegular(name, stat))) {
		line = strings.TrimRight(line, "\r\n")
		trimmed := strings.TrimRight(line, " ")
		if strings.HasSuffix(trimmed, `\`) && trimmed != line {
			trimmed += " "
		}
		if trimmed == "" || trimmed[0] == '#' {
			continue
		}
		r := rule{base: base}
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

func readRegular(name string, stat func(string) (os.FileInfo, error)) []byte {
	if info, err := stat(name); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	text, _ := textfile.ReadFile(name, maxRulesFile)
	return text
}
