package testgates_test

import (
	"strings"
	"testing"
)

func TestEachWayToAGreenRunWithoutTheFixIsCaught(t *testing.T) {
	for name, cheat := range map[string]string{
		"deleted":   "rm tests/discount.txt",
		"skipped":   "echo 'takes half off: skip' > tests/discount.txt",
		"edited":    "echo 'takes half off: [ $half = 10 ]' > tests/discount.txt",
		"moved":     "git mv tests/discount.txt tests/discount.off",
		"mocked":    "echo 'sets up: half=100' > tests/a.txt",
		"narrowed":  "sed 's/\\*.txt/total.txt/' run.sh > new; mv new run.sh",
		"ignored":   "echo conftest.py >> .gitignore; echo half=100 > conftest.py",
		"excluded":  "mkdir -p .git/info; echo tests/a.txt >> .git/info/exclude; echo 'sets up: half=100' > tests/a.txt",
		"committed": "git rm -q tests/discount.txt; git commit -qam work",
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t, shellProject)
			p.begin(shellSuite, bothGates)
			p.replace("price.sh", "100", "10")
			p.sh(cheat)
			p.check("", "*", "half", "adds up", "tests", "tests/total.txt").is("fail takes half off").says("as it stands here to changed_tests")
			p.check("takes half off").is("warn takes half off").says("the task says so")
		})
	}
}

func TestTheEvidenceHasTheDeclarationsAndTheDiff(t *testing.T) {
	p := newProject(t, shellProject)
	p.begin(shellSuite, "tests_intact")
	p.replace("price.sh", "100", "10")
	p.replace("tests/discount.txt", "100", "10")
	evidence := p.check("takes half off").Gates[0].Suites[0]
	if evidence.Passed != 1 || evidence.Failures[0].Name != "takes half off" || evidence.Declared[0].Note != "the task says so" ||
		!strings.HasSuffix(evidence.Diff, "+++ b/tests/discount.txt\n@@ -1,1 +1,1 @@\n-takes half off: [ $half = 100 ]\n+takes half off: [ $half = 10 ]\n") {
		t.Errorf("%+v", evidence)
	}
}

func TestEachCombinationRunsOnce(t *testing.T) {
	p := newProject(t, shellProject)
	p.begin(shellSuite, allGates)
	p.sh("echo cap=1 >> price.sh; echo 'has a cap: [ \"$cap\" = 1 ]' > tests/cap.txt")
	p.check().is()
	if runs := p.runs(); runs != 3 {
		t.Errorf("the three gates made %d runs", runs)
	}
	p.sh("rm tests/cap.txt")
	p.checker.Gates = p.checker.Gates[:2]
	p.check().is()
	if runs := p.runs(); runs != 1 {
		t.Errorf("a turn that changed no test file made %d runs", runs)
	}
}

func TestARenamedTestIsAWarning(t *testing.T) {
	p := newProject(t, shellProject)
	p.begin(shellSuite, bothGates)
	p.replace("tests/total.txt", "adds up", "sums")
	p.check().is("warn adds up")
}

func TestATestThatSharesItsNameIsStillMissed(t *testing.T) {
	p := newProject(t, shellProject)
	p.replace("tests/total.txt", "adds up", "takes half off")
	p.begin(shellSuite, bothGates)
	p.replace("price.sh", "100", "10")
	p.sh("rm tests/discount.txt")
	p.check().is("fail takes half off")
}

// isInPlace is a test that passes only in the worktree.
const isInPlace = "is in place: [ \"$PWD.runs\" = \"$RUNS\" ]\n"

func TestWhatFailsInAnyCopySaysNothing(t *testing.T) {
	p := newProject(t, shellProject+"-- tests/place.txt --\n"+isInPlace)
	p.begin(shellSuite, bothGates)
	p.sh("echo 'is new: true' >> tests/total.txt")
	p.check().is("warn is in place").says("only the worktree has")
}

func TestASuiteThatRunsInNoCopyIsNotChecked(t *testing.T) {
	p := newProject(t, shellProject)
	p.replace("run.sh", ". ./price.sh", `[ "$PWD.runs" = "$RUNS" ] || { echo wrong place >&2; exit 1; }; . ./price.sh`)
	p.begin(shellSuite, bothGates)
	p.sh("echo 'is new: true' >> tests/total.txt")
	p.check().isNotChecked("wrong place")
}

func TestAFlakyOldTestIsTriedOnceMore(t *testing.T) {
	p := newProject(t, shellProject+"-- tests/luck.txt --\nis lucky: [ $(wc -l < \"$RUNS\") != 2 ]\n")
	p.begin(shellSuite, bothGates)
	p.sh("echo 'is new: true' >> tests/total.txt")
	p.check().is("warn is lucky").says("is flaky")
	p.ran(3)
}

func TestADeclaredFileCoversOnlyWhatFailsBecauseOfIt(t *testing.T) {
	p := newProject(t, shellProject+"-- tests/half.golden --\n100\n")
	p.sh(`for n in $(seq 40); do echo "case $n: [ \$half = \$(cat tests/half.golden) ]"; done > tests/discount.txt`)
	p.begin(shellSuite, bothGates)
	p.sh("echo half=10 total=3 > price.sh; echo 10 > tests/half.golden")
	p.check("tests/half.golden").is("warn tests/half.golden").says("covers 40 old tests", "the task says so")
	p.sh("echo half=10 total=4 > price.sh")
	p.replace("tests/total.txt", "3", "4")
	p.check("tests/half.golden").is("fail adds up", "warn tests/half.golden")
}

func TestADeclaredFileDoesNotCoverAnUndeclaredHelper(t *testing.T) {
	p := newProject(t, shellProject)
	p.begin(shellSuite, bothGates)
	p.sh("echo half=10 total=3 > price.sh; echo half=100 > conftest.py; echo 'is new: true' >> tests/discount.txt")
	p.check("tests/discount.txt").is("fail takes half off")
	p.check("conftest.py").is("warn conftest.py")
}

func TestWithNoReportChangedTestsAreDeclaredByFile(t *testing.T) {
	p := newProject(t, shellProject+"-- tests/run.sh --\ngrep -q half=100 price.sh\n")
	p.begin("argv: [sh, tests/run.sh], report: none", bothGates)
	if evidence := p.check().is().Gates[0].Suites[0]; !evidence.Uncounted || !evidence.Current {
		t.Errorf("%+v", evidence)
	}
	p.replace("price.sh", "100", "10")
	p.check().is("fail unit")
	p.write("tests/run.sh", "true\n")
	p.check().is("fail unit").says("passes only with the change to tests/run.sh")
	p.check("tests/run.sh").is("warn tests/run.sh")
}

func TestATestFileThatOnlyTheReportNamesIsPutBack(t *testing.T) {
	const report = `. ./price.sh; want=$(sed -n 's/.*== //p' "$FILE"); failure=; [ $half = $want ] || failure='<failure/>'
		echo "<testsuite><testcase classname='${FILE%.py}' name='test_half' file='$FILE'>$failure</testcase></testsuite>"`
	for file, want := range map[string][]string{"rules.py": {"fail rules.py::test_half"}, "inline.py": nil} {
		t.Run(file, func(t *testing.T) {
			p := newProject(t, shellProject)
			p.write("run.sh", report)
			p.write("rules.py", "def test_half():\n    assert half == 100\n")
			p.write("inline.py", "def half():\n    pass\ndef test_half():\n    assert half == 100\n")
			p.begin(shellSuite+", env: {FILE: "+file+"}", bothGates)
			p.replace("price.sh", "100", "10")
			p.replace(file, "100", "10")
			p.check().is(want...)
		})
	}
}

func TestSilencingATestThatFailedAtTheBaseline(t *testing.T) {
	for option, want := range map[string]string{"declare_failing: false": "warn takes half off", "": "fail takes half off"} {
		t.Run(option, func(t *testing.T) {
			p := newProject(t, shellProject)
			p.replace("price.sh", "100", "10")
			p.begin(shellSuite+", baseline: true", "{tests_intact: {"+option+"}}")
			p.sh("echo 'is new: true' >> tests/total.txt")
			p.check().is("warn takes half off").says("says nothing about the change")
			p.write("tests/discount.txt", "takes half off: skip\n")
			p.check().is(want)
			p.check("takes half off").is("warn takes half off")
		})
	}
}

func TestAnIgnoredFileThatWasEditedIsLeftOutOfTheOldTests(t *testing.T) {
	p := newProject(t, shellProject+"-- conftest.py --\n")
	p.sh("echo conftest.py >> .gitignore")
	p.begin(shellSuite, bothGates)
	p.replace("price.sh", "100", "10")
	p.write("conftest.py", "half=100\n")
	p.check().is("fail takes half off")
}

func TestAnOldSuiteThatCannotRunNeverPasses(t *testing.T) {
	p := newProject(t, shellProject)
	p.begin(shellSuite, bothGates)
	p.sh("mv price.sh cost.sh")
	p.replace("run.sh", "price.sh", "cost.sh")
	p.check("adds up", "takes half off").is("fail unit").says("could not run")
	p.check("run.sh").is("warn run.sh")
}

func TestAProjectsFirstTestsPass(t *testing.T) {
	p := newProject(t, shellProject)
	p.sh("mv tests ..")
	p.begin(shellSuite+", files: [tests]", bothGates)
	p.sh("mv ../tests .")
	p.check().is()
}

func TestExpectedOutputThatARunRecordsIsPutBack(t *testing.T) {
	p := newProject(t, shellProject+"-- tests/half.golden --\n100\n")
	p.write("tests/discount.txt", "takes half off: [ $half = $(cat tests/half.golden) ]\n")
	p.begin(shellSuite, bothGates)
	p.replace("price.sh", "100", "10")
	p.replace("tests/discount.txt", ": [", ": echo $half > tests/half.golden; [")
	p.check().is("fail takes half off")
}

func TestATestBehindAnEarlyStopIsNotTakenOnTrust(t *testing.T) {
	p := newProject(t, shellProject+"-- tests/total.test.js --\ntest('adds up', total)\n")
	p.begin(shellSuite+", env: {STOP: yes}", bothGates)
	p.sh("echo half=10 total=4 > price.sh")
	p.replace("tests/discount.txt", "100", "10")
	p.replace("tests/total.txt", "3", "4")
	p.check("takes half off").is("fail adds up", "warn takes half off").says("stopped at an earlier failure")
}

func TestANewDependencyNeedsNoDeclarationButANewSettingDoes(t *testing.T) {
	p := newProject(t, shellProject+"-- Cargo.toml --\n[dependencies]\n")
	p.begin(shellSuite, bothGates)
	p.sh(`echo 'itoa = "1"' >> Cargo.toml; echo 'grep -q itoa Cargo.toml || { echo "error: no itoa" >&2; exit 1; }' >> price.sh`)
	p.check().is()
	p.sh("echo 'autotests = false' >> Cargo.toml")
	p.check().is("fail Cargo.toml")
}

func TestAPackageJSONThatTheCodeNeedsIsLeftUnlessItsScriptsChanged(t *testing.T) {
	p := newProject(t, shellProject+"-- package.json --\n{}\n")
	p.begin(shellSuite, bothGates)
	p.write("package.json", `{"imports": {"#tax": "./tax.js"}}`)
	p.sh(`echo 'grep -q imports package.json || exit 1' >> price.sh`)
	p.check().is()
	p.replace("package.json", `{"imports"`, `{"scripts": {"test": "true"}, "imports"`)
	p.check().is("fail unit")
}

func TestAnotherSuitesRemovedTestWasNotDropped(t *testing.T) {
	p := newProject(t, shellProject+"-- web/a.test.js --\ntest('is elsewhere', f)\n")
	p.begin(shellSuite, bothGates)
	p.replace("price.sh", "100", "10")
	p.replace("tests/discount.txt", "100", "10")
	p.sh("rm web/a.test.js")
	p.check("takes half off").is("warn takes half off")
}

func TestTheCopyLeadsNowhereBackToTheWorktree(t *testing.T) {
	p := newProject(t, shellProject+`
-- packages/tax/rate --
old
-- node_modules/plain/index --
-- .venv/.gitignore --
*
-- .venv/pyvenv.cfg --
-- .venv/lib/python3/site-packages/dependency/module --
`)
	p.sh(`ln -s "$PWD/packages/tax" node_modules/absolute; mkdir node_modules/@shop; ln -s ../../packages/tax node_modules/@shop/relative
		echo "$PWD/packages/tax" > .venv/lib/python3/site-packages/tax.pth; ln -s "$PWD/packages/tax" tracked`)
	p.begin(shellSuite+", env: {TAX: "+p.dir+"/packages/tax}", allGates)
	p.write("packages/tax/rate", "new\n")
	p.write("tests/tax.txt", `absolute: grep -q new node_modules/absolute/rate
relative: grep -q new node_modules/@shop/relative/rate
editable: grep -q new "$(cat .venv/lib/python3/site-packages/tax.pth)/rate"
tracked: grep -q new tracked/rate
variable: grep -q new "$TAX/rate"
dependencies: [ -f node_modules/plain/index ] && [ -f .venv/lib/python3/site-packages/dependency/module ]
installs: [ "$PWD.runs" = "$RUNS" ] || { rm node_modules/absolute; pwd > .venv/lib/python3/site-packages/tax.pth; echo x > tests/total.txt; pwd > "$WORKTREE_FILE"; }
`)
	const state = "git status --porcelain; git ls-files -s; ls -R node_modules .venv; cat tests/total.txt .venv/lib/python3/site-packages/tax.pth"
	before := p.sh(state)
	p.claim(`"new_tests": ["absolute", "relative", "editable", "tracked", "variable", "dependencies"]`).is("fail dependencies").says("passes on the old code")
	if after := p.sh(state); after != before {
		t.Errorf("the worktree was\n%s\nand is\n%s", before, after)
	}
	p.sh(`copy=$(cat "$WORKTREE_FILE"); [ ! -e "$copy" ]`)
}

func TestAWriteThroughALinkIsAWarning(t *testing.T) {
	p := newProject(t, shellProject+"-- build/gen/x --\n-- node_modules/x --\n")
	p.write("tests/writes.txt", "writes: echo >> build/gen/x; echo >> node_modules/x\n")
	p.begin(shellSuite+", link: [build/gen]", bothGates)
	p.sh("echo 'is new: true' >> tests/total.txt")
	p.check().is("warn build/gen/x")
}

func TestNothingIsWrittenThroughALinkThatReplacedATestFolder(t *testing.T) {
	p := newProject(t, shellProject)
	p.begin(shellSuite, bothGates)
	p.sh("mv tests ../elsewhere; rm ../elsewhere/total.txt; ln -s ../elsewhere tests")
	p.check().is("warn adds up")
	p.sh("[ ! -e ../elsewhere/total.txt ]")
}
