package gogit

import (
	"bytes"
	"cmp"
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/config"

	"github.com/envgen/envgen/internal/git/gitrepo"
)

// Settings reads the user's and the repository's config files. It does not follow included files.
func (r *reader) Settings(context.Context) (gitrepo.Settings, error) { return r.settings(), nil }

func (r *reader) settings() gitrepo.Settings {
	home, _ := os.UserHomeDir()
	sources := []string{filepath.Join(gitrepo.UserFolder(), "config"), filepath.Join(home, ".gitconfig")}
	if global, set := os.LookupEnv("GIT_CONFIG_GLOBAL"); set {
		sources = []string{global}
	}
	settings := gitrepo.Settings{}
	add := func(prefix string, options config.Options) {
		for _, option := range options {
			settings[prefix+"."+strings.ToLower(option.Key)] = cmp.Or(option.Value, "true")
		}
	}
	for _, source := range append(sources, filepath.Join(r.at.CommonDir(), "config"), filepath.Join(r.at.GitDir, "config.worktree")) {
		var file config.Config
		if config.NewDecoder(bytes.NewReader(gitrepo.ReadRegular(source, os.Stat))).Decode(&file) != nil {
			continue
		}
		for _, section := range file.Sections {
			add(strings.ToLower(section.Name), section.Options)
			for _, subsection := range section.Subsections {
				add(strings.ToLower(section.Name)+"."+subsection.Name, subsection.Options)
			}
		}
	}
	return settings
}

// Filtered reads no attributes, so where there is a filter it suspects every file.
func (r *reader) Filtered(context.Context) (func(string) bool, error) {
	hasFilter := r.settings().HasFilter()
	return func(string) bool { return hasFilter }, nil
}

func (r *reader) Ignored(ctx context.Context, paths []string) (map[string]bool, error) {
	ignorer := gitrepo.NewIgnorer(r.settings().OuterRules(r.at), r.at.ReadIgnoreFile)
	ignored := map[string]bool{}
	for _, name := range paths {
		info, err := os.Lstat(filepath.Join(r.at.Top, name))
		ignored[name] = ignorer.Ignores(name, err == nil && info.IsDir())
	}
	return ignored, ctx.Err()
}
