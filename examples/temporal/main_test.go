//go:build unix

package main

import (
	"bytes"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/envgen/envgen/examples/internal/scratch"
	"github.com/envgen/envgen/runtime/trace"
)

// The test's own program stands in for the example's, so that a worker is a process that can be killed.
func TestMain(m *testing.M) {
	if os.Getenv("SCENE") != "" {
		main()
		return
	}
	m.Run()
}

func TestANewWorkerFinishesThePhase(t *testing.T) {
	address := startServer(t)
	for place, wantTurns := range map[string]string{
		// The reply had arrived, so it is judged and not asked for again.
		"gate": "plan 1, build 1, build 2, review 1",
		// No reply had arrived, so that turn alone is sent again.
		"agent": "plan 1, build 1, build 2, build 2, review 1",
	} {
		t.Run("killed in the "+place, func(t *testing.T) {
			scene := t.TempDir()
			repo, traceFile := filepath.Join(scene, "repo"), filepath.Join(scene, "trace.jsonl")
			scripts, err := filepath.Abs("testdata")
			must(t, err)
			must(t, scratch.Repo(repo))
			must(t, os.WriteFile(filepath.Join(scene, "stall-"+place), nil, 0o666))
			example := func(verb string, args ...string) (*exec.Cmd, *bytes.Buffer) {
				return background(t, []string{"SCENE=" + scene}, os.Args[0], slices.Concat([]string{verb, "-address", address}, args)...)
			}
			workerArgs := []string{"-agent", "exec", "--", "sh", filepath.Join(scripts, "agent.sh")}

			first, _ := example("worker", workerArgs...)
			job, printed := example("start", "-dir", repo, "-trace", traceFile, "-request", "Add Hello.", "--",
				"sh", "-c", `test -f src/greet_test.go && sh "$0" gate`, filepath.Join(scripts, "stall.sh"))
			var survivor []byte
			await(t, "the build to stall", func() bool {
				survivor, err = os.ReadFile(filepath.Join(scene, "stalled"))
				return err == nil
			})
			must(t, first.Process.Kill())
			_ = first.Wait()
			if !running(survivor) {
				t.Fatal("nothing outlived the worker, so the test would not show that it is ended")
			}
			example("worker", workerArgs...)

			if err := job.Wait(); err != nil || printed.String() != "Ready to commit \"Add Hello\"\n" {
				t.Fatalf("the workflow printed %q: %v", printed, err)
			}
			turns, err := os.ReadFile(filepath.Join(scene, "turns"))
			if got := strings.ReplaceAll(strings.TrimSpace(string(turns)), "\n", ", "); err != nil || got != wantTurns {
				t.Errorf("the agent was sent %q (%v), want %q", got, err, wantTurns)
			}
			const wantStory = "plan: reply passed, build: reply reply passed, review: reply passed"
			if got := story(t, traceFile); got != wantStory {
				t.Errorf("the trace tells %q, want %q", got, wantStory)
			}
			if running(survivor) {
				t.Errorf("the killed worker's process %s still runs", survivor)
			}
		})
	}
}

// story lists each phase's replies and verdicts.
func story(t *testing.T, traceFile string) string {
	log, err := trace.ReadFile(traceFile)
	must(t, err)
	var told strings.Builder
	for _, row := range log.Rows {
		switch row.Type {
		case trace.PhaseStart:
			fmt.Fprintf(&told, ", %s:", row.Kind)
		case trace.Reply:
			told.WriteString(" reply")
		case trace.PhaseEnd:
			told.WriteString(" " + row.Reason)
		}
	}
	return strings.TrimPrefix(told.String(), ", ")
}

func startServer(t *testing.T) (address string) {
	free, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	must(t, free.Close())
	address, port := free.Addr().String(), free.Addr().(*net.TCPAddr).Port
	background(t, nil, "temporal", "server", "start-dev", "--headless", "--log-level", "error", "--ip", "127.0.0.1", "--port", strconv.Itoa(port))
	await(t, "the server", func() bool {
		return exec.Command("temporal", "operator", "namespace", "describe", "--namespace", "default", "--address", address).Run() == nil
	})
	return address
}

// background starts a program that lives until the test ends, and returns its standard output.
func background(t *testing.T, env []string, program string, args ...string) (*exec.Cmd, *bytes.Buffer) {
	cmd, stdout := exec.CommandContext(t.Context(), program, args...), new(bytes.Buffer)
	cmd.Env, cmd.Stdout, cmd.Stderr = append(os.Environ(), env...), stdout, t.Output()
	must(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() })
	return cmd, stdout
}

func running(pid []byte) bool {
	state, err := exec.Command("ps", "-o", "stat=", "-p", string(bytes.TrimSpace(pid))).Output()
	return err == nil && !bytes.HasPrefix(bytes.TrimSpace(state), []byte("Z"))
}

func await(t *testing.T, what string, ready func() bool) {
	t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !ready(); time.Sleep(100 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("gave up waiting for " + what)
		}
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
