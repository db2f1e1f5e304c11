package diff_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/envgen/envgen/spec/diff"
)

func messagesOf(report *diff.Report, bump diff.Bump) string {
	var messages []string
	for _, change := range report.Changes {
		if change.Bump == bump {
			messages = append(messages, change.Message)
		}
	}
	return strings.Join(messages, "\n")
}

func TestBreaksOfTheGeneratedCode(t *testing.T) {
	const (
		named = "; >l: Long[]; >s: Short[] ~ types:; >Short: {fields: {x: int}}; >Long: {fields: {x: int, 'y?': int}}"
		state = " ~ types:; >State: {enum: [ok, halt], groups: {terminal: [halt]}}"
		job   = "; >Job: {enum: [running, done], groups: {terminal: [done]}}"
	)
	for name, c := range map[string]struct{ before, after, want string }{
		"a wider named type":  {"a: Short" + named, "a: Long" + named, "In Go, K.A changes from Short to Long."},
		"a fraction":          {"a: const(1, 2)", "a: const(1, 2, 2.5)", "In Go, K.A changes from int64 to json.RawMessage."},
		"one more integer":    {"a: const(1, 2)", "a: const(1, 2, 3)", ""},
		"a name for a string": {"a: string", "a: Slug ~ types: {Slug: string}", ""},
		"a second group":      {"a: State" + state, "a: State; >b?: Job" + state + job, "The generated TypeScript name isTerminal goes away."},
		"a runtime type":      {"a: int", "a: int ~ types: {Repair: {fields: {b: int}}}", "In TypeScript, Repair changes from a type of the runtime to a type of the contract."},
		"a first slice": {
			"a: int", "a: int; >b?: int[]",
			"In Go, a first slice or map comes into K, so code that compares one with == or uses it as a map's key stops compiling.",
		},
		"a second slice": {"a: int[]", "a: int[]; >b?: int[]", ""},
		"a member without the shared field": {
			"a: {tag: t, union: {p: {fields: {x: int}}, q: {fields: {x: int}}}}",
			"a: {tag: t, union: {p: {fields: {x: int}}, q: {fields: {x: int}}, r: {}}}",
			"The generated Go name KA.X goes away.",
		},

		"a renamed Go package":     {"a: int ~ targets: {go: {package: one}}", "a: int ~ targets: {go: {package: two}}", "The Go package is renamed from one to two."},
		"a moved Go package":       {"a: int", "a: int ~ targets: {go: {out: gen}}", "The Go package moves from the folder . to gen."},
		"the name that it had":     {"a: int", "a: int ~ targets: {go: {package: diff}}", ""},
		"a renamed npm package":    {"a: int ~ targets: [ts]", "a: int ~ targets: {ts: {package: '@acme/c'}}", "The npm package is renamed from c to @acme/c."},
		"a renamed Python package": {"a: int ~ targets: [python]", "a: int ~ targets: {python: {package: d}}", "The Python package is renamed from c to d."},
		"a new target":             {"a: int", "a: int ~ targets: {go: {}, ts: {package: '@acme/c'}}", ""},
		"a target less":            {"a: int ~ targets: [go, ts]", "a: int ~ targets: [go]", "The npm package is no longer among the targets."},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			report := diff.Compare(load(t, "fields:; >"+c.before), load(t, "fields:; >"+c.after), diff.Options{})
			if d := cmp.Diff(c.want, messagesOf(report, diff.Major)); d != "" {
				t.Error(d)
			}
		})
	}
}

func TestAMigrationShowsTheBreaksInsideWhatItMoves(t *testing.T) {
	before := load(t, "fields:; >old: Item[] ~ types: {Item: {fields: {level: 'enum(error, info)'}}}")
	after := load(t, "fields:; >new: Item[] ~ types: {Item: {fields: {level: 'enum(blocker, info)'}}}; migrations: {2.0.0: {k: {move: {old: new}}}}")
	report := diff.Compare(before, after, diff.Options{})
	want := strings.Join([]string{
		`major field_removed old reads_differently {"old":[],"new":[]}`,
		`major required_field_added new new_rejects {"old":[]}`,
		`major enum_member_removed old[].level new_rejects {"old":[{"level":"error"}]}`,
		`minor enum_member_added old[].level`,
	}, "\n")
	if d := cmp.Diff(want, summarize(report)); d != "" {
		t.Error(d)
	}
}
