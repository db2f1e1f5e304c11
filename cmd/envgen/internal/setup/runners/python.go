package runners

import (
	"regexp"
	"strings"
)

// This file has what Python's runners share.

var pythonTestFile = regexp.MustCompile(`^(test.*|.*_test)\.py$`)

// hasPythonTests reports whether a folder is a Python project with tests. A few scripts with tests
// need no manifest, but a stray test in another language's project is no suite.
func hasPythonTests(f folder) bool {
	if hasPytestSettings(f) {
		return true
	}
	if f.has("pyproject.toml", "setup.py", "setup.cfg", "tox.ini", "requirements.txt", "Pipfile", "manage.py") {
		return f.hasFile(pythonTestFile)
	}
	isOtherProject := f.has("go.mod", "package.json", "Cargo.toml", "pom.xml", "build.gradle", "build.gradle.kts")
	return !isOtherProject && len(f.glob("test_*.py", "*_test.py", "tests.py", "test*/test_*.py", "test*/*_test.py")) > 0
}

var pytestSection = regexp.MustCompile(`(?m)^\[(tool[.:])?pytest\b`)

func hasPytestSettings(f folder) bool {
	return f.has("pytest.ini", "pytest.toml", "conftest.py", "tests/conftest.py") ||
		pytestSection.MatchString(f.text("pyproject.toml", "tox.ini", "setup.cfg"))
}

// pythonTests returns the text of a sample of the test files.
func pythonTests(f folder) string {
	const sample = 50
	return f.text(f.files(pythonTestFile, sample)...)
}

// environment returns the folder of the programs of the project's own virtual environment, or "". That
// works whether or not the environment is active when the agent starts.
func environment(f folder) string {
	for _, programs := range []string{".venv/bin/", "venv/bin/", "env/bin/", ".venv/Scripts/", "venv/Scripts/"} {
		for _, python := range []string{"python", "python.exe"} {
			if found := f.above(programs + python); found != "" {
				return strings.TrimSuffix(found, python)
			}
		}
	}
	return ""
}

// python returns the command that starts the project's Python. IsOwn says that it has the project's
// dependencies, and not those of PATH.
func python(f folder) (argv []string, isOwn bool) {
	switch programs := environment(f); {
	case programs != "":
		return []string{programs + "python"}, true
	case f.has("uv.lock") && isInstalled("uv"):
		return []string{"uv", "run", "--frozen", "python"}, true
	case f.has("poetry.lock") && isInstalled("poetry"):
		return []string{"poetry", "run", "python"}, true
	case isInstalled("python") && !isInstalled("python3"):
		return []string{"python"}, false
	}
	return []string{"python3"}, false
}

// pythonWay runs the project's Python with the arguments.
func pythonWay(f folder, name, needs string, args ...string) Way {
	argv, _ := python(f)
	return way(name, needs, append(argv, args...)...)
}
