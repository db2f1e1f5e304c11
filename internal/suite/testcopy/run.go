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
	"time"

	"github.com/envgen/envgen/internal/suite/testrun"
	"github.com/envgen/envgen/internal/worktree/disk"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

//go:embed sitecustomize.py
var pythonHook []byte

// Run runs a suite in the copy, with all that would lead back to the worktree turned to the copy. It also
// returns the paths of the worktree that were written meanwhile, among those that the copy links to.
func (c *Copy) Run(ctx context.Context, suite shape.Suite, environ []string) (*testrun.Result, []string, error) {
	environ = c.translateAll(environ)
	suite.Argv = c.translateAll(suite.Argv)
	variables := map[string]string{}
	for name, value := range suite.Env {
		variables[name] = c.translate(value)
	}
	suite.Env = variables
	if err := c.isolate(suite, environ); err != nil {
		return nil, nil, err
	}

	began := time.Now()
	if len(c.linked) > 0 {
		time.Sleep(testrun.FileClockTick) // A write must not get a time from before the run.
	}
	result, err := testrun.Once(ctx, suite, c.Root, environ)
	return result, c.writtenThroughLinks(began), err
}

// isolate sets the suite's variables that keep tools from reaching out of the copy.
func (c *Copy) isolate(suite shape.Suite, environ []string) error {
	value := func(name string) string { return testrun.Variable(suite, environ, name) }
	prepend := func(name, folder string) {
		folders := slices.Insert(filepath.SplitList(value(name)), 0, folder)
		suite.Env[name] = strings.Join(folders, string(filepath.ListSeparator))
	}
	hook, err := c.writePythonHook()
	if err != nil {
		return err
	}
	prepend("PYTHONPATH", hook)
	prepend("GIT_CEILING_DIRECTORIES", c.entry.Path(""))
	// An update removes only the stale bytecode that lies beside its sources in the copy.
	if len(c.linked) > 0 || value("PYTHONPYCACHEPREFIX") != "" {
		suite.Env["PYTHONDONTWRITEBYTECODE"] = "1"
	}
	// uv run and pnpm would install the project again, which needs the network and may be into a shared environment.
	suite.Env["UV_NO_SYNC"] = "1"
	suite.Env["pnpm_config_verify_deps_before_run"] = "false"
	if disk.Exists(c.inCopy("node_modules/.pnpm")) { // npm warns of a setting that it does not know.
		suite.Env["npm_config_verify_deps_before_run"] = "false"
	}
	// Cargo goes by file times, so a shared folder would pass the copy's build off as the worktree's.
	target, err := os.Lstat(c.inCopy(filepath.Join(suite.Dir, "target")))
	isLinked := err == nil && !target.IsDir()
	if isLinked || value("CARGO_TARGET_DIR") != "" || value("CARGO_BUILD_TARGET_DIR") != "" {
		suite.Env["CARGO_TARGET_DIR"] = c.entry.Path("cargo")
	}
	return nil
}

// writePythonHook returns a folder whose sitecustomize.py makes Python import the copy's modules. It
// serves the environments that are outside the worktree, and so are not in the copy.
func (c *Copy) writePythonHook() (string, error) {
	folder := c.entry.Path("python")
	linked := append([]string{}, c.linked...) // In JSON, a nil slice is no list.
	paths, err := json.Marshal(map[string]any{"worktree": c.worktree, "copy": c.Root, "linked": linked})
	return folder, errors.Join(err, os.MkdirAll(folder, 0o700),
		os.WriteFile(filepath.Join(folder, "sitecustomize.py"), pythonHook, 0o600),
		os.WriteFile(filepath.Join(folder, "paths.json"), paths, 0o600))
}

func (c *Copy) translateAll(texts []string) []string {
	translated := make([]string, len(texts))
	for i, text := range texts {
		translated[i] = c.translate(text)
	}
	return translated
}

// translate replaces the worktree's path in a text with the copy's, where it is not part of another path.
func (c *Copy) translate(text string) string {
	const delimiters = " \t\r\n:;,=\"'`()[]{}<>|&"
	var translated strings.Builder
	for {
		before, after, found := strings.Cut(text, c.worktree)
		translated.WriteString(before)
		if !found {
			return translated.String()
		}
		rest := after
		if end := strings.IndexAny(after, delimiters); end >= 0 {
			rest = after[:end]
		}
		name, isBelow := strings.CutPrefix(filepath.ToSlash(rest), "/")
		starts := before == "" || strings.ContainsAny(before[len(before)-1:], delimiters+"!/")
		if starts && (rest == "" || isBelow && filepath.IsLocal("./"+name)) {
			translated.WriteString(c.Root)
		} else {
			translated.WriteString(c.worktree)
		}
		text = after
	}
}
