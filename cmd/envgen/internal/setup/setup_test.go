package setup

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"go.yaml.in/yaml/v4"

	"github.com/envgen/envgen/runtime/envelope/shape"
	"github.com/envgen/envgen/spec"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// project makes a folder of executable files. Each is a name, or a name, a space and the content.
func project(t *testing.T, files ...string) string {
	t.Helper()
	top, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	for _, file := range files {
		name, content, _ := strings.Cut(file, " ")
		must(t, os.MkdirAll(filepath.Dir(filepath.Join(top, name)), 0o777))
		must(t, os.WriteFile(filepath.Join(top, name), []byte(content), 0o777))
	}
	return top
}

// standIns puts scripts on PATH. Each is a name, a space and the script.
func standIns(t *testing.T, scripts ...string) {
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip("the stand-in programs are not executable")
	}
	for i, script := range scripts {
		scripts[i] = strings.Replace(script, " ", " #!/bin/sh\n", 1)
	}
	t.Setenv("PATH", project(t, scripts...)+string(filepath.ListSeparator)+os.Getenv("PATH"))
	t.Setenv("ENVGEN_CACHE_DIR", project(t))
}

// pytestWrites is a script that writes the cases into the file that its last argument names.
func pytestWrites(cases string) string {
	return `for last; do :; done; echo '<testsuite name="pytest">` + cases + `</testsuite>' >"${last#*=}"`
}

func TestWhichWayIsTaken(t *testing.T) {
	const (
		passes  = `<testcase classname="a" name="test_a"/>`
		another = `<testcase classname="b" name="test_b"/>`
		skipped = `<testcase classname="a" name="test_a"><skipped/></testcase>`
		broken  = `<testcase classname="" name="b"><error message="no module named shop"/></testcase>`
	)
	for _, c := range []struct{ pytest, python, taken, told string }{
		{pytest: "exit 2", python: pytestWrites(passes), taken: "python3"},
		{pytest: pytestWrites(passes + broken), python: pytestWrites(passes + another), taken: "python3"},
		{pytest: pytestWrites(passes + broken), python: pytestWrites(passes + broken), taken: "pytest", told: "failures already"},
		{pytest: `case $PWD in "$ENVGEN_CACHE_DIR"*) echo wrong folder; exit 2; esac; ` + pytestWrites(passes), taken: "pytest", told: "wrong folder"},
		{pytest: "exit 2", python: "exit 2", taken: "make", told: "only its exit status"},
		{pytest: pytestWrites(skipped), python: pytestWrites(skipped), told: "no test passed"},
		{pytest: "exit 2", python: pytestWrites(broken), told: "no module named shop"},
		{pytest: pytestWrites(passes) + "; echo coverage is too low; exit 1", python: "exit 2", taken: "make"},
	} {
		t.Run(c.taken+" "+c.told, func(t *testing.T) {
			standIns(t, "pytest "+c.pytest, "python3 "+c.python, "make exit 0")
			top := project(t, "tests/test_a.py", "Makefile test:")
			must(t, exec.Command("git", "init", "-q", top).Run())
			j, err := newJob(t.Output(), Options{Dir: top})
			must(t, err)
			suites, err := j.workingSuites(t.Context())
			must(t, err)
			taken := ""
			for _, suite := range suites {
				taken += suite.Argv[0]
			}
			if taken != c.taken || j.incomplete != (taken == "") || !strings.Contains(strings.Join(j.notes, "\n"), c.told) {
				t.Errorf("took %q, and told %q", taken, j.notes)
			}
		})
	}
}

func TestProgramFor(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the stand-in programs are not executable")
	}
	root := project(t, "top/.venv/bin/envgen", "top/node_modules/.bin/envgen", "bin/envgen", "env/bin/envgen", "env/pyvenv.cfg",
		"top/go.mod module m\ntool github.com/envgen/envgen/cmd/envgen")
	for _, c := range []struct{ top, executable, path, want string }{
		{"top", "top/.venv/bin/envgen", "top/.venv/bin", "./.venv/bin/envgen"},
		{"top", "top/node_modules/envgen-linux-x64/envgen", "top/node_modules/.bin", "node_modules/.bin/envgen"},
		{"top", "cache/5e/5e1f-d/envgen", "bin", "go tool envgen"},
		{"top", "bin/envgen", "bin", "envgen"},
		{"plain", "lib/node_modules/envgen-linux-x64/envgen", "bin", "envgen"},
		{"top", "env/bin/envgen", "env/bin", `PATH=ROOT/env/bin:"$PATH" envgen`},
		{"top", "my tools/envgen", "bin", "'ROOT/my tools/envgen'"},
	} {
		t.Setenv("PATH", filepath.Join(root, c.path))
		got, portable := programFor(filepath.Join(root, c.top), filepath.Join(root, c.executable))
		if got = strings.ReplaceAll(got, root, "ROOT"); got != c.want || portable == strings.Contains(c.want, "ROOT") {
			t.Errorf("%+v gave %s, portable: %v", c, got, portable)
		}
	}
}

func TestYAMLWordsReadBack(t *testing.T) {
	words := []string{"./...", "-q", "--a={report}", "1e3", "0x1F", "true", "No", "~", "-", "", "a: b", "#", "é\n", ".inf", "**/*.xml", "2026-01-01"}
	var got []any
	must(t, yaml.Unmarshal([]byte(yamlList(words)), &got))
	for i, word := range words {
		if got[i] != word {
			t.Errorf("%q was read as %#v", word, got[i])
		}
	}
}

func TestTheSpecWithNoSuiteIsKnownAfterACheckoutWithCRLF(t *testing.T) {
	saved := "\uFEFF" + strings.ReplaceAll(string(specText(nil)), "\n", "\r\n")
	if !isBare([]byte(saved)) || isBare([]byte(saved+"# mine")) {
		t.Error("only the spec that nobody has edited is bare")
	}
}

func TestTheSpecKeepsEverySettingOfASuite(t *testing.T) {
	suite := shape.Suite{
		Name: "unit", Argv: []string{"npm", "exec", "--call", `a && b "{report}"`}, Dir: "my app",
		Env: map[string]string{"CI": "true"}, Timeout: 90 * time.Minute, Inputs: allButMarkdown,
	}
	loaded, err := spec.Parse(specFile, specText([]shape.Suite{suite}))
	must(t, err)
	if diff := cmp.Diff([]shape.Suite{suite}, loaded.TestSuites); diff != "" {
		t.Error(diff)
	}
}
