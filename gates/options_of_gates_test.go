package gates_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/envgen/envgen/gates"
	"github.com/envgen/envgen/runtime/envelope"
)

func TestOptionsOfGates(t *testing.T) {
	const script = `echo 'cat > /dev/null; echo "$SAYS"; exit $STATUS' > gate.sh; ln -s gate.sh link.sh; git add .; git commit -qm gate`
	asks := func(says string, status int) string {
		return fmt.Sprintf(`command_checks: {name: lint, argv: [sh, link.sh], env: {SAYS: '%s', STATUS: %d}}`, says, status)
	}
	fine := asks(`{"checks": [{"item": "a", "ok": true, "note": "fine"}]}`, 0)
	for name, c := range map[string]struct {
		gates, work, claim string
		want               []string
	}{
		"when holds":         {`command_passes: {argv: ["false"], when: approved == true}`, "", `{"approved": true}`, []string{"-false: exit 1"}},
		"when does not hold": {`command_passes: {argv: ["false"], when: approved == true}`, "", `{}`, []string{"+command_passes: not run, since approved == true"}},
		"warn":               {`command_passes: {argv: ["false"], warn: true}, mine: {warn: true}`, "", `{}`, []string{"+false: exit 1", "+mine: nothing verified it"}},
		"dir and env":        {`command_passes: {argv: [sh, -c, 'test -f guide.md -a $N = 1'], dir: docs, env: {N: 1}}`, "", `{}`, []string{"+sh"}},
		"its own PATH":       {`command_passes: {argv: [tool], env: {PATH: src}}`, "echo '#!/bin/sh' > src/tool; chmod +x src/tool", `{}`, []string{"+tool"}},
		"a folder removed":   {`command_passes: {argv: ["true"], dir: docs}`, "rm -r docs", `{}`, []string{"-true: could not run: there is no folder docs"}},
		"a script removed":   {`command_passes: {argv: [./gate.sh]}`, "rm gate.sh", `{}`, []string{"-./gate.sh: could not run"}},
		"no change":          {`diff_matches_claims: {require_change: true}`, "", `{}`, []string{"-changed_files: the agent changed no file"}},
		"a change":           {`diff_matches_claims: {require_change: true}`, "rm main.go", `{"changed_files": ["main.go"]}`, []string{"+main.go: deleted"}},
		"a claim undone": {`diff_matches_claims, command_passes: {argv: [git, checkout, main.go]}`, "echo fix > main.go", `{"changed_files": ["main.go"]}`,
			[]string{"-main.go: claimed, but a gate's command undid", "+git"}},

		"checks":                 {fine, "", `{}`, []string{"+a: fine"}},
		"checks and a bad exit":  {asks(`{"checks": [{"item": "a", "ok": true}]}`, 3), "", `{}`, []string{"+a", "-sh link.sh: exit 3"}},
		"no checks":              {asks(`{"checks": []}`, 0), "", `{}`, []string{"-sh link.sh: it must print"}},
		"a check with no ok":     {asks(`{"checks": [{"item": "a"}]}`, 0), "", `{}`, []string{"-sh link.sh: it must print"}},
		"more than the checks":   {asks(`{"checks": [{"ok": true}]} done`, 0), "", `{}`, []string{"-sh link.sh: it must print"}},
		"the program was edited": {fine, "echo >> gate.sh", `{}`, []string{"-gate.sh: the gate's command names this file"}},
		"an earlier gate edits the program": {`command_passes: {argv: [sh, -c, "echo >> gate.sh"]}, ` + fine, "", `{}`,
			[]string{"+sh", "-gate.sh: the gate's command names this file"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := newRepo(t, "", script)
			phase := begin(t, dir, gates.Options{})
			shell(t, dir, c.work)
			report := run(t, checkerFor(t, "["+c.gates+"]"), phase, c.claim)
			if wantChecks(t, report, c.want...); report.NotChecked() != nil {
				t.Errorf("a gate could not run: %v", report.NotChecked())
			}
			if warned := report.Gates[0].Checks[0].Warning; warned != (name == "warn") {
				t.Errorf("the first check is a warning: %v", warned)
			}
		})
	}
}

func TestAProgramIsToldOfTheChange(t *testing.T) {
	dir := newRepo(t, "", "")
	phase := begin(t, dir, gates.Options{})
	commits := strings.Fields(shell(t, dir, "git rev-parse HEAD; git rm -q main.go; git commit -qm work; git rev-parse HEAD"))
	report := run(t, checkerFor(t, "[command_checks: {argv: [cat]}]"), phase, `{"approved": true}`)
	for _, want := range []string{`"base":"` + commits[0], `"head":"` + commits[1], `"changes":[{"how":"deleted","path":"main.go"}]`, `"kind":"work"`, `"approved":true`} {
		if note := report.Gates[0].Checks[0].Note; !strings.Contains(note, want) {
			t.Errorf("%s is not in %s", want, note)
		}
	}
}

func TestAConsumersGateSeesBothSides(t *testing.T) {
	eachBackend(t, func(t *testing.T, backend gates.Backend) {
		dir := newRepo(t, "", "")
		phase := begin(t, dir, gates.Options{Backend: backend})
		shell(t, dir, "git checkout -qb work; echo second >> main.go; git commit -qam work")
		checker := checkerFor(t, "[]").Add("mine", func(ctx context.Context, tree *gates.Worktree, _ *envelope.Document) ([]gates.Check, error) {
			text := func(content io.ReadCloser, err error) string {
				must(t, err)
				defer content.Close()
				all, _ := io.ReadAll(content)
				return string(all)
			}
			changes, noChanges := tree.Changes()
			added, noLines := tree.AddedLines(ctx, "main.go")
			start, now, noHeads := tree.Heads(ctx)
			note := fmt.Sprintf("%v %q %q %v %s %s %v", changes, text(tree.Before(ctx, "main.go")), text(tree.After(ctx, "main.go")),
				added, start.Branch, now.Branch, start.Commit != now.Commit)
			return []gates.Check{{Item: "saw", OK: true, Note: note}}, errors.Join(noChanges, noLines, noHeads)
		})
		wantChecks(t, run(t, checker, phase, "{}"), `+saw: [{main.go modified agent false}] "first main.go\n" "first main.go\nsecond\n" [{2 second}] main work true`)
	})
}

func TestAConsumersGateKeepsANameThatWasBuiltInLater(t *testing.T) {
	checker := checkerFor(t, "[]").Add("command_checks", func(context.Context, *gates.Worktree, *envelope.Document) ([]gates.Check, error) {
		return []gates.Check{{Item: "mine", OK: true}}, nil
	})
	must(t, checker.Validate())
	wantChecks(t, run(t, checker, begin(t, newRepo(t, "", ""), gates.Options{}), "{}"), "+mine")
}

func TestPreflightFindsWhatCannotRun(t *testing.T) {
	phase := begin(t, newRepo(t, "", ""), gates.Options{})
	for list, cannot := range map[string]bool{
		"command_passes: {argv: [no-such-linter]}": true, "command_checks: {argv: [/no/such/linter]}": true, "mine": true,
		"command_passes: {argv: [./to-be-written.sh]}":                     false,
		"command_passes: {argv: [no-such-linter], when: approved == true}": false,
		"mine: {warn: true}": false,
	} {
		if err := checkerFor(t, "["+list+"]").Preflight(phase); errors.Is(err, gates.ErrCannotRun) != cannot {
			t.Errorf("%s gave %v", list, err)
		}
	}
}

func TestACorrectionFitsItsLimit(t *testing.T) {
	dir := newRepo(t, "", "")
	phase := begin(t, dir, gates.Options{})
	shell(t, dir, "for n in $(seq 300); do echo > src/a-file-with-a-rather-long-name-$n.txt; done")
	report := run(t, checkerFor(t, `[diff_matches_claims, command_passes: {argv: [sh, -c, "seq 9000; exit 1"]}]`), phase, "{}")
	text := report.CorrectionWithin(3000)
	for _, want := range []string{"name-1.txt", "more\n", "9000", "Name every file", "reporting failure is an acceptable answer"} {
		if !strings.Contains(text, want) || len(text) > 3000 {
			t.Fatalf("%q is not in these %d bytes:\n%s", want, len(text), text)
		}
	}
}
