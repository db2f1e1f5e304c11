//go:build linux

package proc_test

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/envgen/envgen/internal/system/proc"
)

// With a ledger in its environment, the test's program is a starter that runs a script.
func TestMain(m *testing.M) {
	ledger := os.Getenv("STARTER_LEDGER")
	if ledger == "" {
		m.Run()
		return
	}
	ctx := proc.Track(context.Background(), ledger)
	cmd := exec.Command("sh", "-c", os.Args[1])
	cmd.Stdout = os.Stdout
	process, err := proc.Start(ctx, cmd)
	if err == nil {
		fmt.Println("recorded")
		err = process.Wait()
	}
	fmt.Println(err)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// startScript returns the starter and the id that the script prints.
func startScript(t *testing.T, ledger, script string) (starter *exec.Cmd, pid int) {
	starter = exec.CommandContext(t.Context(), os.Args[0], script)
	starter.Env = append(os.Environ(), "STARTER_LEDGER="+ledger)
	stdout, err := starter.StdoutPipe()
	must(t, err)
	must(t, starter.Start())
	for lines, seen := bufio.NewScanner(stdout), 0; seen < 2 && lines.Scan(); seen++ {
		if id, err := strconv.Atoi(lines.Text()); err == nil {
			pid = id
		}
	}
	if pid == 0 {
		t.Fatal("the script printed no id")
	}
	t.Cleanup(func() {
		if running(pid) {
			_ = syscall.Kill(pid, syscall.SIGKILL)
		}
		_ = starter.Wait()
	})
	return starter, pid
}

func kill(t *testing.T, starter *exec.Cmd) {
	must(t, starter.Process.Kill())
	_ = starter.Wait()
}

func running(pid int) bool {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	return err == nil && !strings.Contains(string(stat), ") Z ")
}

const (
	child      = `sh -c 'echo $$; exec sleep 100'`
	ignoreTERM = `trap '' TERM; `
)

func TestSurvivorsAreEnded(t *testing.T) {
	for name, script := range map[string]string{
		"a child":                        child + " & wait",
		"one that ignores TERM":          ignoreTERM + child + " & wait",
		"a daemon":                       "(setsid " + child + " &); sleep 100",
		"no mark, below the command":     ignoreTERM + "exec env -i " + child,
		"no mark, beside a marked child": "sleep 100 & env -i " + child + " & wait",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			ledger := filepath.Join(t.TempDir(), "ledger")
			starter, pid := startScript(t, ledger, script)
			other, bystander := startScript(t, ledger+"-of-another-phase", child+" & wait")
			if survivors, err := proc.EndSurvivors(ledger); len(survivors) > 0 || err != nil || !running(pid) {
				t.Fatalf("while the starter lives: %+v, %v", survivors, err)
			}
			kill(t, starter)
			kill(t, other)
			survivors, err := proc.EndSurvivors(ledger)
			must(t, err)
			if !strings.Contains(fmt.Sprint(survivors), fmt.Sprint("{", pid, " ")) || strings.Contains(fmt.Sprint(survivors), "false") || running(pid) {
				t.Errorf("process %d runs: %t; the survivors are %v", pid, running(pid), survivors)
			}
			if !running(bystander) {
				t.Error("another ledger's process was ended")
			}
		})
	}
}

func TestWithoutProofASurvivorIsOnlyReported(t *testing.T) {
	ledger := filepath.Join(t.TempDir(), "ledger")
	starter, pid := startScript(t, ledger, "env -i "+child+" & wait")
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	must(t, err)
	leader, err := strconv.Atoi(strings.Fields(string(stat))[3])
	must(t, err)
	for kill(t, starter); running(leader); { // The system ends the command along with its starter.
		time.Sleep(time.Millisecond)
	}
	survivors, err := proc.EndSurvivors(ledger)
	if err != nil || len(survivors) != 1 || survivors[0].PID != pid || survivors[0].Ended || !running(pid) {
		t.Errorf("got %+v, %v", survivors, err)
	}
}

func TestAReusedIDIsLeftAlone(t *testing.T) {
	ledger := filepath.Join(t.TempDir(), "ledger")
	starter, pid := startScript(t, ledger, ignoreTERM+"exec env -i "+child)
	kill(t, starter)
	// With another start time, the record describes an earlier holder of the id. The last line is torn.
	text, err := os.ReadFile(ledger)
	must(t, err)
	text = regexp.MustCompile(`"began":\d+`).ReplaceAll(text, []byte(`"began":1`))
	must(t, os.WriteFile(ledger, append(text, "\n{\"mark\":"...), 0o600))
	if survivors, err := proc.EndSurvivors(ledger); len(survivors) > 0 || err != nil || !running(pid) {
		t.Errorf("got %+v, %v; the process runs: %t", survivors, err, running(pid))
	}
}
