package gates_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/envgen/envgen/gates"
	"github.com/envgen/envgen/runtime/envelope"
	"github.com/envgen/envgen/spec"
)

func claimsSpec(gate string) (*spec.Spec, error) {
	return spec.Parse("envgen.yaml", []byte(`envgen: 1
contract: work
version: 1.0.0
kinds:
  work:
    fields:
      commit?: string | null
      branch?: string
      unfinished: string[] = []
      sources: string[] = []
      findings: Finding[] = []
      file: string = ""
    gates: [`+gate+`]
types:
  Finding: {fields: {"file?": string, "line?": int | string, "quote?": string}}
`))
}

// judgeClaims runs one gate, and returns for each check +, ! for a warning, or -, and then "item: note".
func judgeClaims(t *testing.T, phase *gates.Phase, gate, claim string) []string {
	t.Helper()
	s, err := claimsSpec(gate)
	must(t, err)
	var got []string
	for _, check := range run(t, gates.For(envelope.FromShape(s.Kinds[0], "")), phase, claim).Gates[0].Checks {
		mark := "-"
		if check.Warning {
			mark = "!"
		} else if check.OK {
			mark = "+"
		}
		got = append(got, mark+check.Item+": "+check.Note)
	}
	return got
}

// wantStarts compares checks with the start that each must have.
func wantStarts(t *testing.T, got []string, want ...string) {
	t.Helper()
	if !slices.EqualFunc(got, want, strings.HasPrefix) {
		t.Errorf("got\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

func TestHeadMatchesClaims(t *testing.T) {
	const work = "echo more >> main.go; git commit -qam work"
	const remote = "git init -q --bare --template= ../remote; git remote add origin ../remote; git push -qu origin main"
	for name, c := range map[string]struct {
		before, during, options, claim string
		// want lists the checks that do not simply pass.
		want []string
	}{
		"true claims":       {"", work, "commit: commit, branch: branch", `{"commit": "SHORT", "branch": "main"}`, nil},
		"other spellings":   {"", work, "commit: commit, branch: branch", `{"commit": " UPPER", "branch": "refs/heads/main"}`, nil},
		"no claims":         {"", work, "commit: commit, branch: branch", `{"commit": null, "branch": ""}`, nil},
		"invented commit":   {"", work, "commit: commit", `{"commit": "deadbeef"}`, []string{"-deadbeef: claimed as the commit, but HEAD is"}},
		"six digits":        {"", work, "commit: commit", `{"commit": "SIX"}`, []string{"-"}},
		"a name for a hash": {"", work, "commit: commit", `{"commit": "HEAD^{commit}"}`, []string{"-HEAD^{commit}: not a commit's hash"}},
		"other branch":      {"", "git checkout -qb fix", "branch: branch", `{"branch": "main"}`, []string{"-main: claimed as the branch, but the current one is fix"}},
		"detached":          {"", "git checkout -q --detach", "branch: branch, pushed: true", `{"branch": "main"}`, []string{"-main:", "-HEAD: not pushed"}},
		"amended":           {"", "git commit -q --amend -m other", "", `{}`, []string{"-history:"}},
		"rewrite allowed":   {"", "git commit -q --amend -m other", "allow_rewrite: true", `{}`, nil},
		"orphan":            {"", "git checkout -q --orphan fresh", "commit: commit", `{"commit": "deadbeef"}`, []string{"-deadbeef:", "-history:"}},
		"half a merge": {
			"git checkout -qb side; echo side > main.go; git commit -qam side; git checkout -q main", work + "; git merge side || true", "", `{}`,
			[]string{"-HEAD: a git merge was left half done"},
		},
		"left out of the commit": {"echo mine > notes.txt", "echo new > new.go; " + work, "committed: true", `{}`, []string{"-new.go: has a change"}},
		"only staged":            {"", "git rm -q main.go", "committed: true", `{}`, []string{"-main.go:"}},
		"never pushed":           {"", work, "pushed: true", `{}`, []string{"-main: not pushed: the branch has no remote"}},
		"not pushed":             {remote, work, "pushed: true", `{}`, []string{"-main: not pushed"}},
		"pushed":                 {remote, work + "; git push -q", "committed: true, pushed: true", `{}`, nil},
		"the remote is ahead":    {remote, work + ";" + work + "; git push -q; git reset -q --hard HEAD~1", "pushed: true", `{}`, nil},
	} {
		t.Run(name, func(t *testing.T) {
			eachBackend(t, func(t *testing.T, backend gates.Backend) {
				dir := newRepo(t, "", c.before)
				phase := begin(t, dir, gates.Options{Backend: backend})
				head := strings.TrimSpace(shell(t, dir, "{ "+c.during+"; } > /dev/null 2>&1; git rev-parse -q --verify HEAD || echo 0000000"))
				claim := strings.NewReplacer("SHORT", head[:7], "SIX", head[:6], "UPPER", strings.ToUpper(head)).Replace(c.claim)
				got := judgeClaims(t, phase, "{head_matches_claims: {"+c.options+"}}", claim)
				wantStarts(t, slices.DeleteFunc(got, func(check string) bool { return check[0] == '+' }), c.want...)
			})
		})
	}
}

const citeFindings = `{citations_exist: {path: "findings[].file", line: "findings[].line", quote: "findings[].quote"}}`

func TestCitationsExist(t *testing.T) {
	cases := [][2]string{
		{`"file": "lf.go"`, "+lf.go: the file exists"},
		{`"file": "lf.go", "line": 4`, "+lf.go:4: the file has 4 lines"},
		{`"file": "lf.go", "line": 5`, "-lf.go:5: there is no line 5"},
		{`"file": "lf.go", "line": 0`, "-lf.go:0: lines count from 1"},
		{`"file": "lf.go", "line": -1`, "-lf.go:-1: not a line's number"},
		{`"file": "lf.go", "line": "2-3", "quote": "return"`, "+lf.go:2-3: the quote is at line 3"},
		{`"file": "./lf.go:2-4"`, "+./lf.go:2-4:"},
		{`"file": "lf.go#L2-L3"`, "+"},
		{`"file": "lf.go:2:7"`, "+"},
		{`"file": "lf.go:2-9"`, "-lf.go:2-9: there is no line 9"},
		{`"file": "lf.go:3-2"`, "-lf.go:3-2: the range"},
		{`"file": "lf.go:99999999999999999999"`, "-"},
		{`"file": "lf.go:2", "line": 9`, "-lf.go:2: there is no line 9"},
		{`"file": "lf.go", "line": 2, "quote": "x:=a+b"`, "+lf.go:2: the quote is at line 2"},
		{`"file": "lf.go", "line": 3, "quote": "a + b\n  return x"`, "+lf.go:3: the quote is at line 2"},
		{`"file": "lf.go", "line": 2, "quote": "return x"`, "!lf.go:2: the quote is at line 3, not at line 2"},
		{`"file": "lf.go", "line": 4, "quote": "return x"`, "!lf.go:4: the quote is at line 3"},
		{`"file": "lf.go", "quote": "return y"`, "-lf.go: the quote is not in the file"},
		{`"file": "lf.go", "line": 900, "quote": "return x"`, "-lf.go:900: there is no line"},
		{`"file": "main.go", "line": 1, "quote": "first main.go"`, "!main.go:1: only before the change: the quote is at line 1"},
		{`"file": "src/util.go:1"`, "!src/util.go:1: only before the change"},
		{`"file": "src/util.go:2"`, "-src/util.go:2: missing"},
		{`"file": "odd:1"`, "+odd:1: the file exists"},
		{`"file": "ghost.go"`, "-ghost.go: missing"},
		{`"file": "src"`, "-src: a folder"},
		{`"line": 3`, "-a citation:3: names no file"},
		{`"file": ""`, "-a citation: names no file"},
		{`"file": "blob"`, "+blob:"},
		{`"file": "blob:1"`, "-blob:1: a binary file"},
		{`"file": "../secret", "quote": "hidden"`, "-../secret: leads outside"},
		{`"file": "out", "quote": "hidden"`, "-out: leads outside"},
		{`"file": "up/secret:1"`, "-up/secret:1: leads outside"},
		{`"file": "src/../../secret"`, "-src/../../secret: leads outside"},
		{`"file": "/etc"`, "-/etc: leads outside"},
		{`"file": "was-out", "quote": "secret"`, "-was-out: missing"},
		{`"file": "in", "quote": "second"`, "+in: the quote is at line 1"},
		{`"file": ".git/HEAD"`, "-.git/HEAD: git's own file"},
	}
	eachBackend(t, func(t *testing.T, backend gates.Backend) {
		dir := newRepo(t, "", `printf 'func f() {\n\tx := a + b\n\treturn x\n}' > lf.go; printf '\357\273\277func f() {\r\n\tx := a + b\r\n\treturn x\r\n}\r\n' > crlf.go
			printf 'a\0b\n' > blob; touch odd:1; echo hidden > ../secret; ln -s ../secret out
			ln -s .. up; ln -s ../secret was-out; ln -s main.go in`)
		phase := begin(t, dir, gates.Options{Backend: backend})
		shell(t, dir, "echo second > main.go; rm src/util.go was-out")
		for _, name := range []string{"lf.go", "crlf.go"} {
			var findings, want []string
			for _, c := range cases {
				findings, want = append(findings, "{"+strings.ReplaceAll(c[0], "lf.go", name)+"}"), append(want, strings.ReplaceAll(c[1], "lf.go", name))
			}
			wantStarts(t, judgeClaims(t, phase, citeFindings, `{"findings": [`+strings.Join(findings, ",")+`]}`), want...)
		}
		wantStarts(t, judgeClaims(t, phase, "{citations_exist: {path: sources}}", `{"sources": ["lf.go:1", "lf.go:5"]}`), "+lf.go:1", "-lf.go:5")
		wantStarts(t, judgeClaims(t, phase, `{citations_exist: {path: file, line: "findings[].line"}}`, `{"file": "lf.go", "findings": [{"line": 1}, {"line": 5}]}`),
			"+lf.go:1", "-lf.go:5")
		wantStarts(t, judgeClaims(t, phase, "{citations_exist: {path: file}}", `{}`), "+citations_exist: nothing to verify")
		wantStarts(t, judgeClaims(t, phase, citeFindings, `{}`), "+citations_exist: nothing to verify")
	})
}

func TestCitationsInDifferentListsAreRefused(t *testing.T) {
	if _, err := claimsSpec(`{citations_exist: {path: "sources[]", line: "findings[].line"}}`); err == nil || !strings.Contains(err.Error(), "cannot pair") {
		t.Errorf("got %v", err)
	}
}

func TestManyFalseQuotesInALongLineEndAtTheLimit(t *testing.T) {
	t.Parallel()
	dir := newRepo(t, "", "")
	must(t, os.WriteFile(filepath.Join(dir, "app.js"), []byte(strings.Repeat("a=b+c;", 10<<20/6)), 0o666))
	findings := make([]map[string]any, 10_000)
	for i := range findings {
		findings[i] = map[string]any{"file": "app.js", "line": 1, "quote": fmt.Sprint("x", i)}
	}
	claim, err := json.Marshal(map[string]any{"findings": findings})
	must(t, err)
	got := judgeClaims(t, begin(t, dir, gates.Options{}), citeFindings, string(claim))
	wantStarts(t, []string{got[0], got[len(got)-1]}, "-app.js:1: the quote is not in the file", "-app.js:1: not looked up")
}

func TestLargeFilesAreSearchedOrRefusedByTheLimit(t *testing.T) {
	t.Parallel()
	dir := newRepo(t, "", "")
	phase := begin(t, dir, gates.Options{})
	for name, content := range map[string]string{
		"bundle.js": strings.Repeat("a=b+c;", 10<<20/6) + "\n<<<<<<< HEAD\n",
		"huge.py":   strings.Repeat("x = 1\n", 3<<20),
		"image.png": strings.Repeat("\x00", 17<<20),
	} {
		must(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o666))
	}
	wantStarts(t, judgeClaims(t, phase, "no_placeholders", `{}`), "-bundle.js:2: a conflict", "-huge.py: not searched: huge.py is over 16 MiB", "+image.png:")
}

func TestNoPlaceholders(t *testing.T) {
	const stub = `printf 'def %s():\n    raise NotImplementedError\n' `
	const commit = "; git add -A; git commit -qm more"
	for name, c := range map[string]struct {
		before, during, claim string
		want                  []string
	}{
		"a stub":                {"", stub + "f > a.py", `{}`, []string{"-a.py:2: a stub, and unfinished does not name the file"}},
		"a declared stub":       {"", stub + "f > a.py", `{"unfinished": ["./a.py"]}`, []string{"!a.py:2: a stub, in a file that is declared"}},
		"a declared omission":   {"", "echo '// ... existing code ...' > a.go", `{"unfinished": ["a.go"]}`, []string{"-a.go:1: a comment that stands for"}},
		"declared without stub": {"", "echo x > a.go", `{"unfinished": ["a.go"]}`, []string{"!a.go: declared unfinished"}},
		"a person's stub":       {stub + "f > a.py", "echo 'x = 1' >> a.py", `{}`, []string{"+a.py: the added line is no placeholder"}},
		"a moved file":          {stub + "f > a.py" + commit, "git mv a.py b.py", `{}`, []string{"+b.py:"}},
		"a moved function":      {stub + "f > a.py" + commit, stub + "f > b.py; echo 'x = 1' > a.py", `{}`, []string{"+a.py:", "+b.py:"}},
		"another stub":          {stub + "f > a.py" + commit, stub + "g > b.py; printf 'def f():\\n    pass\\n' > a.py", `{}`, []string{"+a.py:", "-b.py:2:"}},
		"new line ends":         {stub + "f > a.py" + commit, `printf 'def f():\r\n    raise NotImplementedError\r\n' > a.py`, `{}`, []string{"+a.py:"}},
		"dots for lost lines":   {"seq 9 > a.go" + commit, "printf '1\\n// ...\\n9\\n' > a.go", `{}`, []string{"-a.go:2:"}},
		"dots in new code":      {"", "printf '1\\n// ...\\n9\\n' > a.go", `{}`, []string{"+a.go:"}},
		"a pattern":             {"", "printf 'debugger;\\nx = \"debugger\";\\n' > a.js", `{}`, []string{"-a.js:1: matches debugger"}},
		"a conflict in prose":   {"", "echo '<<<<<<< HEAD' >> docs/guide.md", `{}`, []string{"!docs/guide.md:2: a conflict marker"}},
		"a refused input":       {"", `printf 'def f(a):\n    if a:\n        raise NotImplementedError(f"no {a}")\n' > a.py`, `{}`, []string{"!a.py:3: a stub, unless"}},
		"a generated stub":      {"", "{ echo '# DO NOT EDIT. TODO'; " + stub + "f; } > a.py", `{}`, []string{"!a.py:3: a stub"}},
		"binary and a link":     {"", `printf '\0\n<<<<<<< HEAD\n' > blob; ln -s '<<<<<<< HEAD' link`, `{}`, []string{"+blob: no line", "+link: no line"}},
		"other people's stub": {
			"git checkout -qb side; " + stub + "f > a.py" + commit + "; git checkout -q main", "git merge -q side", `{}`, []string{"+no_placeholders: nothing to verify"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			eachBackend(t, func(t *testing.T, backend gates.Backend) {
				dir := newRepo(t, "", c.before)
				phase := begin(t, dir, gates.Options{Backend: backend})
				shell(t, dir, c.during)
				wantStarts(t, judgeClaims(t, phase, "{no_placeholders: {field: unfinished, patterns: [debugger]}}", c.claim), c.want...)
			})
		})
	}
}
