package gates_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/envgen/envgen/gates"
	"github.com/envgen/envgen/internal/worktree"
	"github.com/envgen/envgen/internal/worktree/change"
)

// byName is a witness for whom a file's name says who changed it.
type byName struct{}

func (byName) Author(event change.Event) change.Author {
	switch name := filepath.Base(event.Path); {
	case strings.HasPrefix(name, "unknown"):
		return change.Unknown
	case strings.HasPrefix(name, "other"):
		return change.Other
	}
	return change.Agent
}

func sessionOptions() gates.Options {
	return gates.Options{Session: &worktree.Session{Key: "s1", Witness: byName{}}}
}

func warningsOf(report *gates.Report) (warnings int) {
	for _, result := range report.Gates {
		for _, check := range result.Checks {
			if check.Warning {
				warnings++
			}
		}
	}
	return warnings
}

func TestOnlyTheAgentsOwnChangesBlock(t *testing.T) {
	// The program fails the item $ITEM if it is told of a change to $IF.
	const program = `cat > gate.sh <<'END'
ok=true; ! grep -q "\"$IF\"" || ok=false
echo "{\"checks\": [{\"item\": \"$ITEM\", \"ok\": $ok, \"note\": \"looked\"}]}"
END
git add .; git commit -qm gate`
	asks := func(item, changed string) string {
		return "command_checks: {argv: [sh, gate.sh], env: {ITEM: " + item + ", IF: " + changed + "}}"
	}
	complains := func(output string) string {
		return `command_passes: {argv: [sh, -c, 'echo "$SAYS"; exit 1'], dir: src, env: {SAYS: '` + output + `'}}`
	}
	const everyone = "touch src/mine src/unknown src/other"
	const mine = `{"changed_files": ["src/mine"]}`
	for name, c := range map[string]struct {
		gates, work, claim string
		want               []string
		warnings           int
		notChecked         bool
	}{
		"files left off": {
			gates: "diff_matches_claims: {unclaimed: warn}", work: "touch a b c d e f", claim: `{"changed_files": ["a"]}`,
			want:     []string{"+a: added", "+changed_files: leaves out 5 files that the agent changed: b, c, d and 2 more\ne\nf"},
			warnings: 1,
		},
		"a file left off by an agent that gives up": {
			gates: "diff_matches_claims: {unclaimed: warn}", work: "touch a", claim: `{"gave_up": true}`,
			want: []string{"+a: added; the envelope claims no success"},
		},
		"a file made up": {
			gates: "diff_matches_claims: {unclaimed: warn}", claim: `{"changed_files": ["main.go"]}`,
			want: []string{"-main.go: claimed, but unchanged"},
		},
		"other people's files": {
			gates: "diff_matches_claims", work: everyone, claim: mine,
			want:     []string{"+src/mine", "+changed_files: leaves out a file that the agent or somebody else changed: src/unknown"},
			warnings: 1,
		},
		"a claim makes it the agent's": {
			gates: "diff_matches_claims: {require_change: true}", work: "touch other", claim: `{"changed_files": ["./other"]}`,
			want: []string{"+other: added"},
		},
		"only the person worked": {
			gates: "diff_matches_claims: {require_change: true}", work: "touch other", claim: `{}`,
			want: []string{"-changed_files: the agent changed no file"},
		},
		"uncommitted files": {
			gates: "head_matches_claims: {committed: true, allow_rewrite: true}", work: everyone, claim: mine,
			want: []string{"+HEAD", "-src/mine", "+src/unknown: has a change that is not committed"}, warnings: 1,
		},

		"a command names the agent's file too": {
			gates: complains("./other:1: bad, see mine."), work: everyone, claim: mine, want: []string{"-sh"},
		},
		"a command names no file": {gates: complains("bad"), work: everyone, claim: mine, want: []string{"-sh"}},
		"a command names a file in doubt": {
			gates: complains(`File "src/unknown", line 1`), work: everyone, claim: mine, want: []string{"+sh"}, warnings: 1,
		},
		"a command names the person's file": {
			gates: complains("./other:1: bad"), work: everyone, claim: mine,
			want: []string{"-sh", "-command_passes: nothing verified it"}, notChecked: true,
		},

		"a program fails the agent's change": {
			gates: asks("style", "src/mine"), work: everyone, claim: mine, want: []string{"-style"},
		},
		"a program fails a change in doubt": {
			gates: asks("style", "src/unknown"), work: everyone, claim: mine,
			want: []string{"+style: looked; this fails only with"}, warnings: 1,
		},
		"a program is not told of the person's change": {
			gates: asks("style", "src/other"), work: everyone, claim: mine, want: []string{"+style"},
		},
		"a program fails the person's file": {
			gates: asks("'src/other:3'", "src/mine"), work: everyone, claim: mine,
			want: []string{"+src/other:3: looked; src/other was changed by somebody else"}, warnings: 1,
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := newRepo(t, "", program)
			phase := begin(t, dir, sessionOptions())
			shell(t, dir, c.work)
			report := run(t, checkerFor(t, "["+c.gates+"]"), phase, c.claim)
			wantChecks(t, report, c.want...)
			if warningsOf(report) != c.warnings || (report.NotChecked() != nil) != c.notChecked {
				t.Errorf("got %d warnings, and not checked: %v", warningsOf(report), report.NotChecked())
			}
		})
	}
}

func TestOpenWorkMayBeClaimedOrLeftOut(t *testing.T) {
	t.Parallel()
	dir := newRepo(t, "", "")
	first := begin(t, dir, sessionOptions())
	shell(t, dir, "echo more >> main.go; touch a b")
	must(t, (*worktree.Phase)(first).LeaveOpen(t.Context()))
	must(t, first.Release())

	second := begin(t, dir, sessionOptions())
	shell(t, dir, "git checkout -q main.go")
	checker := checkerFor(t, "[diff_matches_claims: {require_change: true}]")
	report := run(t, checker, second, `{"changed_files": ["a", "main.go"]}`)
	wantChecks(t, report, "+a: added", "+main.go: put back", "+b: added; open work")
}
