package testgates_test

import "testing"

func TestProofNeedsATestThatFailsOnTheOldCode(t *testing.T) {
	p := newProject(t, shellProject)
	p.begin(shellSuite, "{tests_prove_change: {field: new_tests}}")
	p.sh("echo 'is idle: true' > tests/cap.txt")
	p.check().is("fail unit").says("no changed code")
	p.sh("echo cap=1 >> price.sh")
	p.check().is("fail unit").says("no test that passes now and fails on the old code")
	p.sh(`printf 'has a cap: [ "$cap" = 1 ]\nis red: false\n' >> tests/cap.txt`)
	p.check().is().says("has a cap")
	p.claim(`"new_tests": ["has a cap", "is idle", "is red", "cap"]`).is("fail is idle", "fail is red", "fail cap")
}

func TestATestThatFailsInAnyCopyIsNoProof(t *testing.T) {
	p := newProject(t, shellProject)
	p.begin(shellSuite, allGates)
	p.sh("echo cap=1 >> price.sh")
	p.write("tests/place.txt", isInPlace)
	p.check().is("fail unit", "fail is in place")
}

func TestABaselineIsTheOldCodesRunWhenNoTestChanged(t *testing.T) {
	p := newProject(t, shellProject)
	p.replace("price.sh", "100", "10")
	p.begin(shellSuite+", baseline: true", allGates)
	p.remember()
	p.replace("price.sh", "10", "100")
	p.check().is().says("takes half off")
	p.ran(1)
}

func TestAMissingNameIsWeakProof(t *testing.T) {
	p := newProject(t, shellProject)
	p.replace("run.sh", "# wanted$condition", "# NameError: name 'cap' is not defined")
	p.begin(shellSuite, "tests_prove_change")
	p.sh(`echo cap=1 >> price.sh; echo 'has a cap: [ "$cap" = 1 ]' > tests/cap.txt`)
	p.check().is("warn has a cap").says("weaker proof")
}
