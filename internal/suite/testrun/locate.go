package testrun

import (
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"sync"

	"github.com/envgen/envgen/internal/suite/testreport"
	"github.com/envgen/envgen/internal/system/textfile"
)

// locate makes the report's paths start at root, so that a test has the same id in a copy as in the worktree.
func (r *Result) locate(root, dir string) {
	slashed := filepath.ToSlash(root)
	relative := strings.NewReplacer("file://"+slashed+"/", "", root+string(filepath.Separator), "", slashed+"/", "", root, ".").Replace
	r.Output = relative(r.Output)
	found := map[string]string{}
	for i := range r.Report.Tests {
		test := &r.Report.Tests[i]
		test.Name, test.Scope, test.Message = relative(test.Name), relative(test.Scope), relative(test.Message)
		if test.Style == testreport.Go { // A path in the name of a subtest spans several levels.
			test.Path = strings.Split(relative(strings.Join(test.Path, "/")), "/")
		}
		for level, name := range test.Path {
			test.Path[level] = relative(name)
		}
		if test.File == "" {
			continue
		}
		file, known := found[test.File]
		if !known {
			file = findFile(root, dir, filepath.ToSlash(relative(test.File)), filepath.IsAbs(test.File))
			found[test.File] = file
		}
		test.File = file
		if test.Whole && test.Outcome == testreport.Passed {
			judgeScript(root, test)
		}
	}
}

// findFile returns the path from root of a file that a runner names from its own folder, or one above it.
func findFile(root, dir, name string, fromRoot bool) string {
	for folder := path.Clean(dir); !fromRoot && folder != "." && folder != "/"; folder = path.Dir(folder) {
		if _, err := os.Lstat(filepath.Join(root, folder, name)); err == nil {
			return path.Join(folder, name)
		}
	}
	return path.Clean(name)
}

var (
	registersTests = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?:^|[^.\w])(?:test|it|describe|suite)(?:\.\w+)?\s*\(`)
	})
	canFail = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`assert|throw|expect|should|exitCode|exit\(\s*[^0\s)]`)
	})
)

// judgeScript decides what it means that Node reports a file as one passed test. Node does so for any
// file that exits 0 without reporting tests: a plain script of assertions, a helper, or a test file
// that called process.exit.
func judgeScript(root string, test *testreport.Test) {
	const maxScript = 4 << 20
	name := filepath.Join(root, test.File)
	if info, err := os.Stat(name); err != nil || !info.Mode().IsRegular() || !strings.Contains(test.File, "test") {
		test.Whole, test.File = false, "" // It is a test whose title looks like a file's name.
		return
	}
	source, _ := textfile.ReadFile(name, maxScript) // A file that cannot be read shows no assertion.
	switch {
	case registersTests().Match(source) && strings.Contains(string(source), "node:test"):
		test.Outcome, test.Exited = testreport.Skipped, true
	case !canFail().Match(source):
		test.Outcome = testreport.Skipped
	}
}
