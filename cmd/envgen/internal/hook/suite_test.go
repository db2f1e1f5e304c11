//go:build unix

package hook_test

import "testing"

// withTests gives the spec a suite that runs each script in tests as a test, and then after.sh if there is one.
func (h *harness) withTests() *harness {
	h.t.Setenv("ENVGEN_CACHE_DIR", h.t.TempDir())
	h.put("envgen.yaml", keyboardContract+`      - tests_pass
      - tests_intact
test_suites: {unit: {argv: [sh, tests/run]}}
`)
	h.put("tests/run", `n=0
for f in tests/*.py; do n=$((n+1)); if sh $f; then echo "ok $n - $f"; else echo "not ok $n - $f"; fi; done
echo 1..$n
[ ! -f .git/after.sh ] || { sh .git/after.sh; rm .git/after.sh; }
`)
	h.put("tests/test_rate.py", "grep -q 19 rate.txt\n")
	h.put("tests/test_true.py", "true\n")
	h.put("rate.txt", "19\n")
	h.git("add -A")
	h.git("commit -qm tests")
	return h
}

func TestAFailedNewTestIsMissedInTheNextTurn(t *testing.T) {
	h := newKeyboard(t).withTests()
	h.prompt("Do it.")
	h.edit("a.py", honest)
	h.edit("tests/test_cap.py", "false\n")
	h.stop(claim("a.py", "tests/test_cap.py"))
	h.wantBlockFor("test_cap")
	h.shell("tests/test_cap.py", "")
	h.stop(unfinished)
	h.prompt("Go on.")
	h.stop(claim())
	h.want("reported_failure passed", letGo, "test_cap.py: failed at an earlier stop")
}

func TestAPersonSavesATestWhileTheSuiteRuns(t *testing.T) {
	h := newKeyboard(t).withTests()
	h.put(".git/after.sh", "echo false > tests/test_true.py\n")
	h.prompt("Do it.")
	h.edit("a.py", honest)
	h.stop(claim("a.py", "made_up.py"))
	h.wantBlockFor("made_up.py")
	h.stop(claim("a.py"))
	h.want("passed", letGo, "warning: tests/test_true.py: is a test file that changed while the gates ran")
}

func TestAnotherSessionsRunningTurnBreaksATest(t *testing.T) {
	h := newKeyboard(t).withTests()
	h.prompt("Change the rate.")
	h.edit("rate.txt", "7\n")
	h.session = "second"
	h.prompt("Do it.")
	h.edit("a.py", honest)
	h.stop(claim("a.py"))
	h.want("open passed", letGo, "test_rate.py: fails without the agent's work too")
}
