package runners

import "strings"

func init() { register(runner{language: "python", rank: 2, find: findPytest}) }

func findPytest(f folder) []Way {
	if !hasPythonTests(f) {
		return nil
	}
	const needs = "pytest and the project's dependencies, in .venv or on PATH"
	module := pythonWay(f, "pytest", needs, "-m", "pytest", "-q", "--junitxml={report}")
	onPath := way("pytest", needs, "pytest", "-q", "--junitxml={report}")
	// Only as a module does pytest import from the current folder, which a project that is not installed needs.
	ways := []Way{onPath, module}
	if _, isOwn := python(f); isOwn {
		ways = []Way{module, onPath}
	}
	settings := f.text("pyproject.toml", "pytest.ini", "pytest.toml", "tox.ini", "setup.cfg")
	for i := range ways {
		ways[i].ReadsMarkdown = strings.Contains(settings, "--doctest-glob") || strings.Contains(settings, "--markdown-docs")
	}
	return ways
}
