package runners

import (
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/envgen/envgen/runtime/envelope/shape"
)

// project makes a folder of executable files. Each is a name, or a name, a space and the content.
func project(t *testing.T, files ...string) string {
	t.Helper()
	top := t.TempDir()
	for _, file := range files {
		name, content, _ := strings.Cut(file, " ")
		if err := os.MkdirAll(filepath.Dir(filepath.Join(top, name)), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(filepath.Join(top, name), []byte(content), 0o777); err != nil {
			t.Fatal(err)
		}
	}
	return top
}

// describe gives the first way of each suite.
func describe(suites []Suite) string {
	var lines []string
	for _, suite := range suites {
		first := suite.Ways[0]
		line := strings.TrimPrefix(first.Dir+": "+strings.Join(first.Argv, " "), ": ")
		for _, name := range slices.Sorted(maps.Keys(first.Env)) {
			line += " " + name + "=" + first.Env[name]
		}
		if first.Report == shape.NoReport {
			line += " (no report)"
		}
		if first.ReadsMarkdown {
			line += " (reads Markdown)"
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "; ")
}

// scripts returns a package.json with a test script, and then pairs of names and scripts.
func scripts(test string, others ...string) string {
	text := `package.json {"scripts": {"test": "` + test + `"`
	for pair := range slices.Chunk(others, 2) {
		text += `, "` + pair[0] + `": "` + pair[1] + `"`
	}
	return text + "}}"
}

func TestFind(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the stand-in programs are not executable")
	}
	t.Setenv("PATH", project(t, "uv", "pnpm", "bundle"))
	const (
		vitest = " --run --reporter=junit --outputFile={report}"
		tap    = " NODE_OPTIONS=--test-reporter=tap"
	)
	files := func(names ...string) []string { return names }
	for _, c := range []struct {
		files []string
		want  string
	}{
		{files("go.mod", "a/a_test.go", "scripts/test_it.py"), "go test -json ./..."},
		{files("go.mod", "vendor/a_test.go", "lib/go.mod", "lib/a_test.go", "tool/go.mod"), "lib: go test -json ./..."},
		{
			files("go.work go 1.22\nuse (\n.\n./lib\n../other\n)", "go.mod", "lib/go.mod", "lib/a_test.go", "x/go.mod", "x/a_test.go"),
			"go test -json ./... ./lib/...; x: go test -json ./... GOWORK=off",
		},
		{files("go.work go 1.25.0\r\nuse ./lib\r\n", "lib/go.mod", "lib/a_test.go"), "go test -json work"},

		{files("tests/test_a.py", "go.mod", "requirements.txt"), "pytest -q --junitxml={report}"},
		{files("pyproject.toml", "uv.lock", "test_a.py", ".venv/bin/python"), ".venv/bin/python -m pytest -q --junitxml={report}"},
		{files("pyproject.toml [tool.pytest]", "uv.lock"), "uv run --frozen python -m pytest -q --junitxml={report}"},
		{files("manage.py", "shop/tests.py"), "python3 manage.py test --noinput -v 2"},
		{files("manage.py", "shop/tests.py", "pytest.ini"), "pytest -q --junitxml={report}"},
		{files("setup.py", "src/manage.py", "src/a/tests.py", "venv/bin/python"), "src: ../venv/bin/python manage.py test --noinput -v 2"},
		{
			files("tox.ini commands = django-admin test --settings=tests.conf", "tests/tests.py", "sample/manage.py"),
			"python3 -m django test --settings=tests.conf --noinput -v 2",
		},

		{files(scripts("node --test --test-reporter=junit test/")), "npm test"},
		{files(scripts("tsc && node --test dist/")), "npm test" + tap},
		{
			files(scripts("node --test --test-reporter spec")),
			"npm test" + tap + " --test-reporter-destination={report} --test-reporter-destination=stdout",
		},
		{files("package.json \uFEFF{}", "a.test.js"), "node --test --test-reporter=tap"},
		{files(scripts("vitest -c my.ts")), "npm test --" + vitest},
		{files(scripts("vitest"), "pnpm-lock.yaml"), "pnpm test" + vitest},
		{files(scripts("TZ=UTC vitest --watch && yarn flow")), "node_modules/.bin/vitest" + vitest + " TZ=UTC"},
		{files(scripts("xo && ava && tsd")), "node_modules/.bin/ava --tap"},
		{
			files(scripts("npm run lint && npm run unit", "lint", "./style.sh", "unit", "c8 ava 'a b'", "preunit", "tsc")),
			"npm exec --call tsc && c8 ava 'a b' --tap",
		},
		{files(scripts("mocha")), "npm test -- --no-bail --reporter=xunit --reporter-option=output={report}"},
		{files(scripts("tape test/*.js | tap-spec")), "npm exec --call tape test/*.js"},
		{files(scripts("bun test")), "npm test -- --reporter=junit --reporter-outfile={report}"},
		{files("package.json {}", "bun.lock", "a.test.ts"), "bun test --reporter=junit --reporter-outfile={report}"},
		{files(`package.json {"devDependencies": {"jest": "29"}}`), "node_modules/.bin/jest --ci --reporters=default (no report)"},
		{
			files(scripts("jest"), "node_modules/jest-junit/index.js"),
			"npm test -- --ci --reporters=default --reporters=jest-junit JEST_JUNIT_OUTPUT_FILE={report}",
		},
		{files(scripts("node run.js")), "npm test (no report)"},
		{files(scripts("mocha unit && mocha system")), "npm test (no report)"},
		{files(scripts("echo no jest here && exit 0")), ""},
		{files(scripts("npm run test")), ""},
		{
			files(`package.json {"workspaces": {"packages": ["p/*", "!p/b"]}}`, "p/a/"+scripts("node --test"), "p/b/"+scripts("ava"), "p/c/package.json"),
			"p/a: npm test" + tap,
		},
		{files(scripts("vitest"), "pnpm-workspace.yaml packages: ['*']", "a/"+scripts("vitest")), "npm test --" + vitest},
		{
			files(scripts("pnpm -r run test", "pretest", "pnpm -r build"), "pnpm-workspace.yaml packages: ['*']",
				`a/package.json {"name": "a", "scripts": {"test": "ava"}}`, `b/package.json {"dependencies": {"a": "*"}, "scripts": {"test": "ava"}}`),
			"a: npm test -- --tap; b: npm exec --call (cd .. && pnpm -r build) && ava --tap",
		},

		{files("Cargo.toml"), "cargo test --no-fail-fast"},
		{
			files("Cargo.toml [workspace]", `a/src/lib.rs #![doc = include_str!("../README.md")]`),
			"cargo test --no-fail-fast --workspace (reads Markdown)",
		},
		{files("Cargo.toml", ".config/nextest.toml [profile.default.junit]\npath = 'j.xml'"), "cargo nextest run --no-fail-fast"},
		{files("pom.xml"), "mvn -B -q test"},
		{files("pom.xml <modules>", "mvnw"), "./mvnw -B -q test -Dmaven.test.failure.ignore"},
		{files("build.gradle.kts", "gradlew"), "./gradlew cleanTest test --continue --no-daemon --console=plain"},
		{files("phpunit.xml.dist", "vendor/bin/phpunit"), "vendor/bin/phpunit --log-junit {report}"},

		{files("Makefile check: lint\n\nall test: a\n"), "make test (no report)"},
		{files("Makefile test := 1\n.PHONY: test\nunit-test:\n"), ""},
		{files("Rakefile", "Gemfile", "test/a_test.rb"), "bundle exec rake test (no report)"},
		{files("Shop/Shop.csproj", "Shop.Tests/Shop.Tests.csproj"), "Shop.Tests: dotnet test (no report)"},
		{files(`composer.json {"require-dev": {"phpunit/phpunit": "*"}}`, "tests/ATest.php"), "phpunit --log-junit {report} tests"},
		{files("Shop.sln"), "dotnet test (no report)"},
		{
			files("api/go.mod", "api/a_test.go", "web/"+scripts("node --test"), "examples/Cargo.toml", "Makefile test:"),
			"api: go test -json ./...; web: npm test" + tap + "; make test (no report)",
		},
	} {
		if got := describe(Find(project(t, c.files...), ".")); got != c.want {
			t.Errorf("%q\n got %s\nwant %s", c.files, got, c.want)
		}
	}
}

func TestUnittestIsOfferedOnlyIfItWouldRunEveryTest(t *testing.T) {
	for source, want := range map[string]bool{"import unittest": true, "import unittest\ndef test_a(): pass": false} {
		ways := Find(project(t, "tests/test_a.py "+source), ".")[0].Ways
		if got := strings.HasSuffix(strings.Join(ways[len(ways)-1].Argv, " "), "unittest discover -v -s tests"); got != want {
			t.Errorf("%q gave %+v", source, ways)
		}
	}
}

func TestFindFromASubfolder(t *testing.T) {
	top := project(t, "services/api/go.mod", "services/api/store/a_test.go", "tools/Cargo.toml", "docs/index.md")
	for from, want := range map[string]string{"services/api/store": "go_services_api", "docs": "cargo_tools"} {
		if got := Find(top, from); len(got) != 1 || got[0].Ways[0].Name != want {
			t.Errorf("from %s: got %+v, want %s", from, got, want)
		}
	}
}

func TestSuitesHaveNamesOfTheirOwn(t *testing.T) {
	suites := Find(project(t, "a-b/Cargo.toml", "a_b/Cargo.toml"), ".")
	if len(suites) != 2 || suites[0].Ways[0].Name == suites[1].Ways[0].Name {
		t.Errorf("got %+v", suites)
	}
}
