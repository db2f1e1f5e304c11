package cut

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"github.com/envgen/envgen/cmd/envgen/internal/transaction"
	"github.com/envgen/envgen/internal/release"
	"github.com/envgen/envgen/spec"
)

const head = "envgen: 1\ncontract: c\nversion: 1.0.0\n"

// project is the path of a spec.
type project string

func newProject(t *testing.T) project {
	dir := filepath.Join(t.TempDir(), "café [1] x")
	check(t, os.Mkdir(dir, 0o777))
	return project(filepath.Join(dir, "envgen.yaml"))
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (p project) path(name string) string { return filepath.Join(filepath.Dir(string(p)), name) }

func (p project) load(t *testing.T) *spec.Spec {
	t.Helper()
	s, err := spec.Load(string(p))
	check(t, err)
	return s
}

func (p project) prepare(t *testing.T, source string) (*Plan, error) {
	t.Helper()
	check(t, os.WriteFile(string(p), []byte(source), 0o666))
	return Prepare(t.Context(), p.load(t), Options{Bump: true, Date: time.Date(2030, 1, 2, 0, 0, 0, 0, time.UTC)})
}

func (p project) release(t *testing.T, source string) *Plan {
	t.Helper()
	plan, err := p.prepare(t, source)
	check(t, err)
	check(t, plan.Write(t.Context()))
	return plan
}

// tree returns every file and folder of the project.
func (p project) tree(t *testing.T) map[string]string {
	tree := map[string]string{}
	check(t, filepath.WalkDir(p.path(""), func(name string, _ fs.DirEntry, err error) error {
		content, _ := os.ReadFile(name)
		tree[name] = string(content)
		return err
	}))
	return tree
}

func TestBumpChangesOnlyTheVersion(t *testing.T) {
	const kinds = "kinds: {k: {fields: {a: int, b: int = 0}}}"
	encodings := []encoding.Encoding{
		encoding.Nop, unicode.UTF8BOM, unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
	}
	for _, layout := range []string{
		"# Née 1.0.0\r\nenvgen: 1\r\n\r\ncontract:   c\r\nversion:   'VERSION'   # was 1.0.0\r\n" + kinds,
		"envgen: 1\ncontract: c\nversion: # 1.0.0\n  VERSION\n" + kinds + "\n\n",
		`{"doc": "é 1.0.0", "envgen": 1, "contract": "c", "version": "VERSION", "kinds": {"k": {"fields": {"a": "int", "b": "int = 0"}}}}`,
	} {
		for _, e := range encodings {
			saved := func(version string) string {
				text, err := e.NewEncoder().String(strings.Replace(layout, "VERSION", version, 1))
				check(t, err)
				return text
			}
			p := newProject(t)
			p.release(t, head+"kinds: {k: {fields: {a: int}}}")
			p.release(t, saved("1.0.0"))
			if got := p.tree(t)[string(p)]; got != saved("1.1.0") {
				t.Errorf("got %q, want %q", got, saved("1.1.0"))
			}
			if newest, err := release.Newest(p.load(t)); err != nil || newest.Version != "1.1.0" {
				t.Errorf("the newest release is %v, %v", newest, err)
			}
		}
	}
}

func TestAFailedReleaseLeavesNothing(t *testing.T) {
	p := newProject(t)
	for _, fields := range []string{"a: int", "a: int, b: int = 0"} {
		plan, err := p.prepare(t, head+"kinds: {k: {fields: {"+fields+"}}}")
		check(t, err)
		before := p.tree(t)
		interrupted, cancel := context.WithCancel(t.Context())
		cancel()
		if err := plan.Write(interrupted); !errors.Is(err, context.Canceled) {
			t.Fatalf("an interrupt gave %v", err)
		}
		// Each rename fails in turn, until there is none left to fail.
		for failing := 1; ; failing++ {
			if difference := cmp.Diff(before, p.tree(t)); difference != "" {
				t.Fatalf("before rename %d was to fail:\n%s", failing, difference)
			}
			calls := 0
			err := transaction.CommitWith(t.Context(), plan.writes, func(from, to string) error {
				if calls++; calls == failing {
					return fs.ErrPermission
				}
				return os.Rename(from, to)
			})
			if err == nil {
				break
			}
		}
		if faults, err := release.Verify(p.load(t)); faults != nil || err != nil {
			t.Fatal(faults, err)
		}
		for name := range p.tree(t) {
			if strings.HasSuffix(name, ".tmp") {
				t.Errorf("%s is left", name)
			}
		}
	}
}

func TestOfTwoReleasesAtOnceOneWins(t *testing.T) {
	p := newProject(t)
	loser, err := p.prepare(t, head+"kinds: {k: {fields: {a: int}}}")
	check(t, err)
	p.release(t, head+"kinds: {k: {fields: {b: int}}}")
	before := p.tree(t)
	if err := loser.Write(t.Context()); !errors.Is(err, fs.ErrExist) || !cmp.Equal(before, p.tree(t)) {
		t.Error(err, cmp.Diff(before, p.tree(t)))
	}
}

func TestAPreReleaseLeavesItsSeriesOpen(t *testing.T) {
	p := newProject(t)
	at := func(version, field string) string {
		return strings.Replace(head, "1.0.0", version, 1) + "kinds: {k: {fields: {" + field + ": int}}}\nmigrations: {2.0.0: {k: {move: {a: " + field + "}}}}"
	}
	p.release(t, head+"kinds: {k: {fields: {a: int}}}")
	p.release(t, at("2.0.0-rc.1", "b"))
	if memo := p.release(t, at("2.0.0", "c")).Memo; !strings.Contains(memo, "| `a` | `c` | renamed |") {
		t.Error(memo)
	}
}

func TestTagWithoutGit(t *testing.T) {
	program, err := exec.LookPath("git")
	if err != nil {
		t.Skip("the test's repository is made with git")
	}
	p := newProject(t)
	git := func(args ...string) string {
		cmd := exec.Command(program, append([]string{"-c", "user.name=test", "-c", "user.email=test@example.com"}, args...)...)
		cmd.Dir, cmd.Env = p.path(""), append(os.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull)
		out, err := cmd.Output()
		check(t, err)
		return strings.TrimSpace(string(out))
	}
	p.release(t, head+"kinds: {k: {fields: {a: int}}}")
	git("init")
	git("add", "-A")
	git("commit", "-m", "The release")
	git("commit", "-m", "Later work", "--allow-empty")
	t.Setenv("PATH", "")
	for _, exists := range []bool{false, true} {
		tag, err := TagRelease(t.Context(), p.load(t), false)
		check(t, err)
		if subject := git("log", "-1", "--format=%s", "c-v1.0.0"); subject != "The release" || tag.Exists != exists {
			t.Errorf("%+v is on %q", tag, subject)
		}
	}
}

func TestChangelogKeepsWhatPeopleWrote(t *testing.T) {
	const entry = "## 1.1.0 - D\n\n- New.\n"
	for _, test := range []struct{ log, want string }{
		{"", "# Changelog of c\n\n" + entry},
		{"# Ours\n\nIntro.", "# Ours\n\nIntro.\n\n" + entry},
		{"# Ours\n\n## 1.0.0\nBy hand.  \n\n\n", "# Ours\n\n" + entry + "\n## 1.0.0\nBy hand.  \n\n\n"},
		{"## [Unreleased]\n\nA note.\n\n## [1.0.0]\n", "## [Unreleased]\n\n## 1.1.0 - D\n\nA note.\n\n- New.\n\n## [1.0.0]\n"},
		{"## 1.1.0, the big one\n", "## 1.1.0 - D\n\n- New.\n\n## 1.1.0, the big one\n"},
		{"## 1.1.0 (the big one)\nA note.\n", "## 1.1.0 (the big one)\n\nA note.\n\n- New.\n"},
		{"## About\n```\n## 0.1.0\n```\n## v1.0.0\n", "## About\n```\n## 0.1.0\n```\n\n" + entry + "\n## v1.0.0\n"},
		{"# Ours\r\n\r\n## 1.0.0\r\n", "# Ours\r\n\r\n## 1.1.0 - D\r\n\r\n- New.\r\n\r\n## 1.0.0\r\n"},
	} {
		if got := addToChangelog(test.log, "c", "1.1.0", "D", "- New.\n"); got != test.want {
			t.Errorf("%q\n got: %q\nwant: %q", test.log, got, test.want)
		}
	}
}
