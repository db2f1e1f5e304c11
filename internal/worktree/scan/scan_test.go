package scan_test

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/envgen/envgen/internal/git/gitrepo"
	"github.com/envgen/envgen/internal/state"
	"github.com/envgen/envgen/internal/testing/repotest"
	"github.com/envgen/envgen/internal/worktree/scan"
)

func TestMain(m *testing.M) { repotest.Main(m) }

func planFor(t *testing.T, dir string, backend gitrepo.Backend) scan.Plan {
	return scan.Plan{Header: scan.Header{Dir: dir}, Folder: state.Folder(t.TempDir()), Backend: backend}
}

// take returns the manifest of a new snapshot, as another process reads it.
func take(t *testing.T, plan scan.Plan) (*scan.Snapshot, *scan.Manifest) {
	t.Helper()
	taken, err := scan.Take(t.Context(), plan)
	repotest.Must(t, err)
	snapshot, err := scan.Open(plan.Folder, taken.Token(), plan.Backend)
	repotest.Must(t, err)
	m, err := snapshot.Load(t.Context())
	repotest.Must(t, err)
	return snapshot, m
}

func TestCompare(t *testing.T) {
	t.Parallel()
	const linked = "git worktree add -q .trees/other -b other;"
	for name, c := range map[string]struct{ before, work, changes string }{
		"touched":            {work: "touch main.go"},
		"each way to change": {work: "echo x >> main.go; chmod +x src/main.go; rm src/util.go; : > new", changes: "main.go modified, new added, src/main.go mode changed, src/util.go deleted"},
		"same size and time": {work: "echo 'FIRST main.go' > main.go; touch -t 202001010000 main.go", changes: "main.go modified"},
		"dirty and left":     {before: "echo x >> main.go; echo x > notes", work: "commit"},
		"ignored":            {work: "mkdir build; echo x | tee .env > build/out"},

		"a new linked worktree":       {work: linked},
		"work in a linked worktree":   {before: linked, work: "echo x | tee .trees/other/new >> .trees/other/main.go; echo x > .trees/mine", changes: ".trees/mine added"},
		"a linked worktree removed":   {before: linked, work: "git worktree remove .trees/other"},
		"a folder that poses as one":  {before: linked, work: "cp .trees/other/.git src; echo x >> src/util.go", changes: "src/.git added, src/util.go modified"},
		"a clone is not one of those": {work: "git init -q inner; echo x > inner/a", changes: "inner/.git added, inner/a added"},
	} {
		t.Run(name, func(t *testing.T) {
			repotest.EachBackend(t, func(t *testing.T, backend gitrepo.Backend) {
				dir := repotest.New(t, "", c.before)
				_, m := take(t, planFor(t, dir, backend))
				repotest.Shell(t, dir, c.work)
				diff, err := scan.Compare(t.Context(), m, scan.Guard{}, nil)
				repotest.Must(t, err)
				defer diff.Close()
				var changes []string
				for _, changed := range diff.Changes() {
					changes = append(changes, changed.Path+" "+changed.Describe())
				}
				repotest.Want(t, "changes", strings.Join(changes, ", "), c.changes)
			})
		})
	}
}

func TestASecondComparisonSeesWhatCameSinceTheFirst(t *testing.T) {
	t.Parallel()
	// The pause lets the folders settle, so that their listings are used again.
	dir := repotest.New(t, "", "mkdir build empty; echo x | tee build/out > src/.env; sleep 2.1")
	_, m := take(t, planFor(t, dir, gitrepo.Program{}))
	var last *scan.Present
	for _, step := range []struct{ work, changed string }{
		{":", ""},
		{"echo x >> src/util.go", "src/util.go"},
		{": > empty/new; : > docs/new; git add docs", "docs/new empty/new src/util.go"},
	} {
		repotest.Shell(t, dir, step.work)
		diff, err := scan.Compare(t.Context(), m, scan.Guard{}, last)
		repotest.Must(t, err)
		defer diff.Close()
		last = diff.Now
		repotest.Want(t, "changed", strings.Join(slices.Sorted(diff.Paths()), " "), step.changed)
		repotest.Want(t, "gone", fmt.Sprint(diff.IgnoredGone, len(last.EnvFiles())), "map[] 1")
	}
	if !last.Tracks("docs/new") {
		t.Error("the index was not read again")
	}
}

func TestSparesAndEnvFiles(t *testing.T) {
	t.Parallel()
	dir := repotest.New(t, "", `printf 'data/\nnode_modules/\n*.o\n*.db\n' >> .gitignore; mkdir -p build data node_modules/a
		echo x | tee .env build/.env build/out node_modules/a/.env src/a.o src/dev.db data/rows .env.example > prod.env
		dd if=/dev/zero of=data/big bs=1 count=1 seek=5000000 2> /dev/null`)
	snapshot, m := take(t, planFor(t, dir, gitrepo.Program{}))
	var spares []string
	for _, path := range slices.Sorted(maps.Keys(m.Spares)) {
		spares = append(spares, fmt.Sprint(path, ":", m.Spares[path].Part != ""))
	}
	repotest.Want(t, "spares", strings.Join(spares, " "), ".env:true build/.env:true data/big:false data/rows:true src/dev.db:true")
	envFiles := strings.ReplaceAll(strings.Join(snapshot.EnvFiles, " "), dir+"/", "")
	repotest.Want(t, ".env files", envFiles, ".env build/.env prod.env")
}

func TestContentFollowsTheFilesAlone(t *testing.T) {
	repotest.EachBackend(t, func(t *testing.T, backend gitrepo.Backend) {
		dir := repotest.New(t, "", "git config core.autocrlf true; git config core.safecrlf false")
		plan := planFor(t, dir, backend)
		_, m := take(t, plan)
		last := ""
		for _, step := range []struct {
			work    string
			changes bool
		}{
			{":", true}, {"touch main.go; echo x > .env", false}, {`printf 'a\r\n' > new; rm src/main.go`, true},
			{"git add -A", false}, {"git commit -qm x", false}, {"chmod +x new", true}, {"mv new other", true},
			{"echo other >> .gitignore", true},
		} {
			repotest.Shell(t, dir, step.work)
			content, err := scan.Content(t.Context(), plan)
			repotest.Must(t, err)
			if (content != last) != step.changes {
				t.Errorf("after %q the content went from %s to %s", step.work, last, content)
			}
			last = content
			diff, err := scan.Compare(t.Context(), m, scan.Guard{}, nil)
			repotest.Must(t, err)
			compared, err := diff.Content(t.Context())
			repotest.Must(t, err)
			repotest.Want(t, "by a diff after "+step.work, compared, content)
			diff.Close()
		}
	})
}

func TestAStateFolderInTheWorktreeIgnoresItself(t *testing.T) {
	t.Parallel()
	dir := repotest.New(t, "", "echo KEY=secret > .env")
	plan := planFor(t, dir, gitrepo.Program{})
	plan.Folder = state.Folder(filepath.Join(dir, "state"))
	take(t, plan)
	repotest.Want(t, "git status", repotest.Shell(t, dir, "git add -A; git status --porcelain"), "")
}
