package cut

import (
	"context"
	"errors"
	"os"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestOnlyOneRunHoldsTheLock(t *testing.T) {
	p := newProject(t)
	check(t, os.Mkdir(p.path("releases"), 0o777))
	before := p.tree(t)
	var holders atomic.Int32
	var runs sync.WaitGroup
	for range 8 {
		runs.Go(func() {
			for range 20 {
				unlock, err := Lock(t.Context(), p.path("releases"), func() {})
				if err != nil {
					t.Error(err)
					return
				}
				if holders.Add(1) > 1 {
					t.Error("two runs hold the lock")
				}
				_, _ = os.ReadDir(p.path("releases")) // A system call lets the others run.
				holders.Add(-1)
				unlock()
			}
		})
	}
	runs.Wait()
	if diff := cmp.Diff(before, p.tree(t)); diff != "" {
		t.Error(diff)
	}
}

func TestAWaitingRunSaysSoAndCanBeInterrupted(t *testing.T) {
	p := newProject(t)
	before := p.tree(t)
	unlock, err := Lock(t.Context(), p.path("new/releases"), func() { t.Error("the first run waits") })
	check(t, err)
	ctx, interrupt := context.WithCancel(t.Context())
	if _, err := Lock(ctx, p.path("new/releases"), interrupt); !errors.Is(err, context.Canceled) {
		t.Errorf("the second run got %v", err)
	}
	unlock()
	if diff := cmp.Diff(before, p.tree(t)); diff != "" {
		t.Errorf("a run that released nothing left:\n%s", diff)
	}
}

func TestAFolderThatTakesNoLockIsAnError(t *testing.T) {
	p := newProject(t)
	check(t, os.WriteFile(p.path("releases"), nil, 0o666))
	if _, err := Lock(t.Context(), p.path("releases"), func() {}); err == nil {
		t.Error("a release may go ahead without the lock")
	}
}

func TestTheLockOfAKilledRunIsTakenOver(t *testing.T) {
	p := newProject(t)
	check(t, os.WriteFile(p.path(lockFile), nil, 0o666))
	unlock, err := Lock(t.Context(), p.path(""), func() { t.Fatal("the run waits for nobody") })
	check(t, err)
	unlock()
	if _, err := os.Stat(p.path(lockFile)); err == nil {
		t.Error("the lock's file is still there")
	}
}
