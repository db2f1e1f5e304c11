package worktree_test

import (
	"bytes"
	"crypto/rand"
	"encoding/gob"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/envgen/envgen/internal/testing/repotest"
	"github.com/envgen/envgen/internal/worktree"
	"github.com/envgen/envgen/internal/worktree/change"
)

func TestOverlappingPhases(t *testing.T) {
	t.Parallel()
	src := []string{"src/"}
	for name, c := range map[string]struct {
		other worktree.Options
		// ends says when the other phase ends: "before" this one begins, "early" before the write, or "late" after it.
		ends      string
		protected []string
		// outcome is what becomes of a write to docs/guide.md: "excused", "disputed" or "reverted".
		outcome string
	}{
		"running":               {other: worktree.Options{Writes: docs, Lifetime: worktree.WithProcess}, outcome: "excused"},
		"in steps":              {other: worktree.Options{Writes: docs, Lifetime: worktree.UntilEnd}, outcome: "excused"},
		"released since":        {other: worktree.Options{Writes: docs, Lifetime: worktree.WithProcess}, ends: "late", outcome: "excused"},
		"over before the write": {other: worktree.Options{Writes: docs, Lifetime: worktree.WithProcess}, ends: "early", outcome: "reverted"},
		"over before the phase": {other: worktree.Options{Writes: docs, Lifetime: worktree.UntilEnd}, ends: "before", outcome: "reverted"},
		"may not write it":      {other: worktree.Options{Protected: docs, Lifetime: worktree.WithProcess}, outcome: "reverted"},
		"may write anywhere":    {other: worktree.Options{Lifetime: worktree.WithProcess}, outcome: "disputed"},
		"protected here":        {other: worktree.Options{Writes: docs, Lifetime: worktree.WithProcess}, protected: docs, outcome: "disputed"},
		"passive":               {other: worktree.Options{Writes: docs}, outcome: "disputed"},
		"passive and unbounded": {outcome: "reverted"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := newRepo(t, "", "")
			other := begin(t, dir, c.other)
			endIf := func(when string) {
				if c.ends == when {
					must(t, other.Release())
				}
			}
			endIf("before")
			phase := begin(t, dir, worktree.Options{Writes: src, Protected: c.protected, Lifetime: worktree.WithProcess})
			endIf("early")
			shell(t, dir, "sleep 0.03; echo theirs >> docs/guide.md")
			endIf("late")
			violations, warnings := settle(t, phase, worktree.Boundary{Writes: src, Protected: c.protected})
			outcome := "silent"
			switch kept := strings.Contains(shell(t, dir, "cat docs/guide.md"), "theirs"); {
			case len(violations) == 1 && !kept:
				outcome = "reverted"
			case len(violations) == 1:
				outcome = "disputed"
			case kept && warnedOf(warnings) == "docs/guide.md":
				outcome = "excused"
			}
			want(t, "outcome", outcome, c.outcome, violations, warnings)
			must(t, errors.Join(phase.Release(), other.Release()))
		})
	}
}

func TestWipedWorkOutlivesASnapshotWithoutAVerdict(t *testing.T) {
	t.Parallel()
	for name, end := range map[string]func(*testing.T, *worktree.Phase){
		"released": func(t *testing.T, phase *worktree.Phase) { must(t, phase.Release()) },
		"expired": func(t *testing.T, phase *worktree.Phase) {
			shell(t, phase.StateDir(), "find . -exec touch -t 202001010000 {} +")
		},
	} {
		t.Run(name, func(t *testing.T) {
			dir := newRepo(t, "", "echo mine > notes")
			first := begin(t, dir, worktree.Options{})
			shell(t, dir, "rm notes")
			end(t, first)
			second := begin(t, dir, worktree.Options{})
			if _, err := worktree.Resume(dir, first.Token(), worktree.Options{}); !errors.Is(err, worktree.ErrUnknownToken) {
				t.Errorf("the first snapshot is still there: %v", err)
			}
			_, warnings := settle(t, second, worktree.Boundary{})

			shell(t, second.StateDir(), "find . -exec touch -t 202001010000 {} +")
			_, again := settle(t, begin(t, dir, worktree.Options{}), worktree.Boundary{})
			want(t, "kept", keptText(t, warnings), "mine\n")
			want(t, "the next phase's warnings", warnedOf(again), "")
		})
	}
}

func TestAnAgentMayReworkItsOwnLines(t *testing.T) {
	t.Parallel()
	dir := newRepo(t, "", "")
	for _, step := range []struct{ work, warnings string }{{"echo one > new", ""}, {"echo two > new", ""}, {"rm new", "new"}} {
		phase := begin(t, dir, worktree.Options{})
		shell(t, dir, step.work)
		_, warnings := settle(t, phase, worktree.Boundary{})
		want(t, step.work, warnedOf(warnings), step.warnings)
		must(t, phase.Release())
	}
}

func TestMovedWorkIsStillAPersons(t *testing.T) {
	t.Parallel()
	dir := newRepo(t, "", "echo mine > notes")
	for _, step := range []struct{ work, kept string }{{"mv notes moved", ""}, {"echo other > moved", "mine\n"}} {
		phase := begin(t, dir, worktree.Options{})
		shell(t, dir, step.work)
		_, warnings := settle(t, phase, worktree.Boundary{})
		want(t, step.work, keptText(t, warnings), step.kept)
		must(t, phase.Release())
	}
}

// The check is killed at each of its steps in turn, and a new phase must then name all that it kept.
func TestAKilledCheckLosesNothing(t *testing.T) {
	t.Parallel()
	for step, survived := 1, false; !survived; step++ {
		dir := newRepo(t, "", "echo wiped > src/notes")
		job := checkJob{Dir: dir, Boundary: worktree.Boundary{Writes: []string{"src/"}, Revert: true}, KillAt: step, GoGit: true}
		job.Token = begin(t, dir, job.options(worktree.UntilEnd)).Token()
		shell(t, dir, "rm src/notes; echo unnoticed > docs/new; echo x >> main.go")
		var found worktree.Inspection
		if found, survived = job.runInChild(t); !survived {
			_, found.Warnings = settle(t, begin(t, dir, worktree.Options{}), worktree.Boundary{})
		}
		everything := keptText(t, found.Warnings) + fmt.Sprint(picture(t, dir))
		if !strings.Contains(everything, "wiped") || !survived && !strings.Contains(everything, "unnoticed") || strings.Contains(everything, ".tmp") {
			t.Errorf("killed at step %d, the worktree and the named copies hold %s", step, everything)
		}
	}
}

func TestItsOwnLogIsNobodysChange(t *testing.T) {
	t.Parallel()
	dir := newRepo(t, "", "")
	open := func(name string) []*os.File {
		log, err := os.Create(filepath.Join(dir, name))
		must(t, err)
		t.Cleanup(func() { log.Close() })
		return []*os.File{log}
	}
	token := begin(t, dir, worktree.Options{Logs: open("first.log")}).Token()
	for _, name := range []string{"second.log", "third.log"} {
		phase, err := worktree.Resume(dir, token, worktree.Options{Logs: open(name)})
		must(t, err)
		shell(t, dir, "echo more | tee -a *.log > other")
		violations, _ := settle(t, phase, worktree.Boundary{Writes: []string{}})
		want(t, "violations", pathsOf(violations), "other")
	}
}

func TestSnapshotsShareTheirContent(t *testing.T) {
	t.Parallel()
	const size = 1 << 20
	dir := newRepo(t, "", "for i in $(seq 400); do seq $i 500 > note$i; done")
	content := make([]byte, size)
	rand.Read(content)
	must(t, os.WriteFile(filepath.Join(dir, "data"), content, 0o666))
	var phases []*worktree.Phase
	for range 8 {
		shell(t, dir, "echo more >> note1")
		phases = append(phases, begin(t, dir, worktree.Options{}))
	}
	var files []fs.FileInfo
	var total int64
	must(t, filepath.Walk(phases[0].StateDir(), func(_ string, info fs.FileInfo, err error) error {
		if err == nil && !info.IsDir() && !slices.ContainsFunc(files, func(seen fs.FileInfo) bool { return os.SameFile(seen, info) }) {
			files, total = append(files, info), total+info.Size()
		}
		return err
	}))
	if total > 3*size {
		t.Errorf("eight snapshots of 1.5 MB take %d bytes", total)
	}
	for _, phase := range phases[:7] {
		must(t, phase.Release())
	}
	shell(t, dir, "rm data")
	if before, err := phases[7].FileBefore(t.Context(), "data"); err != nil || !bytes.Equal(before, content) {
		t.Errorf("the last snapshot has lost its copy: %v", err)
	}
}

func TestAnOldSnapshotGetsAClearMessage(t *testing.T) {
	t.Parallel()
	phase := begin(t, newRepo(t, "", ""), worktree.Options{})
	var header bytes.Buffer
	must(t, gob.NewEncoder(&header).Encode(struct {
		Format int
		Dir    string
	}{1, phase.Dir()}))
	must(t, os.WriteFile(filepath.Join(phase.StateDir(), "snapshots", phase.Token(), "header"), header.Bytes(), 0o600))
	_, err := worktree.Resume(phase.Dir(), phase.Token(), worktree.Options{})
	if !errors.Is(err, worktree.ErrUnknownToken) || !strings.Contains(err.Error(), "another version of envgen") {
		t.Errorf("got %v", err)
	}
}

func TestAPlainFolderStillWatchesItsSpec(t *testing.T) {
	t.Parallel()
	repotest.NeedShell(t)
	dir := t.TempDir()
	phase := begin(t, dir, worktree.Options{StateDir: t.TempDir(), Watched: []string{"rules.yaml"}})
	shell(t, dir, "echo x > rules.yaml")
	found := withSet(t, phase, func(set change.Set) {
		if set != nil {
			t.Error("a plain folder has a change")
		}
	})
	want(t, "warnings", warnedOf(found.Warnings), "rules.yaml")
}
