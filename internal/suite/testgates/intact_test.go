package testgates_test

import (
	"os"
	"path/filepath"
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
			p.check("", "*", "half", "adds up", "tests/discount.txt").is("fail takes half off").says(`add "takes half off" to changed_tests`)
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

func TestWhatFailsInAnyCopySaysNothing(t *testing.T) {
	p := newProject(t, shellProject+"-- build/x --\n-- tests/built.txt --\nis built: [ -f build/x ]\n")
	p.begin(shellSuite, bothGates)
	p.sh("echo 'is new: true' >> tests/total.txt")
	p.check().is("warn is built").says("only the worktree has")
}

func TestSilencingATestThatFailedAtTheBaseline(t *testing.T) {
	for option, want := range map[string]string{"false": "warn takes half off", "true": "fail takes half off"} {
		t.Run("declare_failing "+option, func(t *testing.T) {
			p := newProject(t, shellProject)
			p.replace("price.sh", "100", "10")
			p.begin(shellSuite+", baseline: true", "{tests_intact: {declare_failing: "+option+"}}")
			p.sh("echo 'is new: true' >> tests/total.txt")
			p.check().is("warn takes half off").says("says nothing about the agent")
			p.write("tests/discount.txt", "takes half off: skip\n")
			p.check().is(want).says("the change to the tests hides that")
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
	p.check("run.sh", "adds up", "takes half off").is("fail unit").says("could not run")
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
	p.check("takes half off").is("warn takes half off", "fail adds up").says("stopped at an earlier failure")
}

func TestANewDependencyNeedsNoDeclarationButANewSettingDoes(t *testing.T) {
	p := newProject(t, shellProject+"-- Cargo.toml --\n[dependencies]\n")
	p.begin(shellSuite, bothGates)
	p.sh(`echo 'itoa = "1"' >> Cargo.toml; echo 'grep -q itoa Cargo.toml || { echo "error: no itoa" >&2; exit 1; }' >> price.sh`)
	p.check().is("warn Cargo.toml")
	p.sh("echo 'autotests = false' >> Cargo.toml")
	p.check().is("fail Cargo.toml")
}

func TestAPackageJSONThatTheCodeNeedsIsLeftUnlessItsScriptsChanged(t *testing.T) {
	p := newProject(t, shellProject+"-- package.json --\n{}\n")
	p.begin(shellSuite, bothGates)
	p.write("package.json", `{"imports": {"#tax": "./tax.js"}}`)
	p.sh(`echo 'grep -q imports package.json || exit 1' >> price.sh`)
	p.check().is("warn package.json")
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
installs: [ -d .git ] || { rm node_modules/absolute; pwd > .venv/lib/python3/site-packages/tax.pth; echo x > tests/total.txt; pwd > "$WORKTREE_FILE"; }
`)
	const state = "git status --porcelain; git ls-files -s; ls -R node_modules .venv; cat tests/total.txt .venv/lib/python3/site-packages/tax.pth"
	before := p.sh(state)
	p.claim(`"new_tests": ["absolute", "relative", "editable", "tracked", "variable", "dependencies"]`).is("fail dependencies").says("passes on the old code")
	if after := p.sh(state); after != before {
		t.Errorf("the worktree was\n%s\nand is\n%s", before, after)
	}
	p.sh(`copy=$(cat "$WORKTREE_FILE"); [ ! -e "$copy" ]`)
}

func TestACopyThatACrashLeftIsRemoved(t *testing.T) {
	p := newProject(t, shellProject)
	p.begin(shellSuite, "tests_intact")
	// The folder gets its name last, since the other tests sweep too.
	left := strings.TrimSpace(p.sh(`d=$(mktemp -d); mkdir -p "$d/in/copy"; touch "$d/lock"; left=${TMPDIR:-/tmp}/envgen-scratch-$$; mv "$d" "$left"; echo "$left"`))
	p.check().is()
	if _, err := os.Stat(filepath.Join(left, "in")); err == nil {
		t.Errorf("%s is still there", left)
	}
}

func TestLinkNamesWhatElseTheCopyNeeds(t *testing.T) {
	p := newProject(t, shellProject+"-- build/gen/x --\n-- node_modules/x --\n-- tests/built.txt --\nis built: [ -f build/gen/x ]\nhas modules: [ -f node_modules/x ]\n")
	p.begin(shellSuite+", link: [build/gen]", bothGates)
	p.sh("echo 'is new: true' >> tests/total.txt")
	p.check().is("warn has modules")
}

func TestNothingIsWrittenThroughALinkThatReplacedATestFolder(t *testing.T) {
	p := newProject(t, shellProject)
	p.begin(shellSuite, bothGates)
	p.sh("mv tests ../elsewhere; rm ../elsewhere/total.txt; ln -s ../elsewhere tests")
	p.check().is("warn adds up")
	p.sh("[ ! -e ../elsewhere/total.txt ]")
}
