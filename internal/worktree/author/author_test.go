package author_test

import (
	"fmt"
	"maps"
	"strings"
	"testing"
	"time"

	"github.com/envgen/envgen/internal/git/gitrepo"
	"github.com/envgen/envgen/internal/state"
	"github.com/envgen/envgen/internal/testing/repotest"
	"github.com/envgen/envgen/internal/worktree/author"
	"github.com/envgen/envgen/internal/worktree/change"
	"github.com/envgen/envgen/internal/worktree/disk"
	"github.com/envgen/envgen/internal/worktree/scan"
)

func TestMain(m *testing.M) { repotest.Main(m) }

// compared takes a snapshot of a new repository, does some work there, and compares.
func compared(t *testing.T, before, work string) *scan.Diff {
	t.Helper()
	// The pauses keep the scripts apart on the file system's clock.
	dir := repotest.New(t, "", before+"\nsleep 0.02")
	plan := scan.Plan{Header: scan.Header{Dir: dir}, Folder: state.Folder(t.TempDir()), Backend: gitrepo.Program{}}
	snapshot, err := scan.Take(t.Context(), plan)
	repotest.Must(t, err)
	m, err := snapshot.Load(t.Context())
	repotest.Must(t, err)
	repotest.Shell(t, dir, "pause() { sleep 0.04; };"+work)
	diff, err := scan.Compare(t.Context(), m, scan.Guard{}, nil)
	repotest.Must(t, err)
	t.Cleanup(diff.Close)
	return diff
}

func TestExplain(t *testing.T) {
	t.Parallel()
	const side = "git checkout -qb side; echo theirs >> main.go; commit; git checkout -q main"
	for name, c := range map[string]struct {
		before, work, changes string
		sideIsOwn             bool
	}{
		"a merge":                 {before: side, work: "git merge -q side", changes: "commits: main.go modified"},
		"an edit after it":        {before: side, work: "git merge -q side; echo x >> main.go", changes: "agent: main.go modified"},
		"a merge of its own work": {before: side, work: "git merge -q side", sideIsOwn: true, changes: "agent: main.go modified and committed"},
		"a cherry-pick":           {before: side, work: "git cherry-pick side", changes: "agent: main.go modified and committed"},
		"only staged":             {work: "echo x >> main.go; git add -A; git show HEAD:main.go > main.go", changes: "agent: main.go a change to it is staged"},
		"a person's edit, staged": {before: "echo mine >> main.go", work: "git add -A"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			diff := compared(t, c.before, c.work)
			own := map[string]bool{diff.Now.Repos[0].Head: c.sideIsOwn}
			maps.DeleteFunc(own, func(_ string, isOwn bool) bool { return !isOwn })
			repotest.Must(t, author.Explain(t.Context(), diff, author.Ledger{}, own))
			var changes []string
			for _, changed := range diff.Changes() {
				changes = append(changes, fmt.Sprintf("%s: %s %s", changed.Author, changed.Path, changed.Describe()))
			}
			repotest.Want(t, "changes", strings.Join(changes, ", "), c.changes)
		})
	}
}

// listener is a witness that keeps what it was asked.
type listener map[string]change.Event

func (l listener) Author(event change.Event) change.Author {
	l[event.Path] = event
	return change.Unknown
}

func TestDating(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		before, work, path string
		// by is the file or folder whose ctime must date the change.
		by          string
		gone, vague bool
	}{
		"an edit with a forged time": {work: "echo x >> main.go; touch -t 202001010000 main.go", path: "main.go", by: "main.go"},
		"a deletion":                 {work: "rm src/util.go; pause; echo x >> src/main.go", path: "src/util.go", by: "src", gone: true},
		"after a new file":           {work: ": > src/new; pause; rm src/util.go", path: "src/util.go", by: "src", gone: true},
		"before a new file":          {work: "rm src/util.go; pause; : > src/new", path: "src/util.go", by: "src", gone: true, vague: true},
		"before a new cache":         {work: "rm src/util.go; pause; mkdir src/build; pause; : > src/build/a", path: "src/util.go", by: "src", gone: true, vague: true},
		"before an editor's save":    {work: "rm src/util.go; pause; cp src/main.go saved; mv saved src/main.go", path: "src/util.go", by: "src", gone: true, vague: true},
		"a rename":                   {work: "mv src/util.go src/new", path: "src/util.go", by: "src", gone: true},
		"a whole folder":             {work: "rm -r src; git status > /dev/null", path: "src/util.go", by: ".", gone: true},
		"a folder that moved away":   {work: "mv src lib", path: "src/util.go", by: ".", gone: true},
		"a folder that came":         {before: "mkdir src/deep; : > src/deep/a", work: "mv src lib", path: "lib/deep/a", by: "lib"},
		"only in the index":          {work: "echo x >> main.go; git add -A; git show HEAD:main.go > main.go", path: "main.go", by: ".git/index", vague: true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			diff := compared(t, c.before, c.work)
			repotest.Must(t, author.Explain(t.Context(), diff, author.Ledger{}, nil))
			asked := listener{}
			author.Ask(asked, diff).Apply(t.Context(), nil)
			stamp, err := disk.Lstat(diff.Then.Abs(c.by))
			repotest.Must(t, err)
			wanted := change.Event{
				Path: diff.Then.Abs(c.path), Since: time.Unix(0, diff.Then.Began), At: time.Unix(0, stamp.CTime),
				Gone: c.gone, Vague: c.vague,
			}
			if got := asked[wanted.Path]; got != wanted {
				t.Errorf("got %+v\nwant %+v", got, wanted)
			}
		})
	}
}
