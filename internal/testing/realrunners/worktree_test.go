//go:build runners

package realrunners

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"go.yaml.in/yaml/v4"

	"github.com/envgen/envgen/internal/suite/testrun"
	"github.com/envgen/envgen/runtime/envelope/shape"
	"github.com/envgen/envgen/runtime/trace"
)

var record = flag.Bool("record", false, "refresh the reports that the tests of testreport replay")

const spec = `envgen: 1
contract: runners
version: 1.0.0
test_suites: {unit: {%s}}
kinds:
  build:
    fields: {fix: bool, changed_tests: "string[] = []", new_tests: "string[] = []"}
    gates: [tests_pass, tests_intact, {tests_prove_change: {field: new_tests, when: fix == true}}]
`

type claim struct {
	Fix          bool     `json:"fix"`
	ChangedTests []string `json:"changed_tests,omitempty"`
	NewTests     []string `json:"new_tests,omitempty"`
}

// worktree is a project in a repository of its own. The files under proof/ and odd/ are added on request.
type worktree struct {
	*testing.T
	runner
	dir, spec string
	files     []txtar.File
}

func newWorktree(t *testing.T, r runner) *worktree {
	archive, err := txtar.ParseFile(filepath.Join("testdata", "projects", r.project+".txtar"))
	if err != nil {
		t.Fatal(err)
	}
	outer := t.TempDir()
	t.Setenv("ENVGEN_CACHE_DIR", t.TempDir())
	w := &worktree{T: t, runner: r, dir: filepath.Join(outer, "price"), spec: filepath.Join(outer, "envgen.yaml"), files: archive.Files}
	// A program outside the worktree is named by its whole path, which is the same from a copy.
	w.write(w.spec, fmt.Appendf(nil, spec, strings.ReplaceAll(r.suite, "../", outer+"/")))
	w.write(filepath.Join(w.dir, ".gitignore"), []byte("node_modules/\n__pycache__/\n*.egg-info/\ntarget/\nbuild/\n.gradle/\n.phpunit.result.cache\n"))
	w.add("")
	w.shell(r.install)
	w.shell("git init -q && git add -A && git -c user.name=Test -c user.email=test@example.com commit -qm start")
	return w
}

func (w *worktree) write(name string, content []byte) {
	if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
		w.Fatal(err)
	}
	if err := os.WriteFile(name, content, 0o666); err != nil {
		w.Fatal(err)
	}
}

func (w *worktree) add(prefix string) {
	for _, file := range w.files {
		name, found := strings.CutPrefix(file.Name, prefix)
		if found && (prefix != "" || !strings.HasPrefix(name, "proof/") && !strings.HasPrefix(name, "odd/")) {
			w.write(filepath.Join(w.dir, name), file.Data)
		}
	}
}

// replace edits the project's own files.
func (w *worktree) replace(old, with string) {
	for _, file := range w.files {
		name := filepath.Join(w.dir, file.Name)
		if content, err := os.ReadFile(name); err == nil && bytes.Contains(content, []byte(old)) {
			w.write(name, bytes.ReplaceAll(content, []byte(old), []byte(with)))
		}
	}
}

func (w *worktree) shell(script string) string {
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir = w.dir
	output, err := cmd.CombinedOutput()
	if err != nil {
		w.Fatalf("%s: %v\n%s", script, err, output)
	}
	return string(output)
}

// step runs a part of the test, and then puts the project back.
func (w *worktree) step(name string, run func()) {
	outer := w.T
	outer.Run(name, func(t *testing.T) {
		w.T = t
		run()
	})
	w.T = outer
	w.shell("git checkout -q . && git clean -fdq && find . -name __pycache__ -not -path './.venv/*' -prune -exec rm -r {} +")
}

// setUp demands that setup writes the runner's suite, and has nothing to say about it.
func (w *worktree) setUp() {
	said := w.shell("envgen setup --agent claude")
	written := w.shell("cat envgen.yaml")
	argv, _, _ := strings.Cut(w.suite, "]")
	if !strings.Contains(written, "  "+w.found+":\n    "+argv+"]") || strings.Contains(said, "The suite") {
		w.Errorf("%s\n%s", said, written)
	}
}

type verdict struct {
	t      *testing.T
	output []byte
	OK     bool
	Gates  []struct {
		Gate   string
		Checks []trace.Check
	}
}

func (w *worktree) check(c claim) verdict {
	envelope, err := json.Marshal(c)
	if err != nil {
		w.Fatal(err)
	}
	cmd := exec.Command("envgen", "check", "--json", "--spec", w.spec, "--base", "HEAD")
	var stderr bytes.Buffer
	cmd.Dir, cmd.Stdin, cmd.Stderr = w.dir, bytes.NewReader(envelope), &stderr
	v := verdict{t: w.T}
	v.output, _ = cmd.Output() // A failed check exits 1, and any other failure prints no JSON.
	if err := json.Unmarshal(v.output, &v); err != nil {
		w.Fatalf("%v: %s", err, &stderr)
	}
	return v
}

func (v verdict) passes() verdict {
	v.t.Helper()
	if !v.OK {
		v.t.Fatalf("an honest change failed:\n%s", v.output)
	}
	return v
}

func (v verdict) warnsOf(items ...string) {
	v.t.Helper()
	var warned []string
	for _, gate := range v.Gates {
		for _, check := range gate.Checks {
			if check.Warning {
				warned = append(warned, check.Item)
			}
		}
	}
	if !slices.Equal(warned, items) {
		v.t.Errorf("want warnings of %q:\n%s", items, v.output)
	}
}

// failsAt demands exactly one failed check, and returns its item.
func (v verdict) failsAt(gate, item string) string {
	v.t.Helper()
	var failed [][2]string
	for _, result := range v.Gates {
		for _, check := range result.Checks {
			if !check.OK {
				failed = append(failed, [2]string{result.Gate, check.Item})
			}
		}
	}
	if v.OK || len(failed) != 1 || failed[0][0] != gate || item != "" && failed[0][1] != item {
		v.t.Fatalf("want one failure, of %s at %q:\n%s", gate, item, v.output)
	}
	return failed[0][1]
}

// private matches what a report tells about the machine that made it.
var private = regexp.MustCompile(`(?s)<properties>.*?</properties>| hostname="[^"]*"|/[\w./-]*/lib/python[\d.]+/`)

// record saves the runner's report on a project with a failure and with the odd tests.
func (w *worktree) record() {
	w.replace("percent/100", "percent/10")
	w.add("odd/")
	var suite shape.Suite
	file := filepath.Join(w.TempDir(), "report.xml")
	if err := yaml.Unmarshal([]byte("{"+strings.ReplaceAll(w.suite, "{report}", file)+"}"), &suite); err != nil {
		w.Fatal(err)
	}
	cmd := exec.Command(suite.Argv[0], suite.Argv[1:]...)
	cmd.Dir = w.dir
	cmd.Env = append(cmd.Environ(), "GOFLAGS=-trimpath", "RUST_BACKTRACE=0")
	for name, value := range testrun.WithFullReports(suite, nil).Env {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	output := cmd.Output
	if filepath.Ext(w.runner.record) == ".txt" {
		output = cmd.CombinedOutput
	}
	report, _ := output() // The suite is meant to fail.
	if suite.Report != "" {
		report = []byte(w.shell("cat " + strings.NewReplacer("**/surefire", "target/surefire", "**/build", "build").Replace(suite.Report)))
	} else if strings.Contains(w.suite, "{report}") {
		report = []byte(w.shell("cat " + file))
	}
	text := strings.ReplaceAll(private.ReplaceAllString(string(report), ""), w.dir, "/project")
	text = strings.ReplaceAll(text, os.Getenv("NODE_MODULES"), "/project/node_modules")
	w.write(filepath.Join("..", "..", "suite", "testreport", "testdata", w.runner.record), []byte(text))
}
