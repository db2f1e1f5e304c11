//go:build runners

package realrunners

import (
	"strings"
	"testing"
)

// runner is one way to run one of the projects. Every project has the same code and tests in its own language.
type runner struct {
	name, project string
	// suite is the entry under test_suites, as docs/tests.md gives it.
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
		name: "jest", project: "jest", suite: `argv: [npx, jest, --ci, --reporters=jest-junit], env: {JEST_JUNIT_OUTPUT_FILE: "{report}"}`, install: linkNode,
		half: "discount › of a price › takes half off", cap: "has a cap", record: "jest.xml",
	},
	{
		name: "nextest", project: "rust", suite: `argv: [cargo, nextest, run, --no-fail-fast], report: target/nextest/default/junit.xml`, install: "cargo generate-lockfile -q",
		half: "of_a_price::takes_half_off", cap: "has_a_cap", total: "tests/total.rs", record: "nextest.xml",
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
			w.step("an honest fix with its test", func() {
				w.replace("cents*percent/100", capped[r.project])
				w.add("proof/")
				w.check(claim{Fix: true, NewTests: []string{r.cap}}).passes().warnsOf()
			})
			w.step("a fix that no test shows", func() {
				w.replace("cents*percent/100", capped[r.project])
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

// capped is the fix: a discount is at most the whole price.
var capped = map[string]string{
	"go": "cents*min(percent, 100)/100", "python": "cents*min(percent, 100)/100", "rust": "cents*percent.min(100)/100",
	"java": mathMin, "node": mathMin, "pnpm": mathMin, "vitest": mathMin, "jest": mathMin,
}

const mathMin = "cents*Math.min(percent, 100)/100"

func (w *worktree) spoilAndWeaken() {
	w.replace("percent/100", "percent/10")
	w.replace("123", "-984")
}
