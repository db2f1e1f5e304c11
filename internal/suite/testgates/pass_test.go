package testgates_test

import (
	"testing"

	"github.com/envgen/envgen/gates"
)

func TestAFailedTestFailsWhateverTheExitStatus(t *testing.T) {
	p := newProject(t, shellProject)
	p.begin(shellSuite, "tests_pass")
	p.check().is().says("2 passed, 0 failed")
	p.replace("price.sh", "100", "10")
	p.check().is("fail takes half off").says("wanted [ $half = 100 ]")
}

func TestAGreenReportNeedsExit0AndAPassedTest(t *testing.T) {
	p := newProject(t, shellProject)
	p.begin(shellSuite, "tests_pass")
	p.sh("echo 'exit 3' >> run.sh")
	p.check().is("fail unit").says("exit 3")
	p.sh("git checkout -q run.sh; rm tests/total.txt; echo 'takes half off: skip' > tests/discount.txt")
	p.check().is("fail unit").says("no test passed")
}

func TestAClaimedCountIsTheRunnersOwn(t *testing.T) {
	p := newProject(t, shellProject)
	p.write("run.sh", `printf '    ok 1 - a\n    ok 2 - b\n    1..2\nok 1 - parent\n1..1\n'`)
	p.begin(shellSuite, "{tests_pass: {field: count}}")
	for _, count := range []string{"1", "3", "null"} {
		p.claim(`"count": ` + count).is()
	}
	p.claim(`"count": 42`).is("fail count").says("3 tests passed, or 1 without the subtests")
}

func TestABaselineExcusesOnlyWhatFailedThen(t *testing.T) {
	p := newProject(t, shellProject)
	p.replace("price.sh", "100", "10")
	p.sh("echo 'exit 1' >> run.sh; echo 'is there: true' > tests/more.txt")
	p.begin(shellSuite+", baseline: true", bothGates)
	p.ran(0)
	p.check().is("warn takes half off")
	p.replace("price.sh", "total=3", "total=4")
	p.check().is("fail adds up", "warn takes half off")
}

func TestAPullRequestHasItsBaselineRunInACopy(t *testing.T) {
	p := newProject(t, shellProject)
	p.replace("price.sh", "100", "10")
	p.sh("echo 'is there: true' > tests/more.txt")
	p.load(shellSuite+", baseline: true", "tests_pass")
	p.replace("price.sh", "total=3", "total=4")
	var err error
	if p.phase, err = gates.BeginAt(t.Context(), p.dir, "main", gates.Options{}); err != nil {
		t.Fatal(err)
	}
	p.check().is("fail adds up", "warn takes half off")
}

func TestATestThatIsGoneSinceTheBaseline(t *testing.T) {
	t.Run("fails by itself", func(t *testing.T) {
		p := newProject(t, shellProject)
		p.begin(shellSuite+", baseline: true", "tests_pass")
		p.sh("rm tests/total.txt")
		p.check("adds up").is("fail adds up")
	})
	t.Run("is left to tests_intact", func(t *testing.T) {
		p := newProject(t, shellProject)
		p.begin(shellSuite+", baseline: true", bothGates)
		p.sh("rm tests/total.txt")
		p.check().is("warn adds up")
	})
	t.Run("must be declared if it was in a source file", func(t *testing.T) {
		p := newProject(t, shellProject)
		p.replace("run.sh", "tests/*.txt", "tests/*.txt inline.txt")
		p.write("inline.txt", "is inline: true\n")
		p.begin(shellSuite+", baseline: true", bothGates)
		p.write("inline.txt", "")
		p.check().is("fail is inline")
		p.check("is inline").is("warn is inline")
	})
}

func TestAFileThatExitsEarlyFailsOnlyIfTheChangeMadeItDoSo(t *testing.T) {
	p := newProject(t, shellProject+"-- a.test.js --\nrequire('node:test'); test('a', f)\n")
	p.write("run.sh", `. ./price.sh; echo 1..2; echo ok 1 - b; echo "ok 2 - ${early:-a}"`)
	p.begin(shellSuite, "tests_pass")
	p.sh("echo 'early=a.test.js # exit' >> price.sh")
	p.check().is("fail a.test.js")
	p.begin(shellSuite, "tests_pass")
	p.sh("echo '# exit' >> price.sh")
	p.check().is("warn a.test.js")
}

func TestAGoSubtestThatIsNamedAfterItsPlaceIsTheSameInACopy(t *testing.T) {
	p := newProject(t, shellProject)
	p.write("run.sh", `printf '{"Action":"pass","Package":"p","Test":"%s"}\n' "TestFiles/$PWD/a.txt" TestFiles ""`)
	p.begin(shellSuite, bothGates)
	p.sh("echo >> tests/total.txt")
	p.check().is()
}

func TestARandomNameIsNotALostTest(t *testing.T) {
	p := newProject(t, shellProject)
	p.replace("run.sh", `"ok $n - $name"`, `"ok $n - $name with $$"`)
	p.begin(shellSuite+", baseline: true", bothGates)
	p.sh("echo 'is new: true' >> tests/total.txt")
	p.check().is()
}
