package testgates_test

import "testing"

func TestProofNeedsATestThatFailsOnTheOldCode(t *testing.T) {
	p := newProject(t, shellProject)
	p.begin(shellSuite, "{tests_prove_change: {field: new_tests}}")
	p.sh("echo 'is idle: true' > tests/cap.txt")
	p.check().is("fail unit").says("only test files changed")
	p.sh("echo cap=1 >> price.sh")
	p.check().is("fail unit").says("no test that passes now fails on the old code")
	p.sh(`printf 'has a cap: [ "$cap" = 1 ]\nis red: false\n' >> tests/cap.txt`)
	p.check().is().says("has a cap")
	p.claim(`"new_tests": ["has a cap", "is idle", "is red", "cap"]`).is("fail is idle", "fail is red", "fail cap")
}

func TestATestThatFailsInAnyCopyIsNoProof(t *testing.T) {
	p := newProject(t, shellProject+"-- build/x --\n")
	p.begin(shellSuite, allGates)
	p.sh(`echo cap=1 >> price.sh; echo 'is built: [ -f "build/x" ]' > tests/built.txt`)
	p.check().is("fail unit", "fail is built")
}

func TestABaselineIsTheOldCodesRunWhenNoTestChanged(t *testing.T) {
	p := newProject(t, shellProject)
	p.replace("price.sh", "100", "10")
	p.begin(shellSuite+", baseline: true", allGates)
	p.replace("price.sh", "10", "100")
	p.check().is().says("takes half off")
	if runs := p.runs(); runs != 2 {
		t.Errorf("the phase made %d runs", runs)
	}
}
