package worktree_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/envgen/envgen/internal/git/gitrepo"
	"github.com/envgen/envgen/internal/worktree"
)

// randomWork returns a script of random edits. Names are few, so that files, links and folders take
// each other's places, and contents are few and of one size, so that edits undo each other.
func randomWork(random *rand.Rand, steps int) string {
	name := func() string {
		return []string{"a", "b", "a/x", "a/y", "a/x/z", "main.go", "src", "src/util.go", "src/new", "docs/guide.md"}[random.IntN(10)]
	}
	var script strings.Builder
	script.WriteString(`room() { for p in "${1%%/*}" "${1%/*}"; do [ "$p" = "$1" ] || [ -d "$p" ] || { rm -f "$p"; mkdir "$p"; }; done; rm -rf "$1"; }` + "\n")
	for range steps {
		a, b := name(), name()
		script.WriteString([]string{
			fmt.Sprintf("room %s; echo %d > %[1]s", a, random.IntN(3)),
			fmt.Sprintf("room %s; printf '%d\\r' > %[1]s", a, random.IntN(3)),
			fmt.Sprintf("[ ! -f %s ] || echo %d > %[1]s", a, random.IntN(3)),
			fmt.Sprintf("[ ! -f %s ] || chmod %s %[1]s", a, []string{"+x", "-x"}[random.IntN(2)]),
			fmt.Sprintf("touch -c %s 2>/dev/null || true", a),
			fmt.Sprintf("rm -rf %s 2>/dev/null || true", a),
			fmt.Sprintf("room %s; ln -s nowhere%d %[1]s", a, random.IntN(2)),
			fmt.Sprintf("mv %s %s 2>/dev/null || true", a, b),
			fmt.Sprintf("git mv -k %s %s 2>/dev/null || true", a, b),
			"git add -A",
			"git add -A; git commit -q --allow-empty -m work",
		}[random.IntN(11)] + "\n")
	}
	return script.String()
}

func TestRandomWork(t *testing.T) {
	t.Parallel()
	for seed := range uint64(30) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			eachBackend(t, func(t *testing.T, backend gitrepo.Backend) {
				random := rand.New(rand.NewPCG(seed, 0))
				before, work := randomWork(random, 10), randomWork(random, 14)
				// Staged or committed work counts though the file was restored, which no comparison of
				// folders can show. So the last step records the files as they are.
				if strings.Contains(work, "git ") {
					work += "git add -A; git commit -q --allow-empty -m last\n"
				}
				t.Logf("before:\n%s\nwork:\n%s", before, work)
				dir := newRepo(t, "", before)
				original := picture(t, dir)
				phase := begin(t, dir, worktree.Options{Backend: backend})
				shell(t, dir, work)
				worked := picture(t, dir)

				changed := scanOf(t, phase).Changed()
				if diff := cmp.Diff(differences(original, worked), changed); diff != "" {
					t.Errorf("the changed set (-want +got):\n%s", diff)
				}
				violations, _ := settle(t, phase, worktree.Boundary{Writes: []string{}, Revert: true})
				if diff := cmp.Diff(original, picture(t, dir)); diff != "" {
					t.Errorf("after the revert (-want +got):\n%s\n%+v", diff, violations)
				}
				for _, path := range changed {
					i := slices.IndexFunc(violations, func(v worktree.Violation) bool { return v.Path == path })
					if i < 0 || !violations[i].Reverted {
						t.Fatalf("%s is not reported as reverted: %+v", path, violations)
					}
					if written, ok := worked[path]; ok {
						if kept := slices.Collect(maps.Values(picture(t, violations[i].Kept))); !slices.Equal(kept, []string{written}) {
							t.Errorf("%s was %s, but what is kept is %v", path, written, kept)
						}
					}
				}
			})
		})
	}
}

// The backends must agree on every ignore rule, and git is the judge.
func TestRandomIgnoreRules(t *testing.T) {
	t.Parallel()
	patterns := []string{
		"*", "*/", "a", "a/", "/a", "a/*", "a/**", "**/b", "a/**/c.o", "*.o", "b/c.o", "/*.o", "[ab]", "?.o", "{a,b}",
		`\#c`, "#c", "c.o  ", "**", "a/b/", "[!a]", "[[:alpha:]].o", "**/b/**", "a**",
	}
	dir := newRepo(t, "", "")
	phases := []*worktree.Phase{begin(t, dir, worktree.Options{}), begin(t, dir, worktree.Options{Backend: goGit})}
	shell(t, dir, `mkdir -p a/b/a b; for d in . a a/b a/b/a b; do touch $d/c.o $d/d "$d/#c" "$d/{a,b}"; done`)
	random := rand.New(rand.NewPCG(1, 0))
	for range 60 {
		var written []string
		for _, folder := range []string{".", "a"} {
			var rules string
			for range random.IntN(5) {
				rules += []string{"", "", "!"}[random.IntN(3)] + patterns[random.IntN(len(patterns))] + []string{"\n", "\r\n"}[random.IntN(2)]
			}
			written = append(written, rules)
			must(t, os.WriteFile(filepath.Join(dir, folder, ".gitignore"), []byte(rules), 0o666))
		}
		want := strings.Fields(shell(t, dir, "git ls-files --others --exclude-standard; echo .gitignore"))
		slices.Sort(want)
		for i, phase := range phases {
			got := scanOf(t, phase).Changed()
			if diff := cmp.Diff(want, got); diff != "" {
				t.Errorf("backend %d with the rules %q (-git +got):\n%s", i, written, diff)
			}
		}
	}
}
