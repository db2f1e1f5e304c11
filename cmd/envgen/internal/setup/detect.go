package setup

import (
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/envgen/envgen/internal/system/textfile"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

// found is a test suite of the project's.
type found struct {
	shape.Suite
	// needs says what has to be in place for the suite to give a report.
	needs string
	// lacking is set if what it needs is known to be missing, so that a run is of no use.
	lacking bool
	// otherwise is a second command to try, if Argv gives no report.
	otherwise []string
}

// finders each know one ecosystem. They return nil for a folder that has no suite of theirs.
var finders = []func(dir string) *found{findGo, findPytest, findNode, findNextest, findMaven}

// findSuites returns the suites at the top of a project. If there are none, it returns those of the
// nearest folder that holds from, which is a slash path from top, or else those of the folders in top.
func findSuites(top, from string) []found {
	if suites := suitesIn(top); len(suites) > 0 {
		return suites
	}
	for folder := from; folder != "."; folder = path.Dir(folder) {
		if suites := appendSuitesOf(nil, top, folder); len(suites) > 0 {
			return suites
		}
	}
	var suites []found
	entries, _ := os.ReadDir(top)
	for _, entry := range entries {
		if entry.IsDir() && !isForeign(entry.Name()) {
			suites = appendSuitesOf(suites, top, entry.Name())
		}
	}
	return suites
}

// appendSuitesOf adds the suites of a folder below top, and names each after that folder.
func appendSuitesOf(suites []found, top, folder string) []found {
	for _, suite := range suitesIn(filepath.Join(top, folder)) {
		suite.Dir, suite.Name = folder, suite.Name+"_"+notInName.ReplaceAllString(strings.ToLower(folder), "_")
		for slices.ContainsFunc(suites, func(other found) bool { return other.Name == suite.Name }) {
			suite.Name += "_"
		}
		suites = append(suites, suite)
	}
	return suites
}

var notInName = regexp.MustCompile(`[^a-z0-9]+`)

func suitesIn(dir string) (suites []found) {
	for _, find := range finders {
		if suite := find(dir); suite != nil {
			suites = append(suites, *suite)
		}
	}
	return suites
}

// isForeign reports whether a folder's tests, if it has any, are not the project's own.
func isForeign(folder string) bool {
	return strings.HasPrefix(folder, ".") || strings.HasPrefix(folder, "_") && folder != "__tests__" ||
		slices.Contains([]string{"node_modules", "vendor", "venv", "site-packages", "third_party", "testdata", "examples", "target", "dist"}, folder)
}

// hasFile reports whether dir, or a folder of the project's below it, has a file whose name matches.
func hasFile(dir string, name *regexp.Regexp) (has bool) {
	_ = filepath.WalkDir(dir, func(at string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil: // A folder that cannot be read has no tests that could run.
		case entry.IsDir() && at != dir && isForeign(entry.Name()):
			return fs.SkipDir
		case !entry.IsDir() && name.MatchString(entry.Name()):
			has = true
			return fs.SkipAll
		}
		return nil
	})
	return has
}

func hasAny(dir string, names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return exists(dir, name) })
}

// maxFileBytes bounds each settings file and manifest that setup reads.
const maxFileBytes = 4 << 20

// textOf returns a file's text, or nothing if it cannot be read.
func textOf(dir, name string) string {
	text, _ := textfile.ReadFile(filepath.Join(dir, name), maxFileBytes)
	return string(text)
}

var goTest = regexp.MustCompile(`_test\.go$`)

func findGo(dir string) *found {
	if !exists(dir, "go.mod") || !hasFile(dir, goTest) {
		return nil
	}
	return &found{Suite: shape.Suite{Name: "go", Argv: []string{"go", "test", "-json", "./..."}}, needs: "Go on PATH"}
}

var pythonTest = regexp.MustCompile(`^(test_.*|.*_test)\.py$`)

func findPytest(dir string) *found {
	isProject := hasAny(dir, "pyproject.toml", "setup.py", "setup.cfg", "pytest.ini", "tox.ini", "conftest.py", "requirements.txt", "Pipfile")
	// A few scripts with tests need no manifest, but a stray test in another language's project is no suite.
	if !isProject && (hasAny(dir, "go.mod", "package.json", "Cargo.toml", "pom.xml") || !hasLooseTests(dir)) {
		return nil
	}
	if !hasFile(dir, pythonTest) && !exists(dir, "pytest.ini") && !strings.Contains(textOf(dir, "pyproject.toml"), "[tool.pytest") {
		return nil
	}
	suite := &found{Suite: shape.Suite{Name: "pytest"}, needs: "pytest and the project's dependencies, in .venv or on PATH"}
	suite.Argv = append(pytestCommand(dir), "-q", "--junitxml={report}")
	if suite.Argv[0] == "pytest" {
		// Only as a module does pytest import from the current folder, which a project that is not installed needs.
		suite.otherwise = slices.Concat([]string{"python3", "-m"}, suite.Argv)
	}
	return suite
}

func hasLooseTests(dir string) bool {
	return slices.ContainsFunc([]string{"test_*.py", "*_test.py", "test*/test_*.py", "test*/*_test.py"}, func(pattern string) bool {
		matches, _ := fs.Glob(os.DirFS(dir), pattern)
		return len(matches) > 0
	})
}

// pytestCommand prefers the project's own environment, which works whether or not it is active.
func pytestCommand(dir string) []string {
	for _, folder := range []string{".venv/bin/", "venv/bin/", ".venv/Scripts/", "venv/Scripts/"} {
		if hasAny(dir, folder+"pytest", folder+"pytest.exe") {
			return []string{folder + "python", "-m", "pytest"}
		}
	}
	if _, err := exec.LookPath("uv"); err == nil && exists(dir, "uv.lock") {
		return []string{"uv", "run", "--frozen", "python", "-m", "pytest"}
	}
	return []string{"pytest"}
}

func findNextest(dir string) *found {
	if !exists(dir, "Cargo.toml") {
		return nil
	}
	return &found{
		// Rust keeps tests inside source files, so only a baseline shows that one has gone.
		Suite: shape.Suite{Name: "nextest", Argv: []string{"cargo", "nextest", "run", "--no-fail-fast"}, Report: "target/nextest/default/*.xml", Baseline: true},
		needs: "cargo-nextest (cargo install cargo-nextest --locked), and in .config/nextest.toml the lines [profile.default.junit] and path = \"junit.xml\"",
	}
}

func findMaven(dir string) *found {
	if !exists(dir, "pom.xml") {
		return nil
	}
	program := "mvn"
	if _, err := exec.LookPath(filepath.Join(dir, "mvnw")); err == nil {
		program = "./mvnw"
	}
	return &found{
		Suite: shape.Suite{Name: "maven", Argv: []string{program, "-B", "-q", "test", "-Dmaven.test.failure.ignore"}, Report: "**/target/surefire-reports/TEST-*.xml"},
		needs: "Maven on PATH, and tests that Surefire runs",
	}
}
