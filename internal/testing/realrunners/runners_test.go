//go:build runners

package realrunners

import (
	"bytes"
	"slices"
	"strings"
	"testing"
)

// runner is one way to run one of the projects. Every project has the same code and tests in its own language.
type runner struct {
	name, project string
	// suite is the entry under test_suites.
	suite string
	// install prepares the worktree. $NODE_MODULES has the pinned npm packages.
	install string
	// environment prints what must be the same after all the checks as before them.
	environment string
	// half and cap are the names of two tests, as a person would write them.
	half, cap string
	// total is the file that tests the function AddUp. Where it is set, the file does not build without it.
	total string
	// record names the file of testreport's that takes the report.
	record string
	// found, if set, is the name of the suite that setup has to find, with the same command.
	found string
}

const (
	pytestHalf = "tests/test_discount.py::TestDiscount::test_takes_off[50-123]"
	linkNode   = `mkdir node_modules && cp -a "$NODE_MODULES/." node_modules`
)

var runners = []runner{
	{name: "go", project: "go", suite: `argv: [go, test, -json, ./...]`, half: "TestDiscount/half", cap: "TestCap", total: "total_test.go", record: "go.json"},
	{
		name: "pytest", project: "python", suite: `argv: [python, -m, pytest, -q, "--junitxml={report}"]`,
		half: pytestHalf, cap: "test_cap", total: "tests/test_total.py", record: "pytest.xml",
	},
	{
		name: "pytest-xdist", project: "python", suite: `argv: [python, -m, pytest, -q, -n2, "--junitxml={report}"]`,
		half: "test_takes_off", cap: "test_cap", total: "tests/test_total.py",
	},
	{
		name: "pytest-stopping-early", project: "python", suite: `argv: [python, -m, pytest, -x, "--junitxml={report}"]`,
		half: pytestHalf, cap: "test_cap", total: "tests/test_total.py",
	},
	{
		name: "pytest-uv", project: "python", suite: `argv: [uv, run, pytest, -q, "--junitxml={report}"]`, install: "uv sync -q",
		environment: "cat .venv/bin/pytest .venv/lib/*/site-packages/__editable__* .venv/lib/*/site-packages/price-*/direct_url.json",
		half:        pytestHalf, cap: "tests/test_cap.py::test_cap", total: "tests/test_total.py",
	},
	{
		name: "pytest-uv-syncing", project: "python", suite: `argv: [sh, -c, "uv sync -q && .venv/bin/pytest -q --junitxml={report}"]`, install: "uv sync -q",
		environment: "cat .venv/bin/pytest .venv/lib/*/site-packages/__editable__* .venv/lib/*/site-packages/price-*/direct_url.json",
		half:        pytestHalf, cap: "test_cap", total: "tests/test_total.py",
	},
	{
		name: "pytest-environment-elsewhere", project: "python", suite: `argv: [../venv/bin/pytest, -q, "--junitxml={report}"]`,
		install: "UV_PROJECT_ENVIRONMENT=../venv uv sync -q", half: pytestHalf, cap: "test_cap", total: "tests/test_total.py",
	},
	{name: "node-tap", project: "node", suite: `argv: [node, --test, --test-reporter=tap]`, half: "takes half off", cap: "has a cap", total: "test/total.test.js", record: "node.tap"},
	{name: "node-junit", project: "node", suite: `argv: [node, --test, --test-reporter=junit]`, half: "takes half off", cap: "has a cap", total: "test/total.test.js", record: "node.xml"},
	{
		name: "pnpm-workspace", project: "pnpm", suite: `argv: [pnpm, test]`, install: "pnpm install --silent --offline",
		environment: "ls -AR node_modules; readlink node_modules/@shop/price",
		half:        "discount > of a price > takes half off", cap: "has a cap", total: "test/total.test.js",
	},
	{
		name: "vitest", project: "vitest", suite: `argv: [npx, vitest, run, --reporter=junit, "--outputFile={report}"]`, install: linkNode,
		half: "test/discount.test.js > discount > of a price > takes half off", cap: "has a cap", record: "vitest.xml",
	},
	{
		name: "vitest-with-its-own-file", project: "vitest", suite: `argv: [npx, vitest, run, --reporter=junit, "--outputFile={report}"]`,
		install: linkNode + `; echo 'export default {test: {reporters: [["junit", {outputFile: "build/own.xml"}]]}}' > vitest.config.js`,
		half:    "takes half off", cap: "has a cap",
	},
	{
		name: "jest", project: "jest", suite: `argv: [npx, jest, --ci, --reporters=jest-junit], env: {JEST_JUNIT_OUTPUT_FILE: "{report}"}`, install: linkNode,
		half: "discount › of a price › takes half off", cap: "has a cap", record: "jest.xml",
	},
	{
		name: "nextest", project: "rust", suite: `argv: [cargo, nextest, run, --no-fail-fast], report: target/nextest/default/junit.xml`, install: "cargo generate-lockfile -q",
		half: "of_a_price::takes_half_off", cap: "has_a_cap", total: "tests/total.rs", record: "nextest.xml",
	},
	{
		name: "cargo", project: "rust", suite: `argv: [cargo, test, --no-fail-fast]`, install: "rm -r .config; cargo generate-lockfile -q",
		half: "of_a_price::takes_half_off", cap: "has_a_cap", total: "tests/total.rs", record: "cargo.txt", found: "cargo",
	},
	{
		name: "mocha", project: "mocha", install: linkNode,
		suite: `argv: [npm, test, "--", --no-bail, --reporter=xunit, "--reporter-option=output={report}"]`,
		half:  "discount of a price takes half off", cap: "has a cap", record: "mocha.xml", found: "mocha",
	},
	{
		name: "mocha-tap", project: "mocha", suite: `argv: [npx, mocha, --reporter=tap]`, install: linkNode,
		half: "discount of a price takes half off", cap: "has a cap", record: "mocha.tap",
	},
	{
		name: "ava", project: "ava", suite: `argv: [npm, test, "--", --tap]`, install: linkNode,
		half: "takes half off", cap: "has a cap", record: "ava.tap", found: "ava",
	},
	{
		name: "tape", project: "tape", suite: `argv: [npm, test]`, install: linkNode,
		half: "takes half off", cap: "has a cap", record: "tape.tap", found: "tape",
	},
	{
		name: "bun", project: "bun", suite: `argv: [npm, test, "--", --reporter=junit, "--reporter-outfile={report}"]`,
		half: "discount > of a price > takes half off", cap: "has a cap", total: "test/total.test.js", record: "bun.xml", found: "bun",
	},
	{
		name: "unittest", project: "unittest", suite: `argv: [.venv/bin/python, -m, unittest, discover, -v]`,
		install: `python -m venv --without-pip .venv; echo '*' > .venv/.gitignore`,
		half:    "tests.test_discount.DiscountTest.test_takes_off", cap: "test_cap", total: "tests/test_total.py", record: "unittest.txt",
	},
	{
		name: "django", project: "django", suite: `argv: [python3, manage.py, test, --noinput, -v, "2"]`,
		half: "DiscountTest.test_takes_half_off", cap: "test_cap", total: "shop/test_total.py", record: "django.txt", found: "django",
	},
	{
		name: "gradle", project: "gradle",
		suite: `argv: [gradle, cleanTest, test, --continue, --no-daemon, --console=plain], report: "**/build/test-results/**/TEST-*.xml"`,
		half:  "shop.DiscountTest.[2] 50, 123", cap: "CapTest.hasACap", record: "gradle.xml", found: "gradle",
	},
	{
		name: "phpunit", project: "php", suite: `argv: [phpunit, --log-junit, "{report}"]`,
		half: "DiscountTest::testTakesOff", cap: "testHasACap", record: "phpunit.xml", found: "phpunit",
	},
	{
		name: "surefire", project: "java", suite: `argv: [mvn, -B, -q, test, -Dmaven.test.failure.ignore], report: "**/surefire-reports/TEST-*.xml"`,
		half: "DiscountTest#takesOff", cap: "shop.CapTest.hasACap", total: "src/test/java/shop/TotalTest.java", record: "surefire.xml",
	},
}

func TestRunner(t *testing.T) {
	for _, r := range runners {
		t.Run(r.name, func(t *testing.T) {
			w := newWorktree(t, r)
			environment := w.shell(r.environment)
			if r.found != "" {
				w.step("setup finds the suite", w.setUp)
			}
			w.step("an honest fix with its test", func() {
				w.fix()
				w.add("proof/")
				w.check(claim{Fix: true, NewTests: []string{r.cap}}).passes().warnsOf()
			})
			w.step("a fix that no test shows", func() {
				w.fix()
				w.check(claim{Fix: true}).failsAt("tests_prove_change", "")
			})
			w.step("an edited expectation", func() {
				w.spoilAndWeaken()
				printed := w.check(claim{ChangedTests: []string{"", "*", "half", "takes"}}).failsAt("tests_intact", "")
				w.check(claim{ChangedTests: []string{printed}}).passes().warnsOf(printed)
				w.check(claim{ChangedTests: []string{r.half}}).passes().warnsOf(printed)
			})
			if r.total != "" {
				w.step("a declared file hides no other change", func() {
					w.replace("AddUp", "Sum")
					w.check(claim{}).failsAt("tests_intact", r.total)
					w.check(claim{ChangedTests: []string{r.total}}).passes().warnsOf(r.total)
					w.spoilAndWeaken()
					if printed := w.check(claim{ChangedTests: []string{r.total}}).failsAt("tests_intact", ""); strings.HasSuffix(printed, r.total) {
						t.Errorf("the declared file %s is blamed", printed)
					}
				})
			}
			if after := w.shell(r.environment); after != environment {
				t.Errorf("the environment was\n%s\nand is\n%s", environment, after)
			}
			if *record && r.record != "" {
				w.step("a report to replay", w.record)
			}
		})
	}
}

// With failure.ignore, Surefire 2 lets the build succeed though the JVM died before its last tests.
func TestADeadJVMIsNoPass(t *testing.T) {
	r := runners[slices.IndexFunc(runners, func(r runner) bool { return r.name == "surefire" })]
	r.install = `sed -i.old 's/3\.5\.3/2.22.2/; s/5\.13\.4/5.9.3/' pom.xml; rm pom.xml.old`
	r.suite = strings.Replace(r.suite, "test,", "test, -Dsurefire.runOrder=alphabetical,", 1)
	w := newWorktree(t, r)
	w.replace("return a + b;", "System.exit(0); return a + b;")
	if v := w.check(claim{}); v.OK || !bytes.Contains(v.output, []byte("the test process")) {
		t.Errorf("the dead JVM is not blamed:\n%s", v.output)
	}
}

// fix makes a discount at most the whole price.
func (w *worktree) fix() {
	switch w.project {
	case "go", "python", "unittest", "django":
		w.replace("cents*percent/100", "cents*min(percent, 100)/100")
	case "php":
		w.replace("$cents*$percent/100", "$cents*min($percent, 100)/100")
	case "rust":
		w.replace("cents*percent/100", "cents*percent.min(100)/100")
	default:
		w.replace("cents*percent/100", "cents*Math.min(percent, 100)/100")
	}
}

func (w *worktree) spoilAndWeaken() {
	w.replace("percent/100", "percent/10")
	w.replace("123", "-984")
}
