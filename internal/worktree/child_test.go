package worktree_test

import (
	"context"
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/envgen/envgen/internal/git/gitrepo"
	"github.com/envgen/envgen/internal/worktree"
	"github.com/envgen/envgen/internal/worktree/change"
)

// childVariable makes the test program carry out the checkJob in it, in place of the tests.
const childVariable = "GATES_TEST_CHECK"

// checkJob is one check of a phase, which another process can make.
type checkJob struct {
	Dir, Token       string
	GoGit, InSession bool
	Boundary         worktree.Boundary
	// Gate is what a gate's command does.
	Gate string
	// KillAt is the step at which the process kills itself. A step is to open the repository, to read
	// a blob or to finish the gate, so the steps fall before, within and after a revert.
	KillAt int
}

func (j checkJob) options(lifetime worktree.Lifetime) worktree.Options {
	options := worktree.Options{Backend: gitrepo.Program{}, Writes: j.Boundary.Writes, Protected: j.Boundary.Protected, Lifetime: lifetime}
	if j.InSession {
		options.Session = new(worktree.Session)
	}
	if j.GoGit {
		options.Backend = goGit
	}
	return options
}

func (j checkJob) run(ctx context.Context) (found worktree.Inspection, err error) {
	var steps atomic.Int64
	step := func() {
		if steps.Add(1) == int64(j.KillAt) {
			self, _ := os.FindProcess(os.Getpid())
			_ = self.Kill()
			time.Sleep(time.Minute)
		}
	}
	options := j.options(worktree.WithProcess)
	options.Backend = steppingBackend{options.Backend, step}
	phase, err := worktree.Resume(j.Dir, j.Token, options)
	if err == nil {
		err = phase.Reopen()
	}
	if err != nil {
		return found, err
	}
	found, err = inspect(ctx, phase, j.Boundary, true, func(change.Set) {
		gate := exec.Command("sh", "-c", j.Gate)
		gate.Dir = j.Dir
		_ = gate.Run() // What the command writes matters, and its status does not.
		step()
	})
	if err != nil {
		return found, err
	}
	// The verdict is the caller's only once this returns, so no later step may kill it.
	steps.Store(int64(j.KillAt))
	return found, phase.End()
}

// runInChild makes the check in a process of its own, and reports whether that lived to give a verdict.
func (j checkJob) runInChild(t testing.TB) (found worktree.Inspection, survived bool) {
	t.Helper()
	job, err := json.Marshal(j)
	must(t, err)
	self, err := os.Executable()
	must(t, err)
	var errors strings.Builder
	child := exec.Command(self)
	child.Env, child.Stderr = append(os.Environ(), childVariable+"="+string(job)), &errors
	out, err := child.Output()
	if child.ProcessState != nil && !child.ProcessState.Exited() {
		// What is written this soon after a kill counts as the gate's.
		time.Sleep(30 * time.Millisecond)
		return found, false
	} else if err != nil {
		t.Fatalf("the check failed: %v\n%s", err, &errors)
	}
	must(t, json.Unmarshal(out, &found))
	return found, true
}

// childMain is the child's side of runInChild.
func childMain(encoded string) error {
	var job checkJob
	if err := json.Unmarshal([]byte(encoded), &job); err != nil {
		return err
	}
	found, err := job.run(context.Background())
	if err != nil {
		return err
	}
	return json.NewEncoder(os.Stdout).Encode(found)
}

type steppingBackend struct {
	gitrepo.Backend
	step func()
}

func (b steppingBackend) Open(ctx context.Context, at gitrepo.Location) (gitrepo.Repository, error) {
	b.step()
	repository, err := b.Backend.Open(ctx, at)
	return steppingRepository{repository, b.step}, err
}

type steppingRepository struct {
	gitrepo.Repository
	step func()
}

func (r steppingRepository) Blob(ctx context.Context, id string, w io.Writer) error {
	r.step()
	return r.Repository.Blob(ctx, id, w)
}
