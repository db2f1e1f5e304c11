package setup

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"go.yaml.in/yaml/v4"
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

func TestFindSuites(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the stand-in programs are not executable")
	}
	t.Setenv("PATH", project(t, "uv"))
	script := func(text string) string { return `package.json {"scripts": {"test": "` + text + `"}}` }
	for want, files := range map[string][]string{
		"go test -json ./...":                                     {"go.mod", "a/a_test.go", "scripts/test_it.py"},
		"pytest -q --junitxml={report}":                           {"tests/test_a.py", "go.mod", "requirements.txt", ".venv/bin/envgen"},
		".venv/bin/python -m pytest -q --junitxml={report}":       {"pyproject.toml", "uv.lock", "test_a.py", ".venv/bin/pytest"},
		"uv run --frozen python -m pytest -q --junitxml={report}": {"pyproject.toml [tool.pytest]", "uv.lock"},
		"npm test": {script("node --test --test-reporter=junit test/")},
		"npm test NODE_OPTIONS=--test-reporter=tap": {script("tsc && node --test dist/")},
		"npm test NODE_OPTIONS=--test-reporter=tap --test-reporter-destination={report} --test-reporter-destination=stdout": {script("node --test --test-reporter spec")},
		"node --test --test-reporter=tap":                                                                                  {"package.json \uFEFF{}", "a.test.js"},
		"npm test -- --run --reporter=junit --outputFile={report}":                                                         {script("vitest -c my.ts")},
		"node_modules/.bin/vitest --run --reporter=junit --outputFile={report}":                                            {script("vitest run && yarn flow")},
		"node_modules/.bin/jest --ci --reporters=default --reporters=jest-junit JEST_JUNIT_OUTPUT_FILE={report} (lacking)": {`package.json {"devDependencies": {"jest": "29"}}`},
		"cargo nextest run --no-fail-fast":                                                                                 {"Cargo.toml"},
		"./mvnw -B -q test -Dmaven.test.failure.ignore":                                                                    {"pom.xml", "mvnw"},
		"api: go test -json ./...; web: npm test NODE_OPTIONS=--test-reporter=tap":                                         {"api/go.mod", "api/a_test.go", "web/" + script("node --test"), "examples/Cargo.toml"},
		"": {script("mocha"), "a.test.js", "go.mod", "vendor/a_test.go"},
	} {
		var got []string
		for _, suite := range findSuites(project(t, files...), ".") {
			text := strings.TrimPrefix(suite.Dir+": "+strings.Join(suite.Argv, " "), ": ")
			for name, value := range suite.Env {
				text += " " + name + "=" + value
			}
			if suite.lacking {
				text += " (lacking)"
			}
			got = append(got, text)
		}
		if strings.Join(got, "; ") != want {
			t.Errorf("%q gave %q, want %q", files, got, want)
		}
	}
}

func TestFindSuitesFromASubfolder(t *testing.T) {
	top := project(t, "services/api/go.mod", "services/api/store/a_test.go", "tools/Cargo.toml", "docs/index.md")
	for from, want := range map[string]string{"services/api/store": "go_services_api in services/api", "docs": "nextest_tools in tools"} {
		if got := findSuites(top, from); len(got) != 1 || got[0].Name+" in "+got[0].Dir != want {
			t.Errorf("from %s: got %+v, want %s", from, got, want)
		}
	}
}

func TestASecondCommandIsTriedIfTheFirstGivesNoReport(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the stand-in programs are not executable")
	}
	t.Setenv("PATH", project(t, "pytest #!/bin/sh\nexit 2",
		"python3 #!/bin/sh\necho '<testsuite><testcase name=\"test_a\"/></testsuite>' >\"${4#*=}\""))
	j := &job{out: t.Output(), top: project(t, "tests/test_a.py"), from: "."}
	suites, err := j.workingSuites(t.Context())
	if err != nil || len(suites) != 1 || suites[0].Argv[0] != "python3" || j.incomplete {
		t.Errorf("got %+v, %v", suites, err)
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
	bare, err := specText(nil)
	must(t, err)
	j := &job{Options: Options{DryRun: true}, out: t.Output(), from: "."}
	j.top = project(t, "go.mod", "a_test.go", "envgen.yaml \uFEFF"+strings.ReplaceAll(string(bare), "\n", "\r\n"))
	if planned, err := j.planSpec(t.Context()); err != nil || !strings.Contains(string(planned.after), "\ntest_suites:") {
		t.Errorf("got %v and %s", err, planned.after)
	}
}
