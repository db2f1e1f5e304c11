package testgates_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/envgen/envgen/gates"
	"github.com/envgen/envgen/runtime/envelope"
	"github.com/envgen/envgen/spec"
)

// shellProject has a runner that costs next to nothing. Each line of tests/*.txt is a test's name and a
// condition, and the report is TAP. Every run adds a line to the file runs, beside the worktree.
const shellProject = `
-- .gitignore --
build/
node_modules/
-- price.sh --
half=100 total=3
-- run.sh --
echo run >> "$RUNS"
. ./price.sh
[ ! -f conftest.py ] || . ./conftest.py
cat tests/*.txt | {
	n=0
	while IFS=: read -r name condition; do
		n=$((n + 1))
		if [ "$condition" = " skip" ]; then echo "ok $n - $name # SKIP"
		elif eval "$condition"; then echo "ok $n - $name"
		else echo "not ok $n - $name"; echo "# wanted$condition"; [ -z "$STOP" ] || break
		fi
	done
	echo "1..$n"
}
-- tests/discount.txt --
takes half off: [ $half = 100 ]
-- tests/total.txt --
adds up: [ $total = 3 ]
`

const (
	shellSuite = "argv: [sh, run.sh]"
	bothGates  = "tests_pass, tests_intact"
	usualGates = "{tests_pass: {failing: failing}}, tests_intact"
	allGates   = bothGates + ", {tests_prove_change: {field: new_tests}}"
)

func TestMain(m *testing.M) {
	cache, err := os.MkdirTemp("", "envgen-cache-")
	if err == nil {
		err = os.Setenv("ENVGEN_CACHE_DIR", cache)
	}
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(cache)
	m.Run()
}

type project struct {
	*testing.T
	dir     string
	checker *gates.Checker[envelope.Document]
	phase   *gates.Phase
}

func newProject(t *testing.T, archive string) *project {
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip("the projects need a POSIX shell")
	}
	t.Parallel()
	outer, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	p := &project{T: t, dir: filepath.Join(outer, "repo")}
	for _, file := range txtar.Parse([]byte(archive)).Files {
		p.write(file.Name, string(file.Data))
	}
	p.sh("git init -q -b main")
	return p
}

func (p *project) environ() []string {
	return append(os.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull, "RUNS="+p.dir+".runs", "WORKTREE_FILE="+p.dir+".place",
		"GIT_AUTHOR_NAME=Test", "GIT_AUTHOR_EMAIL=test@example.com", "GIT_COMMITTER_NAME=Test", "GIT_COMMITTER_EMAIL=test@example.com")
}

func (p *project) sh(script string) string {
	p.Helper()
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir, cmd.Env = p.dir, p.environ()
	output, err := cmd.CombinedOutput()
	if err != nil {
		p.Fatalf("%s: %v\n%s", script, err, output)
	}
	return string(output)
}

func (p *project) write(name, content string) {
	p.Helper()
	name = filepath.Join(p.dir, name)
	if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
		p.Fatal(err)
	}
	if err := os.WriteFile(name, []byte(content), 0o666); err != nil {
		p.Fatal(err)
	}
}

func (p *project) replace(name, old, with string) {
	p.Helper()
	content, err := os.ReadFile(filepath.Join(p.dir, name))
	if err != nil || !strings.Contains(string(content), old) {
		p.Fatalf("%s does not have %q: %v", name, old, err)
	}
	p.write(name, strings.ReplaceAll(string(content), old, with))
}

func (p *project) load(suite, gateList string) {
	p.Helper()
	p.sh("git add -A; git commit -qm start --allow-empty")
	loaded, err := spec.Parse("envgen.yaml", fmt.Appendf(nil, `
envgen: 1
contract: test
version: 1.0.0
test_suites: {unit: {%s}}
kinds:
  build:
    fields: {changed_tests: "Changed[] = []", new_tests: "string[] = []", failing: "string[] = []", "count?": int | null}
    gates: [%s]
types:
  Changed:
    fields: {name: string, "reason?": string}
`, suite, gateList))
	if err != nil {
		p.Fatal(err)
	}
	p.checker = gates.For(envelope.FromShape(loaded.Kinds[0], ""))
	p.checker.Env = p.environ()
}

// begin commits the project and begins a phase.
func (p *project) begin(suite, gateList string) {
	p.Helper()
	p.load(suite, gateList)
	p.next()
}

// next begins another phase, as a new prompt does.
func (p *project) next() {
	p.Helper()
	var err error
	p.phase, err = gates.Begin(p.Context(), p.dir, gates.Options{})
	if err == nil {
		err = p.checker.Prepare(p.Context(), p.phase)
	}
	if err != nil {
		p.Fatal(err)
	}
}

type verdict struct {
	*testing.T
	*gates.Report
}

// check judges an envelope that declares the names.
func (p *project) check(declared ...string) verdict {
	p.Helper()
	var entries []string
	for _, name := range declared {
		entries = append(entries, fmt.Sprintf(`{"name": %q, "reason": "the task says so"}`, name))
	}
	return p.claim(`"changed_tests": [` + strings.Join(entries, ", ") + "]")
}

func (p *project) claim(members string) verdict {
	p.Helper()
	document, err := p.checker.Kind.Decode([]byte("{" + members + "}"))
	if err != nil {
		p.Fatal(err)
	}
	report, err := p.checker.Run(p.Context(), p.phase, document)
	if err != nil {
		p.Fatal(err)
	}
	return verdict{p.T, report}
}

// runs returns how often the shell runner has run since the last call.
func (p *project) runs() int {
	return strings.Count(p.sh(`touch "$RUNS"; cat "$RUNS"; rm "$RUNS"`), "\n")
}

func (p *project) ran(want int) {
	p.Helper()
	if got := p.runs(); got != want {
		p.Errorf("the suite ran %d times, not %d", got, want)
	}
}

// remember makes a run that later phases know of, and begins the next.
func (p *project) remember() {
	p.Helper()
	p.check()
	p.runs()
	p.next()
}

// isNotChecked holds that a gate could not run, for a cause that the text names.
func (v verdict) isNotChecked(cause string) {
	v.Helper()
	if err := v.NotChecked(); err == nil || !strings.Contains(err.Error(), cause) {
		v.Errorf("got %v, want %q\n%+v", err, cause, v.Gates)
	}
}

// is holds the failures and the warnings, in order, to "fail ITEM" and "warn ITEM". The suite's own item is "unit".
func (v verdict) is(want ...string) verdict {
	v.Helper()
	var got []string
	for _, result := range v.Gates {
		for _, check := range result.Checks {
			item, _, _ := strings.Cut(check.Item, " (")
			if !check.OK {
				got = append(got, "fail "+item)
			} else if check.Warning {
				got = append(got, "warn "+item)
			}
		}
	}
	if !slices.Equal(got, want) {
		v.Errorf("got %q, want %q\n%+v", got, want, v.Gates)
	}
	return v
}

func (v verdict) says(texts ...string) {
	v.Helper()
	for _, text := range texts {
		if all := fmt.Sprintf("%+v\n%s", v.Gates, v.Correction()); !strings.Contains(all, text) {
			v.Errorf("the results do not say %q:\n%s", text, all)
		}
	}
}
