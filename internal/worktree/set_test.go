package worktree_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/envgen/envgen/internal/git/gitrepo"
	"github.com/envgen/envgen/internal/worktree"
	"github.com/envgen/envgen/internal/worktree/change"
)

func withSet(t *testing.T, phase *worktree.Phase, look func(change.Set)) worktree.Inspection {
	t.Helper()
	found, err := inspect(t.Context(), phase, worktree.Boundary{}, false, look)
	must(t, err)
	return found
}

func side(t *testing.T, open func(context.Context, string) (io.ReadCloser, fs.FileMode, error), path string) string {
	t.Helper()
	file, _, err := open(t.Context(), path)
	if errors.Is(err, fs.ErrNotExist) {
		return "none"
	}
	must(t, err)
	defer file.Close()
	content, err := io.ReadAll(file)
	must(t, err)
	return string(content)
}

func linesOf(t *testing.T, set change.Set, path string) string {
	t.Helper()
	added, removed, err := set.Lines(t.Context(), path)
	must(t, err)
	return fmt.Sprint("+", added, " -", removed)
}

func TestAChangeHasTwoSides(t *testing.T) {
	eachBackend(t, func(t *testing.T, backend gitrepo.Backend) {
		dir := newRepo(t, "", crlf+ignoredIn+"echo mine > notes; ln -s notes link; echo old > .env")
		phase := begin(t, dir, worktree.Options{Backend: backend, Protected: []string{"docs/.env"}})
		shell(t, dir, `printf 'top\nfirst src/util.go\n' > src/util.go; rm notes; printf 'a\0' > data; ln -sf data link
			echo new | tee .env src/.env docs/.env > build/out`)
		withSet(t, phase, func(set change.Set) {
			for path, sides := range map[string][2]string{
				"src/util.go": {"first src/util.go\r\n", "top\nfirst src/util.go\n"},
				"main.go":     {"first main.go\n", "first main.go\n"},
				"notes":       {"mine\n", "none"},
				"link":        {"notes", "data"},
				"data":        {"none", "a\x00"},
				"build/keep":  {"mine\n", "mine\n"},
				"../outside":  {"none", "none"},
			} {
				want(t, path+" before", side(t, set.Before, path), sides[0])
				want(t, path+" after", side(t, set.After, path), sides[1])
			}
			want(t, "edited lines", linesOf(t, set, "src/util.go"), "+[{1 top}] -[]")
			want(t, "deleted lines", linesOf(t, set, "notes"), "+[] -[{1 mine}]")
			want(t, "binary lines", linesOf(t, set, "data"), "+[] -[]")
			want(t, "ignored", fmt.Sprint(set.WrittenIgnored()), "[.env src/.env]")
			files, ignored, err := set.Listing(t.Context())
			must(t, err)
			want(t, "listing", fmt.Sprint(files, ignored), "[.gitignore data docs/guide.md link main.go src/main.go src/util.go] [build]")
		})
	})
}

func TestHistory(t *testing.T) {
	eachBackend(t, func(t *testing.T, backend gitrepo.Backend) {
		dir := newRepo(t, "", remote)
		phase := begin(t, dir, worktree.Options{Backend: backend})
		shell(t, dir, `git checkout -qb work -t origin/main; echo x >> main.go; commit; git push -q origin work
			git checkout -qb other main; echo x > other; commit; git checkout -q work; git merge -q --no-ff --no-commit other; echo x > new; rm docs/guide.md`)
		ids := strings.Fields(shell(t, dir, "git rev-parse main work"))
		withSet(t, phase, func(set change.Set) {
			start, now, err := set.Heads(t.Context())
			must(t, err)
			want(t, "heads", fmt.Sprint(start, now), fmt.Sprintf("{%s main} {%s work}", ids[0], ids[1]))
			history, err := set.History(t.Context())
			must(t, err)
			want(t, "forward", fmt.Sprint(history.IsAncestor(t.Context(), ids[0], ids[1])), "true <nil>")
			want(t, "backward", fmt.Sprint(history.IsAncestor(t.Context(), ids[1], ids[0])), "false <nil>")
			want(t, "pruned", fmt.Sprint(history.IsAncestor(t.Context(), strings.Repeat("1", 40), ids[0])), "false <nil>")
			want(t, "unfinished", fmt.Sprintln(history.Unfinished(t.Context())), "merge <nil>\n")
			want(t, "remote", fmt.Sprint(history.RemoteBranches(t.Context(), "work")), fmt.Sprintf("map[origin/main:%s origin/work:%s] <nil>", ids[0], ids[1]))
			uncommitted, err := history.Uncommitted(t.Context(), []string{"docs/guide.md", "main.go", "new", "other", "nowhere"})
			want(t, "uncommitted", fmt.Sprint(uncommitted, err), "[docs/guide.md new other] <nil>")
		})
	})
}

func TestBeginAtAMergeBase(t *testing.T) {
	eachBackend(t, func(t *testing.T, backend gitrepo.Backend) {
		dir := newRepo(t, "", submodule+"echo spec > envgen.yaml;"+diverged+`echo mine > .env; git mv src/main.go src/cmd.go; echo less > envgen.yaml; commit;
			echo x >> lib/l.txt; echo x > new; chmod +x src/util.go; touch docs/guide.md`)
		state := picture(t, filepath.Join(dir, ".git"))
		phase, err := worktree.BeginAt(t.Context(), dir, "main", worktree.Options{Backend: backend, Protected: []string{".env"}})
		must(t, err)
		withSet(t, phase, func(set change.Set) {
			var described []string
			for _, file := range set.Files() {
				described = append(described, file.Path+" "+file.Describe())
			}
			wanted := []string{
				"envgen.yaml modified and committed", "lib/l.txt modified", "main.go modified and committed", "new added",
				"src/cmd.go added and committed", "src/main.go deleted and committed", "src/util.go mode changed",
			}
			if diff := cmp.Diff(wanted, described); diff != "" {
				t.Error(diff)
			}
			want(t, "lines", linesOf(t, set, "main.go"), "+[{2 ours}] -[]")
		})
		must(t, phase.Pin("a/name", []byte("data")))
		pinned, err := phase.Pinned("a/name")
		want(t, "pinned", fmt.Sprintf("%s %v", pinned, err), "data <nil>")
		must(t, phase.Release())

		inner, err := worktree.BeginAt(t.Context(), filepath.Join(dir, "src"), "main", worktree.Options{Backend: backend})
		must(t, err)
		spec, err := inner.FileBefore(t.Context(), "../envgen.yaml")
		want(t, "the spec", fmt.Sprintf("%s%v", spec, err), "spec\n<nil>")
		if _, err := inner.FileBefore(t.Context(), "cmd.go"); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("a new file was there before: %v", err)
		}
		want(t, "warnings", warnedOf(withSet(t, inner, func(change.Set) {}).Warnings), filepath.Join(inner.Dir(), "..", "envgen.yaml"))
		if diff := cmp.Diff(state, picture(t, filepath.Join(dir, ".git"))); diff != "" {
			t.Errorf("something was left behind:\n%s", diff)
		}
	})
}

func TestAShallowCloneIsToldWhatToFetch(t *testing.T) {
	eachBackend(t, func(t *testing.T, backend gitrepo.Backend) {
		dir := newRepo(t, "", diverged+`git clone -q --depth 1 --no-single-branch "file://$PWD" ../shallow`)
		for _, ref := range []string{"origin/main", "origin/unfetched"} {
			_, err := worktree.BeginAt(t.Context(), filepath.Join(dir, "..", "shallow"), ref, worktree.Options{Backend: backend})
			if err == nil || !strings.Contains(err.Error(), "git fetch --unshallow") {
				t.Errorf("%s: %v", ref, err)
			}
		}
	})
}

func TestAFingerprintFollowsTheContent(t *testing.T) {
	t.Parallel()
	dir := newRepo(t, "", "")
	phase := begin(t, dir, worktree.Options{})
	seen := map[string]string{}
	for _, step := range []struct{ work, sameAs string }{
		{"echo 1 > new", ""}, {"touch new main.go", "echo 1 > new"}, {"echo 2 > new", ""}, {"git add new", ""}, {"git commit -qm x", ""},
	} {
		shell(t, dir, step.work)
		sum := scanOf(t, phase).Fingerprint(t.Context())
		want(t, "the state after "+step.work+" is that after", seen[sum], step.sameAs)
		seen[sum] = step.work
	}
}
