// Package environ decides which environment variables an agent or a gate's command inherits.
// An environment is a list of KEY=value pairs, as os.Environ returns it.
package environ

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
)

// gitVariables point git at a repository or change how it reads paths. Git sets several of them
// inside a hook, where they would send a child's git commands to the hook's repository.
var gitVariables = []string{
	"GIT_DIR", "GIT_WORK_TREE", "GIT_IMPLICIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_PREFIX",
	"GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_QUARANTINE_PATH", "GIT_NAMESPACE",
	"GIT_GRAFT_FILE", "GIT_SHALLOW_FILE", "GIT_REPLACE_REF_BASE", "GIT_CONFIG", "GIT_CONFIG_PARAMETERS",
	"GIT_LITERAL_PATHSPECS", "GIT_GLOB_PATHSPECS", "GIT_NOGLOB_PATHSPECS", "GIT_ICASE_PATHSPECS",
}

// Clean returns env without the variables that would point git at another repository.
func Clean(env []string) []string {
	return keep(env, func(name string) bool { return !slices.Contains(gitVariables, strings.ToUpper(name)) })
}

// Seal returns only the named variables of env. A name that ends in "*" stands for every name that
// begins with the rest of it, as in "LC_*".
func Seal(env, names []string) []string {
	return keep(env, func(name string) bool {
		return slices.ContainsFunc(names, func(pattern string) bool { return matches(pattern, name) })
	})
}

// CheckNames refuses a name that [Seal] could never match. The error leaves out what follows an
// equals sign, which may be a secret.
func CheckNames(names []string) error {
	for _, name := range names {
		if before, _, isPair := strings.Cut(name, "="); isPair {
			return fmt.Errorf("give only the name of the variable %q, without a value", before)
		}
		if name == "" || strings.ContainsAny(strings.TrimSuffix(name, "*"), "*, \t\r\n\x00") {
			return fmt.Errorf("%q is not the name of a variable, or the start of one followed by *", name)
		}
	}
	return nil
}

// keep never returns nil, because os/exec reads a nil environment as "inherit everything".
func keep(env []string, wanted func(name string) bool) []string {
	kept := make([]string, 0, len(env))
	for _, pair := range env {
		if name, _, _ := strings.Cut(pair, "="); wanted(name) {
			kept = append(kept, pair)
		}
	}
	return kept
}

func matches(pattern, name string) bool {
	if runtime.GOOS == "windows" {
		pattern, name = strings.ToUpper(pattern), strings.ToUpper(name)
	}
	if prefix, isPrefix := strings.CutSuffix(pattern, "*"); isPrefix {
		return strings.HasPrefix(name, prefix)
	}
	return name == pattern
}
