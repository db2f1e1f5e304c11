// Package settings compares two versions of the files that configure linters, type checkers,
// coverage and CI, and says which checks now ask for less.
//
// It reads INI, TOML, YAML, JSON, JavaScript, Gradle and XML into one flat form, by indentation,
// brackets or tags. No text is an error, and no parser of those formats is linked.
package settings

import (
	"path"
	"slices"
	"strings"

	"github.com/envgen/envgen/internal/source/internal/lazy"
)

// setting is one value. A list gives one for each of its elements.
type setting struct {
	// path leads to the value, and ends with its key. It is in lower case, with - for _.
	path  []string
	value string
	line  int
	// step is the element of a YAML list that holds the value, or nil.
	step *step
}

// step is an element of a list, such as a step of a job.
type step struct {
	// marks are its name and its commands, by any of which it is known again.
	marks []string
}

func (s setting) key() string {
	if len(s.path) == 0 {
		return ""
	}
	return s.path[len(s.path)-1]
}

// place is the path as one text.
func (s setting) place() string { return strings.Join(s.path, ".") }

const (
	// maxDepth is how many keys of a path are kept, and maxKey how many bytes of each.
	maxDepth = 16
	maxKey   = 100
)

// below returns a path with one more key.
func below(parents []string, key string) []string {
	key = strings.ReplaceAll(strings.ToLower(unquote(key[:min(len(key), maxKey)])), "_", "-")
	return slices.Concat(parents[max(0, len(parents)-maxDepth):], []string{key})
}

func unquote(text string) string { return strings.Trim(text, " \t\r\"',") }

var (
	// toolFile matches the names of the files that configure one tool, all of whose keys are about checks.
	toolFile = lazy.Whole(`
		\.?(?:mypy|pytest)\.(?:ini|toml) \.coveragerc(?:\.toml)? \.flake8 \.?pylintrc(?:\.toml)? \.?(?:ruff|ty)\.toml
		pyrightconfig\.json [tj]sconfig[\w.-]*\.json \.(?:eslint|nyc|c8|stylelint|oxlint|mocha)rc[\w.]*
		(?:biome|tslint)\.jsonc? (?:eslint|jest|vitest|nyc)\.config\.\w+
		\.golangci\.\w+ staticcheck\.conf \.testcoverage\.ya?ml \.?codecov\.ya?ml
		\.?(?:clippy|tarpaulin)\.toml checkstyle[\w-]*\.xml`)
	// projectFile matches those that configure other things too.
	projectFile = lazy.Whole(`
		pyproject\.toml setup\.cfg tox\.(?:ini|toml) \.pre-commit-config\.yaml
		package\.json deno\.jsonc? (?:vite|next)\.config\.\w+ Cargo\.toml pom\.xml build\.gradle(?:\.kts)?`)
	// scriptFile matches the paths of CI's files, and of the scripts that it runs.
	scriptFile = lazy.Compile(`(?:^|/)` + lazy.Either(`
		\.(?:github/(?:workflows|actions)|circleci|buildkite|woodpecker)/.+\.ya?ml
		(?:\.gitlab-ci|\.travis|\.drone|azure-pipelines|bitbucket-pipelines|\.?appveyor|Taskfile|lefthook)\.ya?ml
		Jenkinsfile (?:GNUm|M|m)akefile [Jj]ustfile \.cargo/config\.toml \.husky/[\w-]+
		\.?ci/[\w-]+(?:\.sh|\.ya?ml)? (?:run[_-]?)?(?:ci|lint|checks?|tests?)\.sh`) + `$`)
)

// Configures reports whether a file can hold the settings of a check.
func Configures(file string) bool {
	name := path.Base(file)
	isSample := strings.Contains("/"+file, "/testdata/") || strings.Contains(file, "fixtures")
	return !isSample && (toolFile.MatchString(name) || projectFile.MatchString(name) || scriptFile.MatchString(file))
}

// read flattens a file. A script has no settings.
func read(file, content string) []setting {
	switch extension := path.Ext(file); {
	case extension == ".xml":
		return readTags(content)
	case slices.Contains([]string{".json", ".jsonc", ".js", ".cjs", ".mjs", ".ts", ".mts", ".cts", ".gradle", ".kts"}, extension),
		strings.HasSuffix(file, "rc") && strings.HasPrefix(strings.TrimSpace(content), "{"):
		return readBrackets(content, nil, 1)
	case extension == "" || extension == ".sh":
		return nil
	}
	return readIndented(file, content)
}
