package worktree_test

import (
	"cmp"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"

	"github.com/envgen/envgen/internal/git/gitrepo"
	"github.com/envgen/envgen/internal/git/gogit"
	"github.com/envgen/envgen/internal/worktree"
)

const (
	submodule = `git init -q ../lib; (cd ../lib; echo l > l.txt; echo '*.o' > .gitignore; git add .; git commit -qm l)
git -c protocol.file.allow=always submodule -q add "$PWD/../lib" lib; git commit -qm lib;`
	conflict = `git checkout -qb other; echo theirs > main.go; git commit -qam theirs; git checkout -q main
echo ours > main.go; git commit -qam ours; git merge -q other >/dev/null 2>&1 || true;`
	// age makes the index vouch for the tracked files.
	age       = `git ls-files -z | xargs -0 touch -h -t 202001010000; git add -u;`
	crlf      = `git config core.autocrlf true; rm src/util.go; git checkout -q .;` + age
	lfsLike   = `git config filter.big.clean 'sed s/^xxxx//'; git config filter.big.smudge 'sed s/^/xxxx/'; echo '*.bin filter=big' > .gitattributes; echo xxxxdata > a.bin; git add -A; git commit -qm bin;` + age
	prune     = `git reflog expire --expire=now --all; git gc -q --prune=now;`
	editUtil  = `echo more >> src/util.go;`
	sameSize  = `echo "FIRST src/util.go" > src/util.go; touch -t 202001010000 src/util.go;`
	ignoredIn = `mkdir build; echo mine > build/keep;`
)

// scenario is some work on a repository. Its test checks the changed set, then that a read-only
// revert gives back the files of the snapshot, and that neither touched git's own state.
type scenario struct {
	name, init, before, dir, work string
	protected                     []string
	// changed is what diff_matches_claims wants named, and remains what still violates after the revert.
	changed, remains string
	// unseen are the files that differ after the revert, being out of sight or lost.
	unseen string
	// gitOnly is for what go-git must refuse, and needsFilter for what it cannot revert.
	gitOnly, needsFilter bool
}

var scenarios = []scenario{
	{name: "nothing"},
	{name: "edit", work: editUtil, changed: "src/util.go"},
	{name: "same size and time", work: sameSize, changed: "src/util.go"},
	{name: "touched", work: "touch src/util.go"},
	{name: "edited and restored", work: editUtil + "git checkout -q src/util.go"},
	{name: "dirty before", before: "echo mine >> main.go; echo mine > notes; rm src/main.go", work: editUtil, changed: "src/util.go"},
	{name: "dirty and edited again", before: "echo mine >> main.go; echo mine > notes", work: "echo x > main.go; rm notes", changed: "main.go notes"},
	{name: "a person's edit thrown away", before: "echo mine >> main.go; rm src/main.go", work: "git checkout -q .", changed: "main.go src/main.go"},
	{name: "a person's edit stashed", before: "echo mine >> main.go", work: "git stash -q", changed: "main.go"},
	{name: "a person's work committed", before: "echo mine >> main.go; echo mine > notes; rm src/main.go", work: "git add -A; git commit -qm all"},
	{name: "a person's work unstaged", before: "echo a >> main.go; echo n > notes; git add -A; echo b >> main.go", work: "git reset -q"},
	{name: "a person's file marked to add", before: "echo mine > notes", work: "git add -N ."},
	{name: "deleted folder", before: "chmod 700 src; chmod 600 src/util.go", work: "rm -r src", changed: "src/main.go src/util.go"},
	{name: "new folder", work: "mkdir -p a/b; echo x > a/b/x; : > a/empty", changed: "a/b/x a/empty"},
	{name: "mode", work: "chmod +x main.go", changed: "main.go"},
	{name: "odd names", work: `echo x > ':(glob)*'; echo x > -rf; echo x > 'é[1]{a}'`, changed: `-rf :(glob)* é[1]{a}`},

	{name: "staged", work: editUtil + "git add -A", changed: "src/util.go", remains: "src/util.go"},
	{name: "committed", work: editUtil + "git commit -qam x", changed: "src/util.go", remains: "src/util.go"},
	{name: "committed and restored on disk", work: editUtil + "git commit -qam x; git checkout -q HEAD~ src/util.go", changed: "src/util.go", remains: "src/util.go"},
	{name: "committed and reverted", work: editUtil + "git commit -qam x; git revert --no-edit HEAD"},
	{name: "deletion committed", work: "git rm -q main.go; git commit -qm x", changed: "main.go", remains: "main.go"},
	{name: "renamed", work: "git mv main.go cmd.go", changed: "cmd.go main.go", remains: "cmd.go main.go"},
	{name: "untracked but kept", work: "git rm -q --cached main.go", remains: "main.go"},
	{name: "staged before and pruned", before: "echo mine >> main.go;" + age, work: "git reset -q --hard;" + prune, changed: "main.go"},
	{name: "history amended and pruned", work: "git commit -q --amend -m other;" + prune + editUtil, changed: "src/util.go"},
	{name: "index deleted", work: "rm .git/index;" + editUtil, changed: "src/util.go", remains: ".gitignore docs/guide.md main.go src/main.go src/util.go"},
	{name: "unborn HEAD", before: "rm -rf .git; git init -q .; git add main.go", work: editUtil + "echo x > new", changed: "new src/util.go"},
	{name: "first commit", before: "rm -rf .git; git init -q .", work: "git add -A; git commit -qm first"},
	{name: "conflict left alone", before: conflict, work: editUtil, changed: "src/util.go"},
	{name: "conflict resolved", before: conflict, work: "echo both > main.go", changed: "main.go"},

	{name: "assume-unchanged", work: "git update-index --assume-unchanged src/util.go;" + editUtil, changed: "src/util.go"},
	{name: "skip-worktree over a person's edit", before: "git update-index --skip-worktree main.go; echo mine >> main.go", work: "echo x > main.go", changed: "main.go"},
	{name: "skip-worktree and deleted", work: "git update-index --skip-worktree main.go; rm main.go", changed: "main.go"},
	{name: "settings that blind git", work: "git config core.fileMode false; git config core.trustctime false; git config core.ignoreStat true; chmod +x main.go;" + sameSize, changed: "main.go src/util.go"},
	{name: "a filter that blinds git", work: "git config filter.f.clean 'git show HEAD:%f'; mkdir -p .git/info; echo '* filter=f' > .git/info/attributes;" + sameSize, changed: "src/util.go"},
	{name: "fsmonitor is not run", work: `git config core.fsmonitor 'touch ran;:';` + editUtil, changed: "src/util.go"},
	{name: "core.worktree elsewhere", work: `mkdir ../other; git config core.worktree "$PWD/../other"; echo x > new`, changed: "new"},

	{name: "file to link", work: "ln -sf ../main.go src/util.go", changed: "src/util.go"},
	{name: "link retargeted", before: "ln -s main.go a; git add a; git commit -qm a; ln -s src b;" + age, work: "rm a b; ln -s docs a; echo x > b", changed: "a b"},
	{name: "file to folder", work: "rm main.go; mkdir -p main.go/build; echo x > main.go/x; echo o > main.go/build/o", changed: "main.go main.go/x"},
	{name: "folder to file", work: "rm -r docs; echo x > docs", changed: "docs docs/guide.md"},
	{name: "folder to link", work: "mv docs ../moved; ln -s ../moved docs", changed: "docs docs/guide.md"},
	{name: "file to FIFO", work: "rm main.go; mkfifo main.go pipe", changed: "main.go"},
	{name: "FIFO before", before: "mkfifo pipe"},

	{name: "ignored", before: ignoredIn, work: "echo x > build/out; echo x > build/keep", unseen: "build/keep build/out"},
	{name: "cache that ignores itself", work: "mkdir .cache; echo '*' > .cache/.gitignore; echo c > .cache/c", unseen: ".cache/.gitignore .cache/c"},
	{name: "hidden by a new rule", work: "echo hidden >> .gitignore; echo x > hidden", changed: ".gitignore"},
	{name: "watched stays watched", before: "echo mine > notes", work: "echo notes >> .gitignore; echo x > notes", changed: ".gitignore notes"},
	{name: "ignored is never new", before: ignoredIn, work: ": > .gitignore; echo x > build/keep; echo x > build/new", changed: ".gitignore build/new", unseen: "build/keep"},
	{name: "ignored file committed", before: ignoredIn, work: "git add -f build; git commit -qm x", remains: "build/keep"},
	{name: "added by force", work: "mkdir build; echo x > build/x; git add -f build", changed: "build/x", remains: "build/x"},
	{name: "tracked though ignored", before: ignoredIn + "git add -f build; git commit -qm x", work: "echo x > build/keep", changed: "build/keep"},
	{name: "protected and ignored", protected: []string{".env", "**/*.key"}, before: "echo keys >> .gitignore; mkdir keys; echo A=1 > .env; chmod 600 .env; echo k > keys/a.key",
		work: "echo A=2 > .env; mv keys/a.key keys/b.key", changed: ".env keys/a.key keys/b.key"},

	{name: "CRLF touched", before: crlf, work: "touch src/util.go"},
	{name: "CRLF edited", before: crlf, work: "git config core.autocrlf false;" + editUtil, changed: "src/util.go"},
	{name: "CRLF turned to LF", before: crlf, work: "echo 'first src/util.go' > src/util.go", changed: "src/util.go"},
	{name: "LF under autocrlf", before: "git config core.autocrlf true", work: editUtil, changed: "src/util.go"},
	{name: "a person's CRLF edit committed", before: crlf + `printf 'mine\r\n' >> src/util.go`, work: "git commit -qam x"},
	{name: "filtered and touched", before: lfsLike, work: "touch a.bin", needsFilter: true},
	{name: "filtered and edited", before: lfsLike, work: "echo xxxxDATA > a.bin", changed: "a.bin", needsFilter: true},

	{name: "subfolder", dir: "src", before: "echo '*.o' >> .gitignore", work: "echo x >> util.go; echo x > new; echo o > a.o; echo x > ../main.go; git add ../main.go", changed: "new util.go", unseen: "a.o"},
	{name: "linked worktree", before: "git worktree add -q ../tree -b work", dir: "../tree", work: editUtil + "git commit -qam x", changed: "src/util.go", remains: "src/util.go"},
	{name: "shared clone", before: "git clone -q --shared . ../clone; cd ../clone;" + age, dir: "../clone", work: editUtil, changed: "src/util.go"},
	{name: "packed and index version 4", before: "git gc -q; git update-index --index-version 4", work: editUtil, changed: "src/util.go"},
	{name: "sparse checkout", before: "git sparse-checkout set src", work: editUtil + "mkdir docs; echo x > docs/guide.md", changed: "docs/guide.md src/util.go"},
	{name: "sparse checkout widened", before: "git sparse-checkout set src", work: "git sparse-checkout disable", unseen: "docs/guide.md"},
	{name: "sparse index", before: "git sparse-checkout set --sparse-index src", work: editUtil, changed: "src/util.go", gitOnly: true},
	{name: "split index", before: "git update-index --split-index", work: editUtil, changed: "src/util.go", gitOnly: true},
	{name: "SHA-256", init: "--object-format=sha256", before: "echo mine >> main.go", work: editUtil + "touch src/main.go; git add main.go", changed: "src/util.go", gitOnly: true},

	{name: "submodule left alone", before: submodule + "echo mine >> lib/l.txt"},
	{name: "submodule edited", before: submodule, work: "echo x >> lib/l.txt; echo x > lib/new; echo o > lib/a.o", changed: "lib/l.txt lib/new", unseen: "lib/a.o"},
	{name: "submodule committed", before: submodule, work: "(cd lib; echo x >> l.txt; git commit -qam x); git add lib", changed: "lib/l.txt", remains: "lib lib/l.txt"},
	{name: "submodule deleted", before: submodule, work: "rm -rf lib", changed: "lib/.gitignore lib/l.txt"},
	{name: "submodule not checked out", before: submodule + "git submodule -q deinit lib", work: "echo x > lib/new", changed: "lib/new"},
	{name: "nested repository", before: "git clone -q . inner", work: "echo x >> inner/main.go; echo x > inner/.env", changed: "inner/main.go", unseen: "inner/.env"},
	{name: "new nested repository", work: "git init -q inner; echo x > inner/a", changed: "inner/a"},
	{name: "git init in a tracked folder", work: "git init -q src; echo '*' > src/.git/info/exclude; echo x > src/new", changed: "src/new"},
}

func TestScenarios(t *testing.T) {
	t.Parallel()
	for _, s := range scenarios {
		t.Run(s.name, func(t *testing.T) { eachBackend(t, s.run) })
	}
}

func (s scenario) run(t *testing.T, backend gitrepo.Backend) {
	if s.needsFilter && backend == goGit {
		t.Skip("go-git runs no filters")
	}
	repo := newRepo(t, s.init, s.before)
	dir := filepath.Join(repo, cmp.Or(s.dir, "."))
	options := worktree.Options{Backend: backend, Protected: s.protected}
	original, state := picture(t, dir), gitState(t, repo)
	phase, err := worktree.Begin(t.Context(), dir, options)
	if s.gitOnly && backend == goGit {
		if !errors.Is(err, gogit.ErrUnreadable) {
			t.Fatalf("go-git must say that it cannot read this; got %v", err)
		}
		return
	}
	must(t, err)
	if diff := gocmp.Diff(state, gitState(t, repo)); diff != "" {
		t.Errorf("the snapshot wrote to the repository:\n%s", diff)
	}

	shell(t, dir, s.work)
	state = gitState(t, repo)
	phase, err = worktree.Resume(dir, phase.Token(), options)
	must(t, err)
	changed := scanOf(t, phase).Changed()
	if got := strings.Join(changed, " "); got != s.changed {
		t.Errorf("changed: %q, want %q", got, s.changed)
	}

	readOnly := worktree.Boundary{Writes: []string{}, Revert: true}
	violations, _ := settle(t, phase, readOnly)
	if got := strings.Join(differences(original, picture(t, dir)), " "); got != s.unseen {
		t.Errorf("after the revert %q differ, want %q\n%+v", got, s.unseen, violations)
	}
	if diff := gocmp.Diff(state, gitState(t, repo)); diff != "" {
		t.Errorf("the check wrote to the repository:\n%s", diff)
	}
	remaining, _ := settle(t, phase, readOnly)
	if got := pathsOf(remaining); got != s.remains {
		t.Errorf("%q still violate, want %q\n%+v", got, s.remains, remaining)
	}
}

func differences(a, b map[string]string) []string {
	paths := []string{}
	for _, files := range []map[string]string{a, b} {
		for path := range files {
			if a[path] != b[path] {
				paths = append(paths, path)
			}
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

func pathsOf(violations []worktree.Violation) string {
	paths := make([]string, len(violations))
	for i, violation := range violations {
		paths[i] = violation.Path
	}
	return strings.Join(paths, " ")
}
