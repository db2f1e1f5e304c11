package gates_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/envgen/envgen/gates"
	"github.com/envgen/envgen/gen/phases"
	"github.com/envgen/envgen/runtime/envelope"
	"github.com/envgen/envgen/spec"
)

// checkerFor takes the YAML of a kind's gates.
func checkerFor(t *testing.T, list string) *gates.Checker[envelope.Document] {
	t.Helper()
	s, err := spec.Parse("envgen.yaml", []byte(`envgen: 1
contract: work
version: 1.0.0
custom_gates: [mine]
self_report: gave_up == false
kinds:
  work:
    fields:
      artifacts: string[] = []
      changed_files: string[] = []
      gave_up: bool = false
      approved: bool = false
      verdict: enum(ship, hold) = "hold"
      blocking: string[] = []
      findings: Finding[] = []
    gates: `+list+`
types:
  Finding: {fields: {met: bool, path?: string}}
`))
	must(t, err)
	return gates.For(envelope.FromShape(s.Kinds[0], ""))
}

func run(t *testing.T, checker *gates.Checker[envelope.Document], phase *gates.Phase, claim string) *gates.Report {
	t.Helper()
	document, err := checker.Kind.Decode([]byte(claim))
	must(t, err)
	report, err := checker.Run(t.Context(), phase, document)
	must(t, err)
	return report
}

// wantChecks takes for each check a + or a -, and then the start of "item: note".
func wantChecks(t *testing.T, report *gates.Report, want ...string) {
	t.Helper()
	var got []string
	for _, result := range report.Gates {
		for _, check := range result.Checks {
			got = append(got, map[bool]string{true: "+", false: "-"}[check.OK]+check.Item+": "+check.Note)
		}
	}
	matches, passes := len(got) == len(want), true
	for i, start := range want {
		matches, passes = matches && strings.HasPrefix(got[i], start), passes && start[0] == '+'
	}
	if !matches || report.Passed() != passes {
		t.Errorf("passed: %v, with\n%s\nwant\n%s", report.Passed(), strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

func TestBuiltinGates(t *testing.T) {
	for name, c := range map[string]struct {
		gates, work, claim string
		want               []string
	}{
		"nothing to look at": {"[artifacts_exist, diff_matches_claims]", "", `{}`,
			[]string{"+artifacts_exist: nothing to verify", "+changed_files: git agrees nothing changed"}},
		"paths that are fine": {"[artifacts_exist]", `ln -s "$PWD/main.go" link`, `{"artifacts": ["./main.go", "DIR/main.go", "link", "src"]}`,
			[]string{"+./main.go: 14 bytes", "+/", "+link: 14 bytes", "+src: a folder"}},
		"paths that are not": {"[artifacts_exist]", "echo x > ../out; ln -s ../out away; ln -s nowhere broken; mkfifo pipe",
			`{"artifacts": ["", "../out", "away", "/dev/null", "broken", "pipe", "a\u0000b", "main.go/x"]}`, []string{
				"-: an empty path", "-../out: leads outside", "-away: leads outside", "-/dev/null: leads outside",
				"-broken: missing", "-pipe: not a regular file", "-a\x00b: not a path", "-main.go/x: missing",
			}},
		"empty files": {"[files_non_empty]", ": > empty", `{"artifacts": ["empty", "main.go", "docs", "gone"]}`,
			[]string{"-empty: empty", "+main.go: 14 bytes", "+docs: a folder", "-gone: missing"}},
		"JSON": {"[json_parses]", `printf '\357\273\277[1]\r\n' > a.JSON; printf '{\n"a": }' > b.json; echo '1 2' > c.json; dd if=/dev/null of=d.json bs=1048576 seek=65`,
			`{"artifacts": ["a.JSON", "b.json", "c.json", "d.json", "e.json", "main.go"]}`,
			[]string{"+a.JSON: a JSON array", "-b.json: not JSON: line 2", "-c.json: not JSON", "-d.json: too large", "-e.json: missing"}},
		"another field": {`[artifacts_exist: {field: "findings[].path"}]`, "", `{"findings": [{"met": true, "path": "gone"}, {"met": true}]}`,
			[]string{"-gone: missing"}},
		"true claims": {"[diff_matches_claims]", "git mv main.go cmd.go; git commit -qm x", `{"changed_files": ["./cmd.go", "DIR/main.go"]}`,
			[]string{"+cmd.go: added and committed", "+main.go: deleted and committed"}},
		"a suffix and a folder": {"[diff_matches_claims]", "echo x > src/main.go", `{"changed_files": ["main.go", "src"]}`,
			[]string{"-main.go: claimed, but unchanged", "-src: a folder is no claim", "-src/main.go: modified, but not in changed_files"}},
		"allow_unchanged": {"[diff_matches_claims: {allow_unchanged: true}]", "", `{"changed_files": ["main.go", "gone"]}`,
			[]string{"+main.go: unchanged, but it exists", "-gone: claimed"}},
		"ignored claims": {"[diff_matches_claims]", "echo x > build/new", `{"changed_files": ["build/new", "build/keep"]}`,
			[]string{"+build/new: git-ignored", "-build/keep: git-ignored, and not written"}},
		"a sound approval":        {"[verdict_consistent]", "", `{"approved": true, "findings": [{"met": true}]}`, []string{"+", "+", "+"}},
		"a sound rejection":       {"[verdict_consistent]", "", `{"findings": [{"met": false}]}`, []string{"+", "+", "+"}},
		"an approval in spite":    {"[verdict_consistent]", "", `{"approved": true, "blocking": ["x"], "findings": [{"met": false}]}`, []string{"-", "-", "+"}},
		"a rejection for nothing": {"[verdict_consistent]", "", `{}`, []string{"+", "+", "-"}},
		"a verdict by a test":     {"[verdict_consistent: {approved: verdict == ship}]", "", `{"verdict": "ship", "blocking": ["x"]}`, []string{"-", "+", "+"}},
		"commands": {`[command_passes: {argv: [no-such-program]}, command_passes: {argv: [sleep, "1000"], timeout: 50ms},
			command_passes: {argv: [test, -f, "main.go; true"]}, command_passes: {argv: [cat, main.go, "-"]}]`, "", `{}`, []string{
			"-command_passes: nothing verified it: the program no-such-program", "-sleep 1000: timed out after 50ms", `-test -f "main.go; true": exit 1`, "+cat main.go -: exit 0",
		}},
		"a declared gate without a function": {"[mine]", "", `{}`, []string{"-mine: nothing verified it"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := newRepo(t, "", ignoredIn)
			phase := begin(t, dir, gates.Options{})
			shell(t, dir, c.work)
			checker := checkerFor(t, strings.ReplaceAll(c.gates, "\n\t\t\t", " "))
			wantChecks(t, run(t, checker, phase, strings.ReplaceAll(c.claim, "DIR", dir)), c.want...)
		})
	}
}

func TestAFailedCommandKeepsItsTail(t *testing.T) {
	checker := checkerFor(t, `[command_passes: {argv: [sh, -c, "seq 200000; echo the cause >&2; exit 3"]}]`)
	report := run(t, checker, begin(t, newRepo(t, "", ""), gates.Options{}), `{}`)
	if note := report.Gates[0].Checks[0].Note; len(note) > 4100 || !strings.HasPrefix(note, "exit 3") || !strings.HasSuffix(note, "200000\nthe cause") {
		t.Errorf("the note is %q", note)
	}
	if !strings.Contains(report.Correction(), "\n    the cause") {
		t.Errorf("the correction does not set the output apart:\n%s", report.Correction())
	}
}

func TestWhatAGateWroteIsNotTheAgents(t *testing.T) {
	eachBackend(t, func(t *testing.T, backend gates.Backend) {
		dir := newRepo(t, "", "")
		phase := begin(t, dir, gates.Options{Backend: backend})
		checker := checkerFor(t, `[diff_matches_claims, command_passes: {argv: [sh, -c, "echo 1 > cover.out"]}]`)
		for range 2 {
			wantChecks(t, run(t, checker, phase, `{}`), "+changed_files: git agrees", "+sh")
		}
		shell(t, dir, "echo 2 > cover.out")
		wantChecks(t, run(t, checker, phase, `{}`), "-cover.out: added", "+sh")
	})
}

func TestYourOwnGatesFailSafe(t *testing.T) {
	type document = envelope.Document
	checker := checkerFor(t, "[mine, artifacts_exist]").
		Add("mine", func(context.Context, *gates.Worktree, *document) ([]gates.Check, error) { panic("oh") }).
		Add("errs", func(context.Context, *gates.Worktree, *document) ([]gates.Check, error) {
			return []gates.Check{{Item: "a", OK: true}}, errors.New("no network")
		})
	must(t, checker.Validate())
	wantChecks(t, run(t, checker, begin(t, newRepo(t, "", ""), gates.Options{}), `{}`),
		"-mine: the gate panicked: oh", "+artifacts_exist", "+a", "-errs: the gate could not finish: no network")
}

func TestValidateFindsEveryMistake(t *testing.T) {
	checker := gates.For(phases.BuildKind)
	checker.Gates = []gates.Gate{{Name: "typo"}, {Name: "command_passes"}, {Name: "verdict_consistent"}}
	checker.Boundary.Writes = []string{"../"}
	err := checker.Validate()
	for _, want := range []string{`"typo"`, "needs argv", "verdict_consistent reads approved", `"../"`} {
		if !errors.Is(err, gates.ErrUnknownGate) || !strings.Contains(err.Error(), want) {
			t.Errorf("%v lacks %s", err, want)
		}
	}
}

func TestBoundaries(t *testing.T) {
	dir := newRepo(t, "", "")
	phase := begin(t, dir, gates.Options{})
	shell(t, dir, "for f in main.go src/main.go src/util.go docs/guide.md srcs; do echo x >> $f; done")
	for want, boundary := range map[string]gates.Boundary{
		"":                           {},
		"docs/guide.md main.go srcs": {Writes: []string{"src/"}},
		"docs/guide.md srcs":         {Writes: []string{"**/*.go"}},
		"src/util.go":                {Writes: []string{"**"}, Protected: []string{"src/util.go"}},
		"src/main.go src/util.go":    {Protected: []string{"src"}},
	} {
		checker := checkerFor(t, "[]")
		checker.Boundary = boundary
		if violations := run(t, checker, phase, "{}").Boundary; pathsOf(violations) != want {
			t.Errorf("%+v gave %q, want %q", boundary, pathsOf(violations), want)
		}
	}
}

func TestAPlainFolderNeverLooksUnchanged(t *testing.T) {
	dir := t.TempDir()
	must(t, os.WriteFile(filepath.Join(dir, "a"), []byte("a"), 0o666))
	phase := begin(t, dir, gates.Options{})
	checker := checkerFor(t, "[artifacts_exist, diff_matches_claims]")
	checker.Boundary.Writes = []string{}
	report := run(t, checker, phase, `{"artifacts": ["a"]}`)
	if wantChecks(t, report, "+a: 1 byte", "-diff_matches_claims: nothing verified it"); pathsOf(report.Boundary) != "." {
		t.Errorf("the boundary gave %+v", report.Boundary)
	}
}

func TestAReleasedSnapshotIsGone(t *testing.T) {
	dir := newRepo(t, "", "echo mine > notes")
	phase := begin(t, dir, gates.Options{})
	must(t, phase.Release())
	for _, token := range []string{phase.Token(), "", "../x", "HEAD"} {
		if _, err := gates.Resume(dir, token, gates.Options{}); !errors.Is(err, gates.ErrUnknownToken) {
			t.Errorf("%q gave %v", token, err)
		}
	}
	if left := picture(t, filepath.Join(dir, ".git", "envgen", "snapshots")); len(left) > 0 {
		t.Errorf("these are left: %v", left)
	}
}

func TestSixteenWorktreesAtOnce(t *testing.T) {
	eachBackend(t, func(t *testing.T, backend gates.Backend) {
		repo := newRepo(t, "", "for i in $(seq 16); do git worktree add -q ../tree$i; done")
		checker := gates.For(phases.BuildKind)
		checker.Boundary = gates.Boundary{Writes: []string{"src/"}, Revert: true}
		check := func(dir, mine string) error {
			phase, err := gates.Begin(t.Context(), dir, gates.Options{Backend: backend})
			if err := errors.Join(err, os.WriteFile(filepath.Join(dir, mine), nil, 0o666), os.Remove(filepath.Join(dir, "main.go"))); err != nil {
				return err
			}
			for _, passes := range []bool{false, true} { // The first run puts main.go back.
				report, err := checker.Run(t.Context(), phase, &phases.Build{Status: "success", ChangedFiles: []string{mine}})
				if err != nil || report.Passed() != passes {
					return errors.Join(err, fmt.Errorf("%s: %+v", dir, report))
				}
			}
			return phase.Release()
		}
		var all sync.WaitGroup
		for i := 1; i <= 16; i++ {
			all.Go(func() {
				if err := check(filepath.Join(repo, fmt.Sprint("../tree", i)), fmt.Sprint("src/", i)); err != nil {
					t.Error(err)
				}
			})
		}
		all.Wait()
	})
}

func TestAGateOfYourOwnMayTakeAnyName(t *testing.T) {
	t.Parallel()
	checker := checkerFor(t, "[artifacts_exist: {field: changed_files}]")
	checker.Add("artifacts_exist", func(_ context.Context, tree *gates.Worktree, _ *envelope.Document) ([]gates.Check, error) {
		return []gates.Check{{Item: strings.Join(tree.Claims(), " "), OK: true, Note: "ours"}}, nil
	})
	must(t, checker.Validate())
	phase := begin(t, t.TempDir(), gates.Options{Backend: gates.CopyAll()})
	wantChecks(t, run(t, checker, phase, `{"changed_files": ["a", "b", "a"]}`), "+a b: ours")
}
