//go:build unix

package testcopy

import (
	"context"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/envgen/envgen/internal/worktree/disk"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

type fixture struct {
	*testing.T
	dir string
	old map[string]string
}

// newFixture runs a script in a new repository, and commits what it leaves.
func newFixture(t *testing.T, script string) *fixture {
	outer, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	t.Setenv(Variable, filepath.Join(outer, "cache"))
	f := &fixture{T: t, dir: filepath.Join(outer, "shop")}
	f.sh(outer, "git init -q shop; cd shop; printf 'build/\n.env\ntarget/\n__pycache__/\n' > .gitignore; echo code > a.py\n"+
		script+"\ngit add -A; git commit -qm start; git tag v1; sleep 0.05")
	return f
}

func (f *fixture) sh(dir, script string) string {
	f.Helper()
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir = dir
	cmd.Env = append(os.Environ(), "GIT_AUTHOR_NAME=Test", "GIT_AUTHOR_EMAIL=test@example.com",
		"GIT_COMMITTER_NAME=Test", "GIT_COMMITTER_EMAIL=test@example.com")
	output, err := cmd.CombinedOutput()
	if err != nil {
		f.Fatalf("%s: %v\n%s", script, err, output)
	}
	return strings.TrimSpace(string(output))
}

func (f *fixture) open(keep bool) *Copy {
	f.Helper()
	c, err := Open(f.dir, keep)
	if err != nil {
		f.Fatal(err)
	}
	return c
}

// update brings a copy up to date, with the files of f.old as they were. An empty one was not there.
func (f *fixture) update(c *Copy) {
	f.Helper()
	plan := Plan{Before: func(_ context.Context, path string) (io.ReadCloser, fs.FileMode, error) {
		if f.old[path] == "" {
			return nil, 0, fs.ErrNotExist
		}
		return io.NopCloser(strings.NewReader(f.old[path])), 0o644, nil
	}}
	plan.Files = slices.Sorted(strings.FieldsSeq(f.sh(f.dir, "git ls-files -co --exclude-standard")))
	plan.IgnoredFolders = strings.Fields(f.sh(f.dir, "git ls-files -oi --exclude-standard --directory | sed -n 's,/$,,p'"))
	for path := range f.old {
		plan.Old = append(plan.Old, path)
	}
	if err := c.Update(f.Context(), plan); err != nil {
		f.Fatal(err)
	}
}

const everything = `find . -name .git -prune -o -type f -exec cksum {} + | sort; git rev-parse HEAD; git for-each-ref; git ls-files -s`

func TestTheCopyHasAllAndGivesNothingBack(t *testing.T) {
	f := newFixture(t, `mkdir -p build/lib; echo built > build/lib/x; echo KEY=1 > .env; ln -s "$PWD/build" absolute
		ln -s "$PWD" ../alias; ln -s ../alias/build roundabout; ln -s .. up; mkfifo build/pipe
		git init -q inner; (cd inner; echo x > x; git add x; git commit -qm x; git tag inner1)`)
	want := f.sh(f.dir, everything)
	c := f.open(false)
	defer c.Close()
	for range 2 {
		f.update(c)
		if got := f.sh(c.Root, everything); got != want {
			t.Fatalf("the copy has\n%s\nand the worktree\n%s", got, want)
		}
		f.sh(c.Root, `[ "$(git describe --tags)" = v1 ]; [ "$(git -C inner describe --tags)" = inner1 ]
			echo more >> absolute/lib/x; echo new > roundabout/new; echo more >> up/shop/a.py; rm .env; chmod 500 build/lib
			git commit -qam more; git tag v2; git -C inner tag inner2`)
	}
	if got := f.sh(f.dir, everything); got != want {
		t.Errorf("the worktree was\n%s\nand is\n%s", want, got)
	}
}

func TestALinkedWorktreeGetsARepositoryOfItsOwn(t *testing.T) {
	f := newFixture(t, "")
	f.sh(f.dir, "git worktree add -q -b other build/other; git worktree add -q -b linked ../linked")
	c := f.open(false)
	f.update(c)
	f.sh(c.Root, "[ ! -e build/other/a.py ]")
	c.Close()

	f.dir = filepath.Join(f.dir, "../linked")
	c = f.open(false)
	defer c.Close()
	f.update(c)
	f.sh(c.Root, `[ "$(git branch --show-current)" = linked ]; [ "$(git describe --tags --dirty)" = v1 ]
		git commit -q --allow-empty -m more`)
	f.sh(f.dir, `[ "$(git describe --tags)" = v1 ]`)
}

func TestAWarmCopyRewritesOnlyWhatDiffers(t *testing.T) {
	f := newFixture(t, "echo same > same; echo one > edited; echo x > gone; mkdir -p build/.cache")
	c := f.open(true)
	f.update(c)
	root := c.Root
	f.sh(root, "echo warm > build/.cache/entry; echo x > build/stray")
	before, _ := disk.Lstat(filepath.Join(root, "same"))
	c.Close()

	f.sh(f.dir, "cp -p edited time; echo two > edited; touch -r time edited; rm gone time")
	c = f.open(true)
	defer c.Close()
	f.update(c)
	f.sh(root, `[ "$(cat edited)" = two ]; [ ! -e gone ]; [ ! -e build/stray ]; [ -e build/.cache/entry ]`)
	if after, _ := disk.Lstat(filepath.Join(root, "same")); c.Root != root || after != before {
		t.Error("a file that had not changed was copied again")
	}
	if other := f.open(true); other.Root == root {
		t.Error("two processes share one copy")
	} else {
		other.Close()
	}
}

func TestNothingThatWasBuiltFromNewFilesPassesForOld(t *testing.T) {
	f := newFixture(t, `mkdir -p __pycache__ added target/debug/deps target/debug/.fingerprint; echo x > added/a.py
		echo code > lib.rs; echo theirs > target/debug/deps/lib; echo x > __pycache__/a.pyc`)
	f.old = map[string]string{"a.py": "older", "added/a.py": ""}
	c := f.open(true)
	defer c.Close()
	f.update(c)
	f.sh(c.Root, `[ "$(cat a.py)" = older ]; [ ! -e added ]; [ ! -e __pycache__ ]; [ lib.rs -nt target/debug/deps/lib ]
		mkdir __pycache__; echo ours > target/debug/deps/lib; sleep 0.05`)
	f.old = nil
	f.update(c)
	f.sh(c.Root, `[ "$(cat a.py)" = code ]; [ ! -e __pycache__ ]; [ "$(cat target/debug/deps/lib)" = ours ]; [ a.py -nt target/debug/deps/lib ]`)
}

func TestAnIgnoredFileNamesTheCopyInPlaceOfTheWorktree(t *testing.T) {
	f := newFixture(t, `echo "DB=$PWD/dev.db OTHER=${PWD}2" > .env; pwd > tracked`)
	c := f.open(false)
	defer c.Close()
	f.update(c)
	if got, want := f.sh(c.Root, "cat .env tracked"), "DB="+c.Root+"/dev.db OTHER="+f.dir+"2\n"+f.dir; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestALargeFolderIsLinkedAndAWriteToItIsTold(t *testing.T) {
	f := newFixture(t, "mkdir build target; touch build/large target/large target/CACHEDIR.TAG")
	for _, name := range []string{"build/large", "target/large"} {
		if err := os.Truncate(filepath.Join(f.dir, name), maxIgnoredBytes+1); err != nil {
			t.Fatal(err)
		}
	}
	c := f.open(false)
	defer c.Close()
	f.update(c)
	f.sh(c.Root, "[ -L build ]; [ ! -L target ]; [ ! -e target/large ]")
	for script, want := range map[string][]string{"ls build": nil, "touch build/new": {"build/new"}} {
		suite := shape.Suite{Argv: []string{"sh", "-c", script}, Report: shape.NoReport}
		if _, written, err := c.Run(t.Context(), suite, os.Environ()); err != nil || !slices.Equal(written, want) {
			t.Errorf("%s wrote %q: %v", script, written, err)
		}
	}
}

func TestOnlyItsOwnerCanReadACopyAndItGoesInTime(t *testing.T) {
	f := newFixture(t, "")
	kept := f.open(true)
	crashed := f.open(false)
	f.update(kept)
	f.update(crashed)
	if info, err := os.Stat(kept.entry.Path("")); err != nil || info.Mode().Perm() != 0o700 {
		t.Errorf("%v, %v", info, err)
	}
	Sweep()
	if !disk.Exists(crashed.Root) {
		t.Error("a copy in use was removed")
	}
	kept.Close()
	crashed.lock.Release()
	Sweep()
	if !disk.Exists(kept.Root) || disk.Exists(crashed.Root) {
		t.Error("the sweep did not remove just the copy that a crash left")
	}
	if err := os.Chtimes(kept.entry.Path(""), time.Time{}, time.Now().AddDate(0, 0, -8)); err != nil {
		t.Fatal(err)
	}
	Sweep()
	if disk.Exists(kept.entry.Path("")) {
		t.Error("a copy that was unused for a week is still there")
	}
}
