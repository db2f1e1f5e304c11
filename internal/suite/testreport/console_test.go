package testreport

import (
	"io"
	"strings"
	"testing"
	"testing/iotest"
)

func watch(t *testing.T, output string, tests ...Test) (*Console, *Report) {
	t.Helper()
	console := new(Console)
	report := &Report{Tests: tests}
	if _, err := io.Copy(console, iotest.OneByteReader(strings.NewReader(output))); err != nil {
		t.Fatal(err)
	}
	if err := console.Complete(report); err != nil {
		t.Fatal(err)
	}
	return console, report
}

func TestADeadJVMIsAFailure(t *testing.T) {
	for output, failed := range map[string]int{
		"[\x1b[1;31mERROR\x1b[m] The forked VM terminated without properly saying goodbye.\r\n[INFO] BUILD SUCCESS\n": 1,
		"[ERROR] There was a timeout or other error in the fork\n":                                                    1,
		"[ERROR] There are test failures.\n\nThe forked VM terminated without properly saying goodbye.\n":             1,
		"[ERROR] a log line of a test that passes\n":                                                                  0,
	} {
		if _, report := watch(t, output); report.Counts().Failed != failed {
			t.Errorf("%q gave %s", output, report.Counts())
		}
	}
}

func TestPytestsOwnCount(t *testing.T) {
	for output, want := range map[string]int{
		"4 passed, 1 xpassed in 0.04s\n": 4,
		"9 passed in 1s\n=== 1 failed, \x1b[32m5 passed\x1b[0m, 2 subtests passed in 61.2s (0:01:01) ===\n": 5,
		"the deadline 3 passed in 2s\n": 0,
	} {
		if _, report := watch(t, output, Test{Style: Pytest}); report.StatedPasses != want {
			t.Errorf("%q gave %d", output, report.StatedPasses)
		}
	}
}

func TestVitestSaysWhereItsReportIs(t *testing.T) {
	if console, _ := watch(t, "JUNIT report written to /my project/own.xml\r\n"); console.Elsewhere != "/my project/own.xml" {
		t.Errorf("got %q", console.Elsewhere)
	}
}
