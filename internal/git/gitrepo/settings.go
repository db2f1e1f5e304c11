package gitrepo

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/envgen/envgen/internal/system/textfile"
)

// Settings has the last value of each of git's settings. The first and the last part of a key are
// in lower case, as in "branch.Main.remote".
type Settings map[string]string

// Enabled reads a setting as a boolean. Any word that git does not take for false counts as true.
func (s Settings) Enabled(key string, byDefault bool) bool {
	value, set := s[key]
	if !set {
		return byDefault
	}
	return !slices.Contains([]string{"false", "no", "off", "0", ""}, strings.ToLower(value))
}

// HasFilter reports whether a clean filter other than that of Git LFS is set up.
func (s Settings) HasFilter() bool {
	for key := range s {
		cleans := strings.HasSuffix(key, ".clean") || strings.HasSuffix(key, ".process")
		if cleans && strings.HasPrefix(key, "filter.") && !strings.HasPrefix(key, "filter.lfs.") {
			return true
		}
	}
	return false
}

// IgnoreFiles returns the files with ignore rules that lie outside the worktree, the weakest first.
func (s Settings) IgnoreFiles(at Location) []string {
	return []string{s.userFile(at, "core.excludesfile", "ignore"), filepath.Join(at.CommonDir(), "info", "exclude")}
}

// AttributeFiles returns the files with attributes that lie outside the worktree.
func (s Settings) AttributeFiles(at Location) []string {
	return []string{s.userFile(at, "core.attributesfile", "attributes"), filepath.Join(at.CommonDir(), "info", "attributes")}
}

func (s Settings) userFile(at Location, key, usualName string) string {
	name := cmp.Or(s[key], filepath.Join(UserFolder(), usualName))
	if rest, ok := strings.CutPrefix(name, "~/"); ok {
		home, _ := os.UserHomeDir()
		return filepath.Join(home, rest)
	}
	if !filepath.IsAbs(name) {
		return filepath.Join(at.Top, name)
	}
	return name
}

// UserFolder returns the folder in which git looks for the user's own files.
func UserFolder() string {
	home, _ := os.UserHomeDir()
	return filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config")), "git")
}

// maxRulesFile is git's own limit on a file of ignore rules or attributes.
const maxRulesFile = 100 << 20

// ReadRegular returns the text of one of git's own small files. As in git, a file that is missing,
// unreadable or not regular has none. The stat function decides whether a link is followed.
func ReadRegular(name string, stat func(string) (os.FileInfo, error)) []byte {
	if info, err := stat(name); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	text, _ := textfile.ReadFile(name, maxRulesFile)
	return text
}

type cachedSettings struct {
	once   sync.Once
	values Settings
	err    error
}

func (g *program) Settings(ctx context.Context) (Settings, error) {
	cached := g.settings
	cached.once.Do(func() {
		var out string
		out, cached.err = g.output(ctx, nil, "config", "--list", "-z")
		cached.values = Settings{}
		for setting := range strings.SplitSeq(out, "\x00") {
			key, value, hasValue := strings.Cut(setting, "\n")
			if !hasValue {
				value = "true"
			}
			cached.values[key] = value
		}
	})
	return cached.values, cached.err
}
