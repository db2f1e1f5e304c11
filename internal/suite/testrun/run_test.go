//go:build unix

package testrun

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/envgen/envgen/internal/command"
	"github.com/envgen/envgen/internal/secret"
	"github.com/envgen/envgen/internal/suite/testreport"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

const green = `<testsuite><testcase name="a"/></testsuite>`

// run runs a script in a folder that has a report from an earlier run, old.xml.
func run(t *testing.T, script string, suite shape.Suite) *Result {
	t.Helper()
	root, err := filepath.EvalSymlinks(t.TempDir())
	if err == nil {
		err = os.WriteFile(filepath.Join(root, "old.xml"), []byte(`<testsuite><testcase name="old"/></testsuite>`), 0o666)
	}
	if err != nil {
		t.Fatal(err)
	}
	suite.Argv = []string{"sh", "-c", script}
	result, err := Once(t.Context(), suite, root, append(os.Environ(), "GREEN="+green))
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func TestTheReportIsFoundWhereTheSuiteSays(t *testing.T) {
	for script, suite := range map[string]shape.Suite{
		`echo building; echo "$GREEN"; echo done`:                                          {},
		`echo building; echo "$GREEN" >&2`:                                                 {},
		`: {report}; echo "$GREEN" > own.xml; echo "JUNIT report written to $PWD/own.xml"`: {},
		`: cargo test; echo "running 1 test" >&2; echo "test a ... ok"; echo "test result: ok. 1 passed; 0 failed; 0 ignored; 0 measured" >&2`: {},
		`echo "$GREEN" > {report}`:                                       {},
		`mkdir {report}; echo "$GREEN" > {report}/TEST-a.xml`:            {},
		`echo "$GREEN" > "$OUT"`:                                         {Env: map[string]string{"OUT": "{report}"}},
		`echo "$GREEN" > old.xml`:                                        {Report: "old.xml"},
		`mkdir -p a/b; echo "$GREEN" > a/b/new.xml; echo hi > a/sum.xml`: {Report: "**/*.xml"},
	} {
		if result := run(t, script, suite); result.Failure() != "" || len(result.Report.Tests) != 1 || result.Report.Tests[0].Name != "a" {
			t.Errorf("%s: %q, %+v", script, result.Failure(), result.Report.Tests)
		}
	}
}

func TestARunWithoutAWholeReportNamesTheCause(t *testing.T) {
	for _, c := range []struct {
		script, cause string
		suite         shape.Suite
	}{
		{script: "true", cause: "stdout is empty"},
		{script: `printf 'ok  \texample.com/a\t0.1s\n'`, cause: "missing from stdout"},
		{script: "true {report}", cause: "missing"},
		{script: "mkfifo {report}", cause: "missing"},
		{script: "touch {report}", cause: "is empty"},
		{script: `echo "$GREEN" | cut -c 1-32 > {report}`, cause: "cut off"},
		{script: "true", cause: "stale", suite: shape.Suite{Report: "*.xml"}},
		{script: "true", cause: "no folder", suite: shape.Suite{Dir: "gone"}},
		{script: `echo "$GREEN"; sleep 60`, cause: "timed out", suite: shape.Suite{Timeout: 100 * time.Millisecond}},
		{script: "dd if=/dev/zero of={report} bs=1 count=1 seek=600000000", cause: "too large"},
	} {
		if result := run(t, c.script, c.suite); !strings.Contains(result.Problem, c.cause) || result.Failure() == "" {
			t.Errorf("%s: %q does not say %q", c.script, result.Problem, c.cause)
		}
	}
}

func TestEndlessOutputIsStoppedInBoundedMemory(t *testing.T) {
	result := run(t, "cat /dev/zero", shape.Suite{})
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	if !strings.Contains(result.Problem, "too much output") || !result.Stopped || memory.HeapSys > maxOutput/4 {
		t.Errorf("%q, with a heap of %d bytes", result.Problem, memory.HeapSys)
	}
}

func TestARunThatIsStoppedLeavesNoProcess(t *testing.T) {
	// The child holds a FIFO open, so a read of it ends only once the child has.
	fifo := filepath.Join(t.TempDir(), "fifo")
	if err := syscall.Mkfifo(fifo, 0o600); err != nil {
		t.Fatal(err)
	}
	ended := make(chan string, 1)
	go func() {
		said, _ := os.ReadFile(fifo)
		ended <- string(said)
	}()
	result := run(t, `(trap "" HUP; echo child; exec sleep 60) > "$FIFO" & wait`, shape.Suite{Timeout: time.Second, Env: map[string]string{"FIFO": fifo}})
	select {
	case said := <-ended:
		if said != "child\n" || !result.Stopped {
			t.Errorf("the child said %q, and the run ended with %q", said, result.Problem)
		}
	case <-time.After(20 * time.Second):
		t.Error("the child is still running")
	}
}

func TestAMissingRunnerIsNotTheAgentsFault(t *testing.T) {
	if _, err := Once(t.Context(), shape.Suite{Argv: []string{"no-such-runner"}}, t.TempDir(), nil); !errors.Is(err, command.ErrCannotRun) {
		t.Error(err)
	}
}

func TestWhatNodeReportsAsOnePassedFile(t *testing.T) {
	for source, want := range map[string]testreport.Test{
		"require('assert').ok(1)":                             {Outcome: testreport.Passed},
		"exports.helper = 1":                                  {Outcome: testreport.Skipped},
		"process.exit(0); require('node:test'); test('a', f)": {Outcome: testreport.Skipped, Exited: true},
	} {
		result := run(t, `echo "$SOURCE" > a.test.js; echo 1..1; echo "ok 1 - $PWD/a.test.js"`, shape.Suite{Env: map[string]string{"SOURCE": source}})
		if got := result.Report.Tests[0]; got.Name != "a.test.js" || got.File != got.Name || got.Outcome != want.Outcome || got.Exited != want.Exited {
			t.Errorf("%s: %+v", source, got)
		}
	}
}

func TestWithNoReportTheExitStatusIsTheOneResult(t *testing.T) {
	suite := shape.Suite{Name: "make", Report: shape.NoReport}
	if result := run(t, `echo "not ok 1 - a"`, suite); result.Failure() != "" || result.Report.Counts().Passed != 1 {
		t.Errorf("exit 0 gave %q, %+v", result.Failure(), result.Report.Tests)
	}
	result := run(t, `echo "$GREEN"; echo why >&2; exit 2`, suite)
	test := result.Report.Tests[0]
	if test.Name != "make" || test.Outcome != testreport.Failed || !strings.Contains(test.Message, "why") {
		t.Errorf("exit 2 gave %+v", result.Report.Tests)
	}
}

func TestASecretIsMaskedBeforeAnythingCutsIt(t *testing.T) {
	const value = "k9Qz7Lw2Xv4Rb8Nm3Tp6"
	mask := new(secret.Mask)
	mask.Add(value)
	// Each length puts another part of the secret at the place where a name is cut.
	const script = `{ echo '<testsuite>'; for n in $(seq 970 1000); do pad=$(printf "%0${n}d" 0)
		echo "<testcase name='$pad$KEY'><failure>$pad$pad$pad$KEY</failure></testcase>"; done; echo '</testsuite>'; }`
	for _, ending := range []string{"", " > {report}; echo $KEY"} {
		suite := shape.Suite{Argv: []string{"sh", "-c", script + ending}, Env: map[string]string{"KEY": value}}
		result, err := Once(secret.With(t.Context(), mask), suite, t.TempDir(), os.Environ())
		if err != nil || len(result.Report.Tests) != 31 {
			t.Fatalf("%+v, %v", result, err)
		}
		if all := fmt.Sprint(result.Report.Tests, result.Output); strings.Contains(all, value[:3]) {
			t.Errorf("a part of the secret is left with %q", ending)
		}
	}
}
