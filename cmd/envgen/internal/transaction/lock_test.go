package transaction

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestOnlyOneRunHoldsTheLock(t *testing.T) {
	dir := t.TempDir()
	check(t, os.Mkdir(filepath.Join(dir, "releases"), 0o777))
	before := namesIn(t, dir)
	var holders atomic.Int32
	var runs sync.WaitGroup
	for range 8 {
		runs.Go(func() {
			for range 20 {
				unlock, err := Lock(t.Context(), filepath.Join(dir, "releases"), func() {})
				if err != nil {
					t.Error(err)
					return
				}
				if holders.Add(1) > 1 {
					t.Error("two runs hold the lock")
				}
				_, _ = os.ReadDir(filepath.Join(dir, "releases")) // A system call lets the others run.
				holders.Add(-1)
				unlock()
			}
		})
	}
	runs.Wait()
	if diff := cmp.Diff(before, namesIn(t, dir)); diff != "" {
		t.Error(diff)
	}
}

func TestAWaitingRunSaysSoAndCanBeInterrupted(t *testing.T) {
	dir := t.TempDir()
	before := namesIn(t, dir)
	unlock, err := Lock(t.Context(), filepath.Join(dir, "new/releases"), func() { t.Error("the first run waits") })
	check(t, err)
	ctx, interrupt := context.WithCancel(t.Context())
	if _, err := Lock(ctx, filepath.Join(dir, "new/releases"), interrupt); !errors.Is(err, context.Canceled) {
		t.Errorf("the second run got %v", err)
	}
	unlock()
	if diff := cmp.Diff(before, namesIn(t, dir)); diff != "" {
		t.Errorf("a run that wrote nothing left:\n%s", diff)
	}
}

func TestAFolderThatTakesNoLockIsAnError(t *testing.T) {
	dir := t.TempDir()
	check(t, os.WriteFile(filepath.Join(dir, "releases"), nil, 0o666))
	if _, err := Lock(t.Context(), filepath.Join(dir, "releases"), func() {}); err == nil {
		t.Error("a run may go ahead without the lock")
	}
}

func TestTheLockOfAKilledRunIsTakenOver(t *testing.T) {
	dir := t.TempDir()
	check(t, os.WriteFile(filepath.Join(dir, lockFile), nil, 0o666))
	unlock, err := Lock(t.Context(), dir, func() { t.Fatal("the run waits for nobody") })
	check(t, err)
	unlock()
	if _, err := os.Stat(filepath.Join(dir, lockFile)); err == nil {
		t.Error("the lock's file is still there")
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func namesIn(t *testing.T, dir string) (names []string) {
	check(t, filepath.WalkDir(dir, func(name string, _ fs.DirEntry, err error) error {
		names = append(names, name)
		return err
	}))
	return names
}
