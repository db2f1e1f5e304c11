package restore_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/envgen/envgen/internal/git/gitrepo"
	"github.com/envgen/envgen/internal/state"
	"github.com/envgen/envgen/internal/testing/repotest"
	"github.com/envgen/envgen/internal/worktree/author"
	"github.com/envgen/envgen/internal/worktree/disk"
	"github.com/envgen/envgen/internal/worktree/restore"
	"github.com/envgen/envgen/internal/worktree/scan"
)

func TestMain(m *testing.M) { repotest.Main(m) }

// worked takes a snapshot, does some work, and compares.
func worked(t *testing.T, dir, work string) *scan.Diff {
	t.Helper()
	folder, err := state.Of(dir)
	repotest.Must(t, err)
	snapshot, err := scan.Take(t.Context(), scan.Plan{Header: scan.Header{Dir: dir}, Folder: folder, Backend: gitrepo.Program{}})
	repotest.Must(t, err)
	m, err := snapshot.Load(t.Context())
	repotest.Must(t, err)
	repotest.Shell(t, dir, work)
	diff, err := scan.Compare(t.Context(), m, scan.Guard{}, nil)
	repotest.Must(t, err)
	t.Cleanup(diff.Close)
	return diff
}

func rescue(t *testing.T, diff *scan.Diff) []restore.Loss {
	t.Helper()
	losses, err := restore.NewRescuer(diff.Snapshot).Rescue(t.Context(), diff, author.Ask(nil, diff))
	repotest.Must(t, err)
	return losses
}

// described lists losses by path, each with the last word of its copy if it has one.
func described(t *testing.T, losses []restore.Loss) string {
	var all []string
	for _, loss := range losses {
		if loss.Kept == "" {
			all = append(all, loss.Path)
			continue
		}
		content, err := os.ReadFile(loss.Kept)
		repotest.Must(t, err)
		words := strings.Fields(string(content))
		all = append(all, loss.Path+"="+words[len(words)-1])
	}
	return strings.Join(all, " ")
}

const (
	// sized makes a sparse file of so many bytes.
	sized    = `sized() { dd if=/dev/zero of="$1" bs=1 count=1 seek="$2" 2> /dev/null; };`
	database = `(printf '\0'; seq 1000; echo rows) > dev.db;`
	stashed  = "echo mine >> main.go; echo note > notes; git stash -qu;"
)

func TestWhatIsGoneIsNamedAndKept(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ before, work, losses string }{
		"a clean":               {before: "echo A=1 > .env; mkdir build data; echo o | tee a.o > build/out; echo rows > data/db", work: "git clean -qfdx", losses: ".env=A=1 data/db=rows"},
		"an overwritten .env":   {before: "echo KEY=mine > .env", work: "echo PORT=1 > .env", losses: ".env=KEY=mine"},
		"a .env that grew":      {before: "echo KEY=mine > .env", work: "echo PORT=1 >> .env"},
		"a renamed ignored one": {before: "mkdir data; echo rows > data/db", work: "mv data/db data/db.old"},
		"one that moved along":  {before: "echo A=1 > docs/.env", work: "mv docs manual"},
		"a rewritten log":       {before: "mkdir data; echo old > data/log", work: "echo new > data/log"},
		"large ignored data":    {before: "mkdir data; sized data/a 5000000; sized data/b 5000000", work: "rm -r data", losses: "data"},
		"a huge file":           {before: "sized huge 270000000", work: "rm huge", losses: "huge"},
		"a huge file moved":     {before: "sized huge 270000000", work: "mv huge src"},

		"a dropped stash": {before: stashed, work: "git stash drop -q", losses: "main.go=mine notes=note"},
		"a popped stash":  {before: stashed, work: "git stash pop -q; echo more >> main.go"},
		"another on top":  {before: stashed, work: "echo x >> main.go; git stash -q"},
		"a pruned stash":  {before: stashed, work: "git stash clear; git gc -q --prune=now", losses: "."},

		"a database in use":    {before: database, work: "echo more >> dev.db; printf x | dd of=dev.db bs=1 seek=9 conv=notrunc 2> /dev/null"},
		"a database replaced":  {before: database, work: `printf '\0new' > dev.db`, losses: "dev.db=rows"},
		"a database reset":     {before: database + "commit; echo mine >> dev.db", work: "git checkout -q .", losses: "dev.db=mine"},
		"lines that were kept": {before: "echo mine >> main.go", work: "top main.go more"},
		"lines that were not":  {before: "echo mine >> main.go", work: "echo other > main.go", losses: "main.go=mine"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := repotest.New(t, "", sized+`printf 'data/\n*.o\n' >> .gitignore; commit;`+c.before)
			repotest.Want(t, "losses", described(t, rescue(t, worked(t, dir, c.work))), c.losses)
		})
	}
}

func TestALossIsKeptOnceAndOutlivesItsWorktree(t *testing.T) {
	t.Parallel()
	repo := repotest.New(t, "", "git worktree add -q ../linked")
	dir := filepath.Join(filepath.Dir(repo), "linked")
	var losses []restore.Loss
	for range 3 {
		repotest.Shell(t, dir, "echo mine > notes")
		losses = rescue(t, worked(t, dir, "rm notes"))
	}
	copies := repotest.Shell(t, repo, "git worktree remove ../linked; find .git -name '*.kept' | wc -l")
	repotest.Want(t, "copies", strings.TrimSpace(copies), "1")
	repotest.Want(t, "losses", described(t, losses), "notes=mine")
}

func TestAFileThatIsAlwaysRewrittenDoesNotFillTheDisk(t *testing.T) {
	t.Parallel()
	dir := repotest.New(t, "", "")
	var kept []bool
	for round := range 5 {
		repotest.Shell(t, dir, fmt.Sprintf(sized+"echo %d > dump; sized dump 6000000", round))
		work := `printf 'x\0' > dump`
		if round == 4 {
			work = "rm dump"
		}
		kept = append(kept, rescue(t, worked(t, dir, work))[0].Kept != "")
		repotest.Shell(t, dir, "rm -f dump")
	}
	repotest.Want(t, "kept", fmt.Sprint(kept), "[true true true false true]")
}

func TestRevert(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		before, work string
		// kept is how many things the revert must have set aside.
		kept int
	}{
		"an edit of a person's edit": {before: "echo mine >> main.go", work: "echo x > main.go", kept: 1},
		"a new folder":               {work: "mkdir -p a/b; echo x > a/b/c", kept: 1},
		"a deleted folder":           {before: "chmod 700 src", work: "rm -r src"},
		"a link in a folder's place": {work: "mv docs ../docs; ln -s ../docs docs", kept: 1},
		"a moved folder":             {before: "echo A=1 > docs/.env", work: "mv docs manual", kept: 1},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := repotest.New(t, "", c.before)
			original := repotest.Picture(t, dir)
			diff := worked(t, dir, c.work)
			journal := restore.NewJournal(diff.Snapshot)
			defer journal.Told()
			outcomes, stranded, err := restore.Revert(t.Context(), diff, diff.Changes(), func(string) bool { return true }, journal)
			repotest.Must(t, err)
			repotest.Want(t, "the files", fmt.Sprint(repotest.Picture(t, dir)), fmt.Sprint(original), outcomes, stranded)
			kept := slices.DeleteFunc(outcomes, func(outcome restore.Outcome) bool { return !disk.Exists(outcome.Kept) })
			repotest.Want(t, "set aside", fmt.Sprint(len(kept)), fmt.Sprint(c.kept), kept)
		})
	}
}
