package gogit

import (
	"bytes"
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/config"

	"github.com/envgen/envgen/internal/git/gitrepo"
)

func home() string {
	folder, _ := os.UserHomeDir()
	return folder
}

func userFolder() string {
	return filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(home(), ".config")), "git")
}

// settings returns a section of the user's and the repository's config files, the weakest first.
// Included files are not followed.
func (r *reader) settings(section string) []*config.Section {
	sources := []string{filepath.Join(userFolder(), "config"), filepath.Join(home(), ".gitconfig")}
	if global, set := os.LookupEnv("GIT_CONFIG_GLOBAL"); set {
		sources = []string{global}
	}
	var sections []*config.Section
	for _, source := range append(sources, filepath.Join(r.at.CommonDir(), "config"), filepath.Join(r.at.GitDir, "config.worktree")) {
		var file config.Config
		if config.NewDecoder(bytes.NewReader(readRegular(source, os.Stat))).Decode(&file) == nil {
			sections = append(sections, file.Section(section))
		}
	}
	return sections
}

func (r *reader) excludesFile() string {
	name := filepath.Join(userFolder(), "ignore")
	for _, core := range r.settings("core") {
		name = cmp.Or(core.Option("excludesFile"), name)
	}
	if rest, ok := strings.CutPrefix(name, "~/"); ok {
		return filepath.Join(home(), rest)
	}
	if !filepath.IsAbs(name) {
		return filepath.Join(r.at.Top, name)
	}
	return name
}

// Filtered reads no attributes, so where there is a filter it suspects every file.
func (r *reader) Filtered(context.Context) (func(string) bool, error) {
	for _, filters := range r.settings("filter") {
		if slices.ContainsFunc(filters.Subsections, func(filter *config.Subsection) bool { return filter.Name != "lfs" }) {
			return func(string) bool { return true }, nil
		}
	}
	return gitrepo.None, nil
}
