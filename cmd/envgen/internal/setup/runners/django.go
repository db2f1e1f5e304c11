package runners

import (
	"regexp"
	"strings"
)

func init() { register(runner{language: "python", rank: 1, find: findDjango}) }

var djangoSettings = regexp.MustCompile(`(?:--settings[= ]|DJANGO_SETTINGS_MODULE\s*[=:]\s*)["']?([\w.]+)`)

func findDjango(f folder) []Way {
	if !hasPythonTests(f) || hasPytestSettings(f) {
		return nil
	}
	const needs = "Django and the project's dependencies, in .venv or on PATH"
	test := func(in folder, start ...string) Way {
		return pythonWay(in, "django", needs, append(start, "--noinput", "-v", "2")...)
	}
	if f.has("manage.py") {
		return []Way{test(f, "manage.py", "test")}
	}
	if settings := testSettings(f); settings != "" {
		return []Way{test(f, "-m", "django", "test", "--settings="+settings)}
	}
	var ways []Way
	for _, script := range f.glob("*/manage.py") {
		dir := strings.TrimSuffix(script, "/manage.py")
		below := test(f.sub(dir), "manage.py", "test")
		below.Dir = dir
		ways = append(ways, below)
	}
	return ways
}

// testSettings returns the module of settings with which a reusable app is tested, or "".
func testSettings(f folder) string {
	if match := djangoSettings.FindStringSubmatch(f.text("tox.ini", "Makefile", "runtests.py")); match != nil {
		return match[1]
	}
	for _, file := range []string{"tests/settings.py", "tests/test_settings.py", "test_settings.py"} {
		if strings.Contains(f.text(file), "INSTALLED_APPS") {
			return strings.ReplaceAll(strings.TrimSuffix(file, ".py"), "/", ".")
		}
	}
	return ""
}
