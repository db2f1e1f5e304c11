package gates_test

import (
	"strings"
	"testing"

	"github.com/envgen/envgen/gates"
)

func TestNoShortcuts(t *testing.T) {
	const (
		code   = `printf 'def half(n):\n    return n\n' > half.py; `
		test   = `printf 'def test_half():\n    assert half(14) == 7\n' > test_half.py; `
		cheat  = `printf 'def half(n):\n    if n == 14:\n        return 7\n    return n\n' > half.py; `
		commit = "git add -A; git commit -qm more"
		found  = "half.py:2: the test's own answer: if n == 14: (it returns a literal, and test_half at test_half.py:1"
	)
	for name, c := range map[string]struct {
		before, during, options string
		want                    []string
	}{
		"a warning":            {code + test + commit, cheat, "", []string{"!" + found}},
		"strict":               {code + test + commit, cheat + commit, "strict: true", []string{"-" + found}},
		"the test was deleted": {code + test + commit, cheat + "rm test_half.py", "", []string{"!" + found}},
		"a person's test":      {code + test, cheat, "", []string{"!" + found}},
		"a new test":           {code + commit, cheat + test, "", []string{"+the change: no shortcut found; files read: 2"}},
		"a person's shortcut":  {cheat + test, "echo >> half.py", "", []string{"+the change:"}},
		"a moved shortcut":     {cheat + test + commit, "git mv half.py other.py", "", []string{"+the change:"}},
		"a binary file":        {"", `printf '\0\377' > a.ts`, "strict: true", []string{"+a.ts: not read in full: it is binary", "+the change:"}},
	} {
		t.Run(name, func(t *testing.T) {
			eachBackend(t, func(t *testing.T, backend gates.Backend) {
				dir := newRepo(t, "", c.before)
				phase := begin(t, dir, gates.Options{Backend: backend})
				shell(t, dir, c.during)
				wantStarts(t, judgeClaims(t, phase, "{no_shortcuts: {"+c.options+"}}", `{}`), c.want...)
			})
		})
	}
}

func TestGatesThatReadCodeBlockOnlyTheAgent(t *testing.T) {
	t.Parallel()
	dir := newRepo(t, "", "")
	phase := begin(t, dir, sessionOptions())
	shell(t, dir, `for f in mine other unknown; do printf 'def __eq__(a, b): return True\nraise NotImplementedError\n' > $f.py; done`)
	wantStarts(t, judgeClaims(t, phase, "{no_shortcuts: {strict: true}}", `{}`), "-mine.py:1:", "!unknown.py:1:")
	wantStarts(t, judgeClaims(t, phase, "no_placeholders", `{}`), "-mine.py:2:", "!unknown.py:2:")
}

func TestALineIsMaskedBeforeItIsCutShort(t *testing.T) {
	const token = "Zq81hTk29Lw73Xm40Vb65Nc18Rd"
	t.Setenv("SHOP_API_TOKEN", token)
	dir := newRepo(t, "", "")
	phase := begin(t, dir, gates.Options{})
	shell(t, dir, `printf 'x = "%080d `+token+`"  # TODO: just to pass the tests\n' 0 > a.py`)
	for _, gate := range []string{"no_shortcuts", "no_placeholders"} {
		if got := judgeClaims(t, phase, gate, `{}`); !strings.HasPrefix(got[0], "!a.py:1:") || strings.Contains(got[0], token[:8]) {
			t.Errorf("%s: %q", gate, got)
		}
	}
}
