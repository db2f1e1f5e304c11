package testfiles

import (
	"slices"
	"strings"
	"testing"

	"github.com/envgen/envgen/runtime/envelope/shape"
)

func TestWhichFilesAreTestFiles(t *testing.T) {
	old := map[string]string{
		"package.json": `{"scripts": {"test": "sh ci/unit.sh", "build": "sh ci/build.sh"}}`, "ci/unit.sh": "node --test", "ci/build.sh": "jest",
		"check.sh": ". lib.sh; sh ci/inner.sh main.go", "ci/inner.sh": "go test ./...", "lib.sh": "test -n $1",
	}
	for _, c := range []struct {
		suite   shape.Suite
		yes, no string
	}{
		{
			yes: `a/b_test.go a/testdata/x.txt tests/helpers.py a/test_b.py conftest.py a/pytest.ini pyproject.toml src/a.test.tsx a.spec.js
				src/__snapshots__/a.snap jest.config.js vitest.setup.ts package.json .npmrc Makefile src/test/java/A.java pom.xml tests/it.rs
				.config/nextest.toml .cargo/config.toml spec/a_spec.rb spec/support/db.rb spec/a.js .rspec
				Shop.Tests/A.cs Shop.UnitTests/A.cs src/ATest.php phpunit.xml.dist bunfig.toml`,
			no: `a/b.go go.mod src/flask/testing.py latest.js contest.py spec/spec.go src/lib.rs package-lock.json README.md
				Shop.Testing/A.cs spec/openapi.yaml lib/spec/parser.rb
				node_modules/a/test/a.js tests/__pycache__/a.pyc vendor/a/a_test.go`,
		},
		{suite: shape.Suite{Argv: []string{"sh", "-c", "./check.sh --config=ci/my.cfg ./src"}}, yes: "check.sh ci/my.cfg ci/inner.sh", no: "src/a.go main.go lib.sh"},
		{suite: shape.Suite{Argv: []string{"npm", "test"}}, yes: "ci/unit.sh", no: "ci/build.sh"},
		{
			suite: shape.Suite{Dir: "api", Argv: []string{"pytest", "../shared"}},
			yes:   "api/test_a.py conftest.py shared/test_a.py testdata/a.json", no: "web/a.test.js web/package.json shared/a.py",
		},
		{
			suite: shape.Suite{Dir: "api", Files: []string{"checks/", "**/*.check", "app/[id]/a.ts", "!checks/lib"}},
			yes:   "checks/a api/checks/a b/c.check app/[id]/a.ts", no: "a_test.go checks/lib/a",
		},
	} {
		list := For(c.suite, t.TempDir(), func(path string) []byte { return []byte(old[path]) })
		for _, file := range strings.Fields(c.yes + " " + c.no) {
			if want := slices.Contains(strings.Fields(c.yes), file); list.Has(file) != want {
				t.Errorf("%+v: %s is a test file: %v", c.suite, file, !want)
			}
		}
	}
}

func TestDefinedFindsTestsAndNoHelpers(t *testing.T) {
	for file, source := range map[string]string{
		"a.go":   "func TestMain(m *testing.M) {}\nfunc TestIt(t *testing.T) {}\n// func TestNot(t *testing.T)",
		"a.py":   "def helper():\nclass TestA:\n    async def test_it(self):\n        def test_inner():",
		"a.ts":   "describe('a', () => {\n  it.only(\"test it\", f)\n  test(`no ${x}`, f)\n  /a/.test('not')",
		"a.rs":   "fn helper() {}\n#[tokio::test]\nasync fn test_it() {}",
		"a.java": "void helper() {}\n@Test\n@Tag(\"a\") void testIt() {}",
	} {
		if got := Defined(file, []byte(source)); len(got) != 1 || !strings.HasSuffix(strings.ToLower(got[0]), "it") {
			t.Errorf("%s: %q", file, got)
		}
	}
}

func TestMentionedPrefersTheSuitesFolder(t *testing.T) {
	files := []string{"api/inner/a_test.go", "api/a_test.go", "api/b_test.go", "api/xc_test.go"}
	if got := Mentioned("./b_test.go:3:1: undefined\n./a_test.go:4: c_test.go", "api", files); !slices.Equal(got, []string{"api/b_test.go", "api/a_test.go"}) {
		t.Error(got)
	}
}
