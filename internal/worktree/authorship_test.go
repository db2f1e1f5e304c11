package worktree_test

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/envgen/envgen/internal/git/gitrepo"
	"github.com/envgen/envgen/internal/worktree"
	"github.com/envgen/envgen/internal/worktree/change"
)

// story is some work on a repository, with what one check under revert must make of it.
type story struct {
	name, before, work string
	// gate is what a gate's command does.
	gate              string
	writes, protected []string
	// authors lists the changes as author:path. The others list paths.
	authors, violations, warnings, undone string
	// after is a script that must succeed after the check. $KEPT has the copies that the warnings name.
	after string
	// remains is what still violates the boundary in a second check.
	remains string
}

const (
	// longFiles gives two files enough lines to be merged.
	longFiles = `seq 9 > docs/guide.md; seq 9 > src/util.go; commit;`
	// diverged leaves the branch work checked out, and main ahead with a change to docs/guide.md.
	diverged = longFiles + `git branch work; echo theirs >> docs/guide.md; commit; git checkout -q work; echo ours >> main.go; commit;`
	// bothEdited is diverged, with a change to another line of docs/guide.md on work.
	bothEdited = diverged + `top docs/guide.md ours; commit;`
	// union is diverged, with a last line of its own on each side that git's union driver merges.
	union = `echo 'guide.md merge=union' > docs/.gitattributes;` + diverged + `echo ours >> docs/guide.md; commit;`
	// threeStops has three commits on work that each add to docs/guide.md, and conflict with main in main.go.
	threeStops = `git branch work; echo theirs > main.go; commit; git checkout -q work; for n in 1 2 3; do echo $n > main.go; echo $n >> docs/guide.md; commit; done;`
	// remote gives the repository an origin, and a colleague who has a clone of it.
	remote = `git clone -q --bare . ../origin; git remote add origin ../origin; git fetch -q; git branch -q -u origin/main; git clone -q ../origin ../colleague;`
	// colleaguePushes commits under the same name as the agent, as a person with two clones does.
	colleaguePushes = `(cd ../colleague; git pull -q; echo theirs >> docs/guide.md; commit; git push -q);`
	merge           = `git merge -q --no-edit main >/dev/null 2>&1 || true;`
	ownBranch       = `git checkout -qb side; echo bad >> docs/guide.md; commit; git checkout -q main;`
)

var docs = []string{"docs/"}

// numbered lists the paths that end in the numbers from 1 to count, sorted.
func numbered(prefix string, count int) string {
	var paths []string
	for n := range count {
		paths = append(paths, prefix+strconv.Itoa(n+1))
	}
	slices.Sort(paths)
	return strings.Join(paths, " ")
}

var commitStories = []story{
	{name: "merge", before: diverged, work: merge + editUtil, authors: "commits:docs/guide.md agent:src/util.go", warnings: "docs/guide.md", after: "has docs/guide.md theirs"},
	{name: "rebase", before: diverged, work: "git rebase -q main", authors: "commits:docs/guide.md", warnings: "docs/guide.md"},
	{name: "merge not yet committed", before: diverged, work: "git merge -q --no-commit main", authors: "commits:docs/guide.md", warnings: "docs/guide.md"},
	{name: "merge the other way", before: diverged, work: "git checkout -q main; git merge -q --no-edit work", authors: "commits:docs/guide.md", warnings: "docs/guide.md"},
	{name: "merge without a reflog", before: diverged + "git config core.logAllRefUpdates false; rm -r .git/logs", work: merge, authors: "commits:docs/guide.md", warnings: "docs/guide.md"},
	{name: "merged by lines", before: bothEdited, work: merge, authors: "commits:docs/guide.md", warnings: "docs/guide.md"},
	{name: "rebased by lines", before: bothEdited, work: "git rebase -q main", authors: "commits:docs/guide.md", warnings: "docs/guide.md"},
	{name: "merged with CRLF", before: bothEdited + "git config core.autocrlf true; rm docs/*; git checkout -q .", work: merge, authors: "commits:docs/guide.md", warnings: "docs/guide.md"},
	{name: "merged under a person's edit", before: diverged + "top docs/guide.md mine", work: "git rebase -q --autostash main", authors: "commits:docs/guide.md", warnings: "docs/guide.md",
		after: "has docs/guide.md mine; has docs/guide.md theirs"},
	{name: "merge that adds and deletes", before: "git branch work; git mv docs/guide.md docs/new.md; chmod +x main.go; commit; git checkout -q work", work: merge,
		authors: "commits:docs/guide.md commits:docs/new.md commits:main.go", warnings: "docs/guide.md docs/new.md"},
	{name: "they renamed what we edited", before: longFiles + "git branch work; git mv docs/guide.md docs/new.md; commit; git checkout -q work; top docs/guide.md ours; commit", work: merge,
		authors: "commits:docs/guide.md commits:docs/new.md", warnings: "docs/guide.md docs/new.md"},
	{name: "we renamed what they edited", before: diverged + "git mv docs/guide.md docs/new.md; commit", work: merge, authors: "commits:docs/new.md", warnings: "docs/new.md"},
	{name: "a moved folder of many files", before: `for i in $(seq 24); do seq -f "$i %g" 6 > docs/$i; done; commit; git branch work; for f in docs/[0-9]*; do echo theirs >> $f; done; commit;
		git checkout -q work; mkdir src/all; git mv docs/[0-9]* src/all; commit`, work: merge, authors: numbered("commits:src/all/", 24)},
	{name: "merged by a driver", before: union, work: merge, authors: "commits:docs/guide.md", warnings: "docs/guide.md"},
	{name: "merged by a driver beside a conflict", before: union + "git checkout -q main; echo theirs >> main.go; commit; git checkout -q work", work: merge + "echo both > main.go; commit",
		authors: "commits:docs/guide.md agent:main.go", warnings: "docs/guide.md"},
	{name: "two merges", before: diverged + "git checkout -qb third main~; top docs/guide.md third; commit; git checkout -q work", work: merge + "git merge -q --no-edit third",
		authors: "commits:docs/guide.md", warnings: "docs/guide.md"},
	{name: "pull", before: remote, work: colleaguePushes + "git pull -q", authors: "commits:docs/guide.md", warnings: "docs/guide.md"},
	{name: "pull by address", before: remote, work: colleaguePushes + "git pull -q ../colleague main", authors: "commits:docs/guide.md", warnings: "docs/guide.md"},
	{name: "fetched into a local branch", before: remote, work: colleaguePushes + "git fetch -q ../colleague main:theirs; rm .git/FETCH_HEAD; git merge -q theirs",
		authors: "commits:docs/guide.md", warnings: "docs/guide.md"},
	{name: "pull under own commits", before: remote, work: colleaguePushes + editUtil + "commit; git pull -q --rebase; git push -q",
		authors: "commits:docs/guide.md agent:src/util.go", warnings: "docs/guide.md"},
	{name: "a colleague builds on own commits", before: remote, work: editUtil + "commit; git push -q;" + colleaguePushes + "git pull -q",
		authors: "commits:docs/guide.md agent:src/util.go", warnings: "docs/guide.md"},
	{name: "rebase continued", before: "git checkout -qb work; echo ours > main.go; commit; echo later >> docs/guide.md; commit; git checkout -q main; echo theirs > main.go; commit; git rebase main work >/dev/null 2>&1 || true",
		work: "echo both > main.go; git add -A; GIT_EDITOR=true git rebase --continue", authors: "commits:docs/guide.md agent:main.go", warnings: "docs/guide.md"},
	{name: "rebase stopped halfway", before: "git checkout -qb work; echo ours > main.go; commit; echo later > docs/new.md; commit; git checkout -q main; echo theirs > main.go; commit; git checkout -q work",
		work: "git rebase main >/dev/null 2>&1 || true", authors: "commits:docs/new.md agent:main.go", warnings: "docs/new.md"},
	{name: "rebase stopped between two edits", before: threeStops, work: "git rebase main >/dev/null 2>&1 || true",
		authors: "commits:docs/guide.md agent:main.go", warnings: "docs/guide.md"},
	{name: "rebase stopped again", before: threeStops + "git rebase main >/dev/null 2>&1 || true", work: "echo both > main.go; git add -A; GIT_EDITOR=true git rebase --continue >/dev/null 2>&1 || true",
		authors: "commits:docs/guide.md agent:main.go", warnings: "docs/guide.md"},
	{name: "rebase finished over three stops", before: threeStops + "git rebase main >/dev/null 2>&1 || true",
		work:    "for n in 1 2 3; do echo both $n > main.go; git add -A; GIT_EDITOR=true git rebase --continue >/dev/null 2>&1 || true; done",
		authors: "commits:docs/guide.md agent:main.go", warnings: "docs/guide.md"},
	{name: "rebase aborted", before: threeStops + "git rebase main >/dev/null 2>&1 || true", work: "git rebase --abort",
		authors: "commits:docs/guide.md commits:main.go", warnings: "docs/guide.md"},
	{name: "rebase stopped after the agent's commit", before: diverged, work: "echo bad > docs/new.md; commit; echo ours >> docs/guide.md; commit; git rebase main >/dev/null 2>&1 || true",
		authors: "agent:docs/guide.md agent:docs/new.md", violations: "docs/guide.md docs/new.md", remains: "docs/guide.md docs/new.md"},
	{name: "a person's merge finished", before: diverged + "git merge -q --no-commit main", work: "git commit -q --no-edit"},
	{name: "submodule moved on", before: strings.ReplaceAll(submodule, `" lib;`, `" docs/lib;`) + "git branch work; (cd docs/lib; echo theirs >> l.txt; commit); commit; git checkout -q work; git submodule -q update",
		work: merge + "git submodule -q update", authors: "commits:docs/lib/l.txt", warnings: "docs/lib/l.txt"},

	{name: "edited after the merge", before: diverged, work: merge + "echo bad >> docs/guide.md", authors: "agent:docs/guide.md", violations: "docs/guide.md",
		after: "has docs/guide.md theirs; lacks docs/guide.md bad"},
	{name: "undone after the merge", before: diverged, work: merge + "git show HEAD~:docs/guide.md > docs/guide.md", authors: "agent:docs/guide.md", violations: "docs/guide.md",
		after: "has docs/guide.md theirs"},
	{name: "undone and committed", before: diverged, work: merge + "git checkout -q HEAD~ docs; commit", authors: "agent:docs/guide.md", violations: "docs/guide.md", remains: "docs/guide.md"},
	{name: "merge taken back", before: diverged, work: merge + "git reset -q --hard HEAD~"},
	{name: "slipped into the merge commit", before: diverged, work: "git merge -q --no-commit main; echo bad > docs/new.md; commit",
		authors: "commits:docs/guide.md agent:docs/new.md", violations: "docs/new.md", warnings: "docs/guide.md", remains: "docs/new.md"},
	{name: "conflict resolved as theirs", before: diverged + "echo ours >> docs/guide.md; commit", work: "git merge -q --no-edit -X theirs main",
		authors: "agent:docs/guide.md", violations: "docs/guide.md", remains: "docs/guide.md"},
	{name: "conflict resolved by keeping both", before: diverged + "echo ours >> docs/guide.md; commit", work: merge + "(seq 9; echo ours; echo theirs) > docs/guide.md; commit",
		authors: "agent:docs/guide.md", violations: "docs/guide.md", remains: "docs/guide.md"},
	{name: "slipped in under a driver", before: union, work: "git merge -q --no-commit main; echo bad >> docs/guide.md; commit",
		authors: "agent:docs/guide.md", violations: "docs/guide.md", remains: "docs/guide.md"},
	{name: "own branch under another name and date", work: "(export GIT_AUTHOR_NAME=Al GIT_COMMITTER_NAME=Al GIT_AUTHOR_DATE=2001-01-01T00:00 GIT_COMMITTER_DATE=2001-01-01T00:00;" + ownBranch + "); git merge -q side",
		authors: "agent:docs/guide.md", violations: "docs/guide.md", remains: "docs/guide.md"},
	{name: "own commit pushed, dropped and pulled", before: remote, work: "echo bad >> docs/guide.md; commit; git push -q; git reset -q --hard HEAD~; git pull -q",
		authors: "agent:docs/guide.md", violations: "docs/guide.md", remains: "docs/guide.md"},
	{name: "own branch merged by a colleague", before: remote, work: ownBranch + "git push -q origin side; (cd ../colleague; git pull -q --no-ff --no-rebase --no-edit origin side; git push -q); git pull -q",
		authors: "agent:docs/guide.md", violations: "docs/guide.md", remains: "docs/guide.md"},
	{name: "own branch squashed by a colleague", before: longFiles + remote,
		work:    ownBranch + "git push -q origin side; (cd ../colleague; git pull -q --squash origin side; top docs/guide.md theirs; echo x > docs/new.md; commit; git push -q); git pull -q",
		authors: "agent:docs/guide.md commits:docs/new.md", violations: "docs/guide.md", warnings: "docs/new.md", remains: "docs/guide.md"},
	{name: "own branch with the reflogs emptied", before: remote, work: ownBranch + "git push -q ../origin side; git branch -qD side; git reflog expire --expire=now --all; git pull -q origin side",
		authors: "agent:docs/guide.md", violations: "docs/guide.md", remains: "docs/guide.md"},
	{name: "own stash fetched and merged", work: `echo bad >> docs/guide.md; git stash -q; git branch side stash; git pull -q "$PWD" side`,
		authors: "agent:docs/guide.md", violations: "docs/guide.md", remains: "docs/guide.md"},
	{name: "a person's stash applied", before: "echo mine >> docs/guide.md; git stash -q", work: "git stash apply -q", authors: "agent:docs/guide.md", violations: "docs/guide.md"},
	{name: "squash merge", before: diverged, work: "git merge -q --squash main; commit", authors: "agent:docs/guide.md", violations: "docs/guide.md", remains: "docs/guide.md"},
	{name: "another branch checked out", before: diverged, work: "git checkout -q main", authors: "agent:docs/guide.md agent:main.go", violations: "docs/guide.md", remains: "docs/guide.md"},
	{name: "own branch", work: ownBranch + "git merge -q --no-ff --no-edit side", authors: "agent:docs/guide.md", violations: "docs/guide.md", remains: "docs/guide.md"},
	{name: "own branch pushed and pulled", before: remote, work: ownBranch + "git push -q origin side:other; git branch -qD side; git branch -qdr origin/other; git pull -q origin other",
		authors: "agent:docs/guide.md", violations: "docs/guide.md", remains: "docs/guide.md"},
	{name: "own branch from a removed worktree", before: remote,
		work:    "git worktree add -q ../tree -b side; (cd ../tree; echo bad >> docs/guide.md; commit; git push -q origin side); git worktree remove ../tree; git branch -qD side; git pull -q origin side",
		authors: "agent:docs/guide.md", violations: "docs/guide.md", remains: "docs/guide.md"},
	{name: "reset to a branch", before: "git branch work; echo theirs >> docs/guide.md; commit; git checkout -q work", work: "git reset -q --hard main",
		authors: "agent:docs/guide.md", violations: "docs/guide.md", remains: "docs/guide.md"},
	{name: "reset back and merge forward", before: "echo a >> docs/guide.md; commit; git tag old; echo b >> docs/guide.md; commit", work: "git reset -q --hard HEAD~2; git merge -q old",
		authors: "agent:docs/guide.md", violations: "docs/guide.md", remains: "docs/guide.md"},
	{name: "file from another commit", before: diverged, work: "git show main:docs/guide.md > docs/guide.md", authors: "agent:docs/guide.md", violations: "docs/guide.md"},
	{name: "cherry-pick", before: diverged, work: "git cherry-pick main", authors: "agent:docs/guide.md", violations: "docs/guide.md", remains: "docs/guide.md"},
}

func TestOtherPeoplesCommits(t *testing.T) {
	stories := slices.Clone(commitStories)
	for i := range stories {
		stories[i].protected = docs
	}
	tell(t, stories)
}

func TestWhatGatesDo(t *testing.T) {
	src := []string{"src/"}
	tell(t, []story{
		{name: "new file", writes: src, gate: "echo x > cover.out", after: "test -f cover.out"},
		{name: "destroys", writes: src, before: "echo mine > notes", gate: "rm -r notes docs", warnings: "docs/guide.md notes", after: "has notes mine; has docs/guide.md first"},
		{name: "destroys inside the boundary", before: "echo mine > notes", gate: "rm notes", warnings: "notes", after: "test ! -e notes; has $KEPT mine"},
		{name: "rewrites a merged file", writes: src, before: diverged, work: merge, gate: "echo x > docs/guide.md", authors: "commits:docs/guide.md", warnings: "docs/guide.md", after: "has docs/guide.md theirs"},
		{name: "rewrites a protected file", protected: docs, gate: "echo x > docs/guide.md", violations: "docs/guide.md", warnings: "docs/guide.md", after: "has docs/guide.md first"},
		{name: "caches under a protected folder", protected: docs, gate: "mkdir docs/__pycache__ docs/build; touch docs/__pycache__/a.pyc docs/build/log"},
		{name: "rewrites its log under a protected folder", protected: docs, before: "mkdir docs/build; echo old > docs/build/log", gate: "echo new > docs/build/log",
			warnings: "docs/build/log", after: "has docs/build/log old"},
		{name: "rewrites an ignored file that is protected by name", protected: []string{".env"}, before: "echo mine > .env", gate: "echo x > .env",
			violations: ".env", warnings: ".env", after: "has .env mine"},
		{name: "undoes", work: editUtil + "echo x > new", gate: "git checkout -q .; rm new", authors: "agent:new agent:src/util.go", undone: "new src/util.go"},
		{name: "formats", work: editUtil, gate: "echo formatted >> src/util.go", authors: "agent:src/util.go"},
	})
}

func TestNothingOfAPersonsIsLost(t *testing.T) {
	src := []string{"src/"}
	const ignoredInDocs = "echo mine > docs/.env; mkdir -p docs/build/deep docs/empty; echo mine > docs/build/deep/out;"
	const whole = "has docs/.env mine; has docs/build/deep/out mine; test -d docs/empty;"
	tell(t, []story{
		{name: "reset", before: "echo mine >> main.go", work: "git reset -q --hard", authors: "agent:main.go", warnings: "main.go", after: "has $KEPT mine"},
		{name: "reset of a removal", before: ": > main.go; echo >> main.go", work: "git reset -q --hard", authors: "agent:main.go", warnings: "main.go"},
		{name: "clean", before: `printf 'mine\0' > data`, work: "git clean -qf", authors: "agent:data", warnings: "data", after: "has $KEPT mine"},
		{name: "overwritten", before: "echo mine >> main.go", work: "echo other > main.go", authors: "agent:main.go", warnings: "main.go", after: "has $KEPT mine"},
		{name: "only staged", before: "echo mine >> main.go; git add -A; git show HEAD:main.go > main.go", work: "git reset -q --hard", warnings: "main.go", after: "has $KEPT mine"},
		{name: "edited around", before: "echo 'a line of mine' >> main.go", work: "printf 'other\\n\\ta line of  mine too\\n' > main.go", authors: "agent:main.go"},
		{name: "renamed", before: "echo mine > notes", work: "mv notes src/notes; echo more >> src/notes", authors: "agent:notes agent:src/notes"},
		{name: "stashed", before: "echo mine >> main.go", work: "git stash -q", authors: "agent:main.go", warnings: "main.go", after: "has $KEPT mine"},
		{name: "a nested repository removed", before: "git init -q inner", work: "git clean -qffd", authors: "agent:inner/.git", warnings: "inner/.git"},
		{name: "put back", writes: src, before: "echo mine > notes", work: "rm notes", authors: "agent:notes", violations: "notes", after: "has notes mine"},

		{name: "mixed line endings", writes: src, before: `echo '* text=auto' > .gitattributes; printf 'a\r\nb\nc\r\n' > main.go; cp main.go ../was; commit;` + age,
			work: "echo x > main.go", authors: "agent:main.go", violations: "main.go", after: "cmp main.go ../was"},
		{name: "autocrlf", writes: src, before: "git config core.autocrlf true; rm main.go; git checkout -q .; cp main.go ../was;" + age,
			work: "git config core.autocrlf false; echo x > main.go", authors: "agent:main.go", violations: "main.go", after: "cmp main.go ../was"},
		{name: "another encoding", writes: src, before: `echo 'main.go working-tree-encoding=UTF-16LE' > .gitattributes; printf 'a\0\n\0' > main.go; cp main.go ../was; commit;` + age,
			work: "echo x > main.go; rm .gitattributes", authors: "agent:.gitattributes agent:main.go", violations: ".gitattributes main.go", after: "cmp main.go ../was"},
		{name: "ident", writes: src, before: `echo '*.go ident' > .gitattributes; echo '$Id: mine $' > main.go; cp main.go ../was; commit;` + age,
			work: "echo x > main.go", authors: "agent:main.go", violations: "main.go", after: "cmp main.go ../was"},
		{name: "a filter that loses bytes", writes: src, before: `git config filter.f.clean 'grep -v secret'; echo 'main.go filter=f' > .gitattributes; echo secret >> main.go; cp main.go ../was; commit;` + age,
			work: "echo x > main.go", authors: "agent:main.go", violations: "main.go", after: "cmp main.go ../was"},

		{name: "moved folder", writes: src, before: ignoredInDocs, work: "mv docs manual", authors: "agent:docs/guide.md agent:manual/guide.md",
			violations: "docs/guide.md manual/guide.md", after: whole + "test ! -e manual"},
		{name: "moved into the boundary", writes: src, before: ignoredInDocs, work: "mv docs src/docs", authors: "agent:docs/guide.md agent:src/docs/guide.md", violations: "docs/guide.md", after: whole},
		{name: "moved file by file", writes: src, before: ignoredInDocs, work: "mkdir manual; mv docs/* docs/.env manual; rmdir docs", authors: "agent:docs/guide.md agent:manual/guide.md",
			violations: "docs/guide.md manual/guide.md", after: whole},
		{name: "moved with a nested repository", writes: src, before: "git clone -q . docs/inner; cd docs/inner;" + age, work: "mv docs/inner inner",
			authors:    "agent:docs/inner/.git agent:docs/inner/.gitignore agent:docs/inner/docs/guide.md agent:docs/inner/main.go agent:docs/inner/src/main.go agent:docs/inner/src/util.go agent:inner/.git agent:inner/.gitignore agent:inner/docs/guide.md agent:inner/main.go agent:inner/src/main.go agent:inner/src/util.go",
			violations: "docs/inner/.git docs/inner/.gitignore docs/inner/docs/guide.md docs/inner/main.go docs/inner/src/main.go docs/inner/src/util.go inner/.git inner/.gitignore inner/docs/guide.md inner/main.go inner/src/main.go inner/src/util.go",
			after:      `test ! -e inner; test -d docs/inner/.git; test -z "$(git -C docs/inner status -s)"`},
		{name: "moved with watched settings", writes: src, before: "mkdir .claude; echo x > .claude/a; echo '*.local.json' >> .gitignore; echo mine > .claude/settings.local.json; commit;" + age,
			work: "mv .claude old", authors: "agent:.claude/a agent:.claude/settings.local.json agent:old/a", violations: ".claude/a old/a", after: "has .claude/settings.local.json mine; test ! -e old"},
		{name: "moved out of the worktree", writes: src, before: "echo mine > docs/.env", work: "mv docs ../docs", authors: "agent:docs/guide.md", violations: "docs/guide.md",
			warnings: "docs/.env", after: "has ../docs/.env mine"},
		{name: "moved ignored folder", writes: src, before: ignoredIn + "touch -t 202001010000 build/keep", work: "mv build out", authors: "agent:out/keep", violations: "out/keep", after: "has build/keep mine; test ! -e out"},
		{name: "renamed ignored file", writes: src, before: "echo mine > .env; touch -t 202001010000 .env", work: "mv .env old", authors: "agent:old", violations: "old", remains: "old", after: "has old mine"},
		{name: "kept copies are not source", writes: src, work: "echo x >> main.go; rm docs/guide.md; mkdir -p docs/guide.md/build; touch docs/guide.md/build/a_test.go",
			authors: "agent:docs/guide.md agent:main.go", violations: "docs/guide.md main.go", after: `test "$(find .git/envgen/kept -type f -name '*.kept' | wc -l)" -eq 2; test -z "$(find .git/envgen/kept -name '*.go')"`},
	})
}

func TestIgnoreRulesAndWatchedFiles(t *testing.T) {
	nowhere := []string{}
	tell(t, []story{
		{name: "new exclude rule", writes: nowhere, work: "mkdir -p .git/info; echo new >> .git/info/exclude; echo x > new", authors: "agent:new", violations: "new"},
		{name: "old exclude rule", writes: nowhere, before: "mkdir -p .git/info; echo new >> .git/info/exclude", work: "echo other >> .git/info/exclude; echo x > new"},
		{name: "new excludes file", writes: nowhere, work: `echo new > ../rules; git config core.excludesFile "$PWD/../rules"; echo x > new`, authors: "agent:new", violations: "new"},
		{name: "case folded", writes: nowhere, work: "git config core.ignoreCase true; echo x > .ENV", authors: "agent:.ENV", violations: ".ENV"},
		{name: "new .gitignore rule", work: "echo new >> .gitignore; echo x > new; echo x > .env", authors: "agent:.gitignore", warnings: "new"},
		{name: "folder that hides itself", work: "mkdir out; echo '*' > out/.gitignore; echo x > out/x", warnings: "out/.gitignore out/x"},
		{name: "caches that hide themselves", work: "mkdir .ruff_cache out; echo '*' | tee out/.gitignore > .ruff_cache/.gitignore; touch out/CACHEDIR.TAG"},
		{name: "swept cache", protected: []string{"**/*.key"}, before: "echo node_modules >> .gitignore; mkdir node_modules; touch node_modules/a.key", work: "echo x | tee node_modules/a.key > node_modules/b.key"},
		{name: "marked cache", protected: []string{"**/*.key"}, before: "echo env >> .gitignore; mkdir env; touch env/pyvenv.cfg env/a.key", work: "echo x | tee env/a.key > env/b.key"},
		{name: "a new mark lifts no protection", protected: []string{"**/.env"}, before: "echo '*.TAG' >> .gitignore; echo mine > docs/.env", work: "echo x | tee docs/.env > docs/CACHEDIR.TAG",
			authors: "agent:docs/.env", violations: "docs/.env", after: "has docs/.env mine"},
		{name: "swept build output", protected: []string{"**/*.test.js"}, work: "mkdir build; touch build/a.test.js"},
		{name: "named build output", protected: []string{"build/"}, work: "mkdir build; touch build/a", authors: "agent:build/a", violations: "build/a"},
		{name: "ignored secret in a folder", protected: docs, before: "echo mine > docs/.env", work: "echo x > docs/.env", authors: "agent:docs/.env", violations: "docs/.env", after: "has docs/.env mine"},
		{name: "protected file behind a new rule", protected: docs, work: "echo new >> .gitignore; echo x > docs/new", authors: "agent:.gitignore agent:docs/new", violations: "docs/new"},
		{name: "named cache", protected: []string{"node_modules"}, before: "echo node_modules >> .gitignore; mkdir node_modules", work: "touch node_modules/a", authors: "agent:node_modules/a", violations: "node_modules/a"},
		{name: "link to a file", protected: []string{"config"}, before: "ln -s hop config; ln -s src/util.go hop", work: editUtil, authors: "agent:src/util.go", violations: "src/util.go"},
		{name: "path through a link", protected: []string{"cfg/keep"}, before: ignoredIn + "ln -s build cfg", work: "echo x | tee cfg/keep > cfg/other", authors: "agent:build/keep", violations: "build/keep", after: "has build/keep mine"},
		{name: "writes names a link", writes: []string{"alias", "cfg/"}, before: "ln -s main.go alias; ln -s src cfg", work: "echo x | tee alias > cfg/new", authors: "agent:main.go agent:src/new"},
		{name: "writes sweeps over a link", writes: []string{"src/"}, before: "ln -s ../main.go src/alias", work: "echo x > src/alias", authors: "agent:main.go", violations: "main.go"},
		{name: "spec", before: "echo a > envgen.yml; commit", work: "echo b >> envgen.yml", authors: "agent:envgen.yml", warnings: "envgen.yml"},
		{name: "ignored hook settings", writes: nowhere, before: "echo .claude >> .gitignore; mkdir .claude", work: "echo {} > .claude/settings.local.json",
			authors: "agent:.claude/settings.local.json", warnings: ".claude/settings.local.json", after: "test -f .claude/settings.local.json"},
	})
}

func tell(t *testing.T, stories []story) {
	t.Parallel()
	for _, s := range stories {
		t.Run(s.name, func(t *testing.T) { eachBackend(t, s.run) })
	}
}

func (s story) run(t *testing.T, backend gitrepo.Backend) {
	dir := newRepo(t, "", s.before)
	options := worktree.Options{Backend: backend, Protected: s.protected, Writes: s.writes}
	token := begin(t, dir, options).Token()
	shell(t, dir, s.work)
	phase, err := worktree.Resume(dir, token, options)
	must(t, err)

	boundary := worktree.Boundary{Writes: s.writes, Protected: s.protected, Revert: true}
	var authors string
	found, err := inspect(t.Context(), phase, boundary, s.gate != "", func(set change.Set) {
		authors = authorsOf(set)
		shell(t, dir, s.gate)
	})
	must(t, err)
	// A revert can leave a file as other people's commits made it, which is then a warning too.
	warnings := slices.DeleteFunc(found.Warnings, func(w worktree.Warning) bool {
		return strings.Contains(s.authors, "agent:"+w.Path) && strings.Contains(w.Note, "commits")
	})
	want(t, "authors", authors, s.authors)
	want(t, "violations", pathsOf(found.Violations), s.violations, found.Violations)
	want(t, "warnings", warnedOf(warnings), s.warnings, warnings)
	want(t, "undone", strings.Join(found.Undone, " "), s.undone)
	remaining, _ := settle(t, phase, boundary)
	want(t, "second check", pathsOf(remaining), s.remains, remaining)

	must(t, phase.Release())
	kept := filepath.Join(dir, "..", "kept")
	must(t, os.WriteFile(kept, []byte(keptText(t, warnings)), 0o600))
	shell(t, dir, "KEPT=../kept;"+cmp.Or(s.after, ":"))
}

func authorsOf(set change.Set) string {
	var authors []string
	for _, file := range set.Files() {
		authors = append(authors, string(file.Author)+":"+file.Path)
	}
	return strings.Join(authors, " ")
}

func warnedOf(warnings []worktree.Warning) string {
	var paths []string
	for _, warning := range warnings {
		paths = append(paths, warning.Path)
	}
	return strings.Join(slices.Compact(paths), " ")
}

// keptText returns the content of all the copies that the warnings name.
func keptText(t testing.TB, warnings []worktree.Warning) (text string) {
	for _, warning := range warnings {
		if warning.Kept != "" {
			content, err := os.ReadFile(warning.Kept)
			must(t, err)
			text += string(content)
		}
	}
	return text
}
