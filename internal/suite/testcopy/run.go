package testcopy

import (
	"context"
	_ "embed" // The Python hook is embedded.
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/envgen/envgen/internal/suite/testrun"
)

//go:embed sitecustomize.py
var pythonHook []byte

// Run runs the plan's suite in the copy, with all that would lead back to the worktree turned to the copy.
func (c *Copy) Run(ctx context.Context, environ []string) (*testrun.Result, error) {
	suite := c.plan.Suite
	suite.Argv, suite.Env = slices.Clone(suite.Argv), map[string]string{}
	for i, word := range suite.Argv {
		suite.Argv[i] = c.translate(word)
	}
	for name, value := range c.plan.Suite.Env {
		suite.Env[name] = c.translate(value)
	}
	environ = slices.Clone(environ)
	for i, pair := range environ {
		environ[i] = c.translate(pair)
	}

	hook, err := c.writePythonHook()
	if err != nil {
		return nil, err
	}
	prepend := func(name, folder string) {
		list := filepath.SplitList(testrun.Variable(suite, environ, name))
		suite.Env[name] = strings.Join(slices.Insert(list, 0, folder), string(filepath.ListSeparator))
	}
	prepend("PYTHONPATH", hook)
	// Git must not find a repository above the copy, wherever the temporary directory is.
	prepend("GIT_CEILING_DIRECTORIES", c.scratch.Dir)
	suite.Env["PYTHONDONTWRITEBYTECODE"] = "1"
	// uv run and pnpm would install the copy's project into the environment first.
	suite.Env["UV_NO_SYNC"] = "1"
	suite.Env["pnpm_config_verify_deps_before_run"] = "false"
	if _, err := os.Lstat(c.inCopy("node_modules/.pnpm")); err == nil { // npm warns of a setting that it does not know.
		suite.Env["npm_config_verify_deps_before_run"] = "false"
	}
	// Cargo goes by file times, so a shared folder would pass the copy's build off as the worktree's.
	if testrun.Variable(suite, environ, "CARGO_TARGET_DIR")+testrun.Variable(suite, environ, "CARGO_BUILD_TARGET_DIR") != "" {
		suite.Env["CARGO_TARGET_DIR"] = c.inCopy("target")
	}
	return testrun.Once(ctx, suite, c.Root, environ)
}

// writePythonHook returns a folder whose sitecustomize.py makes Python import the copy's modules. It
// serves the environments that are outside the worktree, and so cannot be rebuilt in the copy.
func (c *Copy) writePythonHook() (string, error) {
	folder := filepath.Join(c.scratch.Dir, "python")
	paths, err := json.Marshal(map[string]any{"worktree": c.plan.Worktree, "copy": c.Root, "ignored": append([]string{}, c.ignored...)})
	return folder, errors.Join(err, os.MkdirAll(folder, 0o700),
		os.WriteFile(filepath.Join(folder, "sitecustomize.py"), pythonHook, 0o600),
		os.WriteFile(filepath.Join(folder, "paths.json"), paths, 0o600))
}

// translate replaces the worktree's path in a text with the copy's. A path into an ignored folder that
// the copy lacks, such as that of a tool or a cache, stays.
func (c *Copy) translate(text string) string {
	const delimiters = " \t\r\n:;,=\"'`()[]{}<>|&"
	var translated strings.Builder
	for {
		before, after, found := strings.Cut(text, c.plan.Worktree)
		translated.WriteString(before)
		if !found {
			return translated.String()
		}
		below := after
		if end := strings.IndexAny(after, delimiters); end >= 0 {
			below = after[:end]
		}
		name, isBelow := strings.CutPrefix(filepath.ToSlash(below), "/")
		starts := before == "" || strings.ContainsAny(before[len(before)-1:], delimiters+"!/")
		if starts && (below == "" || isBelow && c.holds(name)) {
			translated.WriteString(c.Root)
		} else {
			translated.WriteString(c.plan.Worktree)
		}
		text = after
	}
}

func (c *Copy) holds(name string) bool {
	return filepath.IsLocal("./"+name) && (!inAny(c.ignored, name) || inAny(c.linked, name))
}
