package diff_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/envgen/envgen/internal/contract/diffnode"
	"github.com/envgen/envgen/spec"
	"github.com/envgen/envgen/spec/diff"
)

// load takes the body of the kind k, in which ; starts a line and > indents it. What follows a ~ is
// at the top level of the spec.
func load(t testing.TB, text string) *spec.Spec {
	t.Helper()
	body, top, _ := strings.Cut(text, " ~ ")
	source := "envgen: 1\ncontract: c\nversion: 1.0.0\nkinds:\n  k:\n"
	for _, block := range [][2]string{{body, "    "}, {top, ""}} {
		for line := range strings.SplitSeq(block[0], "; ") {
			rest := strings.TrimLeft(line, ">")
			source += block[1] + strings.Repeat("  ", len(line)-len(rest)) + rest + "\n"
		}
	}
	s, err := spec.Parse("envgen.yaml", []byte(source))
	if err != nil {
		t.Fatalf("%v\n%s", err, source)
	}
	return s
}

func summarize(report *diff.Report) string {
	var lines []string
	for _, c := range report.Changes {
		line := strings.TrimSpace(fmt.Sprintf("%s %s %s", c.Bump, c.Sort, c.Path))
		if c.Witness != nil {
			line += fmt.Sprintf(" %s %s", c.Shows, c.Witness)
		}
		if c.Undecided {
			line += " undecided"
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n")
}

func TestTypes(t *testing.T) {
	for _, c := range [][3]string{
		{"a: int", "a: number", `major type_changed a old_rejects {"a":0.5}`},
		{"a: number", "a: int", `major type_changed a new_rejects {"a":0.5}`},
		{"a: int(0..99)", "a: number(0..9)", `major type_changed a new_rejects {"a":10}`},
		{"a: string", "a: string | int", `major type_changed a old_rejects {"a":0}`},
		{"a: string | int", "a: int | string", ``},
		{"a: string(..3) | int", "a: string(..2) | int", `major constraint_tightened a new_rejects {"a":"aaa"}`},
		{"a: string", "a: any", `major type_changed a old_rejects {"a":0}`},
		{"a: any", "a: string", `major type_changed a new_rejects {"a":0}`},
		{"a: string", "a: timestamp", `major type_changed a new_rejects {"a":"a"}`},
		{"a: timestamp", "a: string", `major type_changed a old_rejects {"a":"a"}`},
		{"a: string", "a: enum(a, b)", `major type_changed a new_rejects {"a":"c"}`},
		{"a: enum(a, b)", "a: string", `major type_changed a old_rejects {"a":"c"}`},
		{"a: const(true)[]", "a: bool[]", `major type_changed a[] old_rejects {"a":[false]}`},
		{"a: int[]", "a: string[]", `major type_changed a[] new_rejects {"a":[0]}`},
		{"a: map(int)", "a: {fields: {x: int}}", `major type_changed a new_rejects {"a":{}}`},
		{"a: const(1)", "a: const(2)", `major const_changed a new_rejects {"a":1}`},
		{"a: const(1)", "a: const(1.0)", ``},
		{"a: const(\"x\")[]", "a: enum(x)[]", `major code_changed`},
		{"a: enum(x, y)", "a: enum(y, x)", ``},
		{"a: enum(x, y)", "a: enum(x, z)", "major enum_member_removed a new_rejects {\"a\":\"y\"}\nminor enum_member_added a old_rejects {\"a\":\"z\"}"},
		{"a: int", "a: int | null", `major null_allowed a old_rejects {"a":null}`},
		{"a: (int | null)[]", "a: int[]", `major null_disallowed a[] new_rejects {"a":[null]}`},

		{"a: int", "a?: int", `major field_now_optional a old_rejects {}`},
		{"a: int = 1", "a: int", `major field_now_required a new_rejects {}`},
		{"a: int = 1", "a: int = 2", `major default_changed a reads_differently {}`},
		{"a?: int", "a: int = 2", `major default_changed a reads_differently {}`},
		{"a: int", "a: int; >b: int = 2", `minor optional_field_added b`},
		{"a: int; >b?: int", "a: int", `major field_removed b reads_differently {"a":0,"b":0}`},
		{
			"a: int; >b?: int", "a: int(5..); >c: bool",
			"major field_removed b reads_differently {\"a\":5,\"b\":0,\"c\":false}\nmajor required_field_added c new_rejects {\"a\":0}\n" +
				`major constraint_tightened a new_rejects {"a":0}`,
		},

		{"a: int(1..5)", "a: int(0..4)", "major constraint_tightened a new_rejects {\"a\":5}\nminor constraint_loosened a old_rejects {\"a\":0}"},
		{"a: number(0..1)", "a: number(0<..1)", `major constraint_tightened a new_rejects {"a":0}`},
		{"a: number(..0.3)", "a: number(..0.25)", `major constraint_tightened a new_rejects {"a":0.3}`},
		{"a: int(..9007199254740993)", "a: int(..9007199254740992)", `major constraint_tightened a new_rejects {"a":9007199254740993}`},
		{"a: string", "a: string(0..)", ``},
		{"a: {type: int, multiple_of: 4}", "a: {type: int, multiple_of: 2}", `minor constraint_loosened a old_rejects {"a":2}`},
		{"a: number", "a: {type: number, multiple_of: 0.5}", `major constraint_tightened a new_rejects {"a":0.25}`},
		{"a: {type: int(1..9), multiple_of: 5}", "a: {type: int(5..5), multiple_of: 5}", ``},
		{"a: int[]", "a: {type: 'int[]', unique: true}", `major constraint_tightened a new_rejects {"a":[0,0]}`},
		{"a: int[..1]", "a: {type: 'int[..1]', unique: true}", ``},
		{"a: {type: string, pattern: '^[a-z]+$'}", "a: {type: string, pattern: '^[a-z0-9]+$'}", `minor constraint_loosened a old_rejects {"a":"0"}`},
		{"a: {type: string, pattern: '^v[0-9]+$'}", "a: {type: string, pattern: '^v[0-9]{1,2}$'}", `major constraint_tightened a new_rejects {"a":"v000"}`},
		{"a: {type: string, pattern: '^(a|b)+$'}", "a: {type: string(1..), pattern: '^[ab][ab]*$'}", ``},
		{"a: {type: string, pattern: '^[ab]*a[ab]{24}$'}", "a: {type: string, pattern: '^[abc]*a[abc]{24}$'}", `major constraint_tightened a undecided`},

		{"a: int -- One.", "a: int -- Two.", `patch docs_changed a`},
		{"a: int -- One.", "a: N ~ types:; >N: {type: int, doc: One.}", ``},
		{"a: N ~ types:; >N: int", "a: int", `major name_removed`},
		{"a: {type: int, example: 1}", "a: {type: int, example: 2}", `patch docs_changed a`},
		{"a: int", "a: {type: int, go_name: B}", `major name_removed`},
		{"a: int", "a: int ~ unknown_fields: reject", `major unknown_fields_lost new_rejects {"a":0,"other":true}`},
		{"a: int ~ unknown_fields: reject", "a: int", `minor unknown_fields_allowed old_rejects {"a":0,"other":true}`},
		{"a: int ~ unknown_fields: keep", "a: int", "major unknown_fields_lost reads_differently {\"a\":0,\"other\":true}\nmajor name_removed"},
		{"a: int ~ unknown_fields: reject", "a: int; >b?: int ~ unknown_fields: reject", `minor optional_field_added b old_rejects {"a":0,"b":0}`},

		{"a: int", "a: int ~ reply: last_json_fence", `major reply_changed new_rejects {"a":0}`},
		{"a: int", "a: int ~ within: data", `major reply_changed old_rejects {"data":{"a":0}}`},
		{"a: int", "a: int; writes: []", `minor setting_changed`},
		{"a: int; writes: [x, y]", "a: int; writes: [y, x]", ``},
		{"a: int", "a: int ~ protected: [.env]", `minor setting_changed`},
		{"a: int", "a: int ~ retries: {gates: 9}", `minor setting_changed`},
		{"a: int ~ self_report: a > 0", "a: int ~ self_report: a >= 1", ``},
		{"a: int ~ self_report: a > 0", "a: int ~ self_report: a > 1", `minor setting_changed`},
		{"artifacts: string[]", "artifacts: string[]; gates: [artifacts_exist]", `minor setting_changed`},
		{"a: int", "a: int; predicates: {big: a > 9}", `minor predicate_changed`},
		{"a: int; predicates: {big: a > 9}", "a: int", `major name_removed`},
		{"a: int", "a: int ~ >j: {fields: {b: int}}", `minor kind_added`},
		{"a: version ~ >j: {fields: {b: int}}", "a: version", `major kind_removed new_rejects {"b":0}`},
	} {
		t.Run(c[0]+" to "+c[1], func(t *testing.T) {
			got := summarize(diff.Compare(load(t, "fields:; >"+c[0]), load(t, "fields:; >"+c[1]), diff.Options{}))
			if d := cmp.Diff(c[2], got); d != "" {
				t.Errorf("got %s\n%s", got, d)
			}
		})
	}
}

func TestRules(t *testing.T) {
	const fields = "fields:; >s: enum(x, y, z); >n?: int"
	rule := func(text string) string { return "; rules:; >r: {" + text + "}" }
	for _, c := range [][3]string{
		{"", rule("when: s == y, require: n > 3"), `major rule_tightened new_rejects {"s":"y"}`},
		{rule("when: s == y, require: n > 3"), "", `minor rule_loosened old_rejects {"s":"y"}`},
		{rule("when: s == y, require: n > 3"), rule("when: s == y, require: n > 4"), `major rule_tightened new_rejects {"s":"y","n":4}`},
		{rule("when: s == y, require: n > 3"), rule("when: s == y, require: n > 2"), `minor rule_loosened old_rejects {"s":"y","n":3}`},
		{rule("when: s == y, require: n > 3"), "; rules:; >other: {require: s == x or s == z or n >= 4}", ``},
		{rule("require: n > 3"), rule("require: n > 3, hint: More."), `patch docs_changed`},
		{"", "; >m?: int" + rule("when: m is present, require: s == x"), `minor optional_field_added m`},
		{"", "; >m: int = 1" + rule("when: m == 1, require: s == x"), "major rule_tightened new_rejects {\"s\":\"y\"}\nminor optional_field_added m"},
		{"", "; >m: int = 1" + rule("require: m > 0"), `minor optional_field_added m`},
		{
			"; >o?: {fields: {k: int}}", "; >o?: {fields: {k: int, m: int = 1}}" + rule("require: o.m != 1"),
			"major rule_tightened new_rejects {\"s\":\"x\",\"o\":{\"k\":0}}\nminor optional_field_added o.m",
		},
		// No old document had what the new bound refuses.
		{"; >k: int" + rule("require: k < 9"), "; >k: int(..8)", ``},
		// The witness keeps the rules.
		{"; >k?: int" + rule("when: k is present, require: s == z"), "; >k?: int(..8)" + rule("when: k is present, require: s == z"), `major constraint_tightened k new_rejects {"s":"z","k":9}`},
	} {
		t.Run(c[0]+" to "+c[1], func(t *testing.T) {
			if got := summarize(diff.Compare(load(t, fields+c[0]), load(t, fields+c[1]), diff.Options{})); got != c[2] {
				t.Errorf("got  %s\nwant %s", got, c[2])
			}
		})
	}
}

func TestSharedAndRecursiveTypes(t *testing.T) {
	const text = "fields:; >first: Step; >rest: map(Step[]) ~ types:; >Step:; >>tag: do; >>union:; >>>all: {fields: {of: 'Step[]'}}; >>>run: {fields: {n: %s}}"
	got := summarize(diff.Compare(load(t, fmt.Sprintf(text, "int")), load(t, fmt.Sprintf(text, "int(1..)")), diff.Options{}))
	want := `major constraint_tightened first(run).n new_rejects {"first":{"do":"run","n":0},"rest":{}}
major constraint_tightened rest.*[](run).n new_rejects {"first":{"do":"all","of":[]},"rest":{"key":[{"do":"run","n":0}]}}`
	if got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestChangesCarryTheirNodes(t *testing.T) {
	before, after := load(t, "fields:; >o: {fields: {gone: 'enum(a, b)', kept: int}}"), load(t, "fields:; >o: {fields: {kept: int}}")
	report := diff.Compare(before, after, diff.Options{})
	object := func(s *spec.Spec) any { return s.Kinds[0].Type.Resolve().Field("o").Type.Resolve() }
	was, now := diffnode.Old(report.Changes[0]), diffnode.New(report.Changes[0])
	if len(report.Changes) != 1 || was.Field.Key != "gone" || now.Field != nil || was.Owner != object(before) || now.Owner != object(after) {
		t.Errorf("got %+v", report.Changes)
	}
	if got := strings.Join(report.GoneNames, " "); !strings.Contains(got, "KO.Gone") || !strings.Contains(got, "KOGoneA") {
		t.Errorf("gone names: %s", got)
	}
}

func TestReportSurvivesJSON(t *testing.T) {
	report := diff.Compare(load(t, "fields:; >a: int"), load(t, "fields:; >b: int"), diff.Options{})
	text, err := json.Marshal(report)
	var read diff.Report
	if err = errors.Join(err, json.Unmarshal(text, &read)); err != nil || summarize(&read) != summarize(report) || read.Bump != diff.Major {
		t.Errorf("%s reads as %+v: %v", text, read, err)
	}
}

func TestVersions(t *testing.T) {
	for _, c := range []struct {
		from          string
		bump          diff.Bump
		least, tooLow string
	}{
		{"1.2.3", diff.None, "1.2.3", "1.2.2"},
		{"1.2.3", diff.Patch, "1.2.4", "1.2.3+build"},
		{"1.9.3", diff.Minor, "1.10.0", "1.9.4"},
		{"1.2.3", diff.Major, "2.0.0", "1.3.0"},
		{"0.3.1", diff.Major, "0.4.0", "0.3.2"},
		{"0.3.1", diff.Minor, "0.3.2", "0.3.1"},
		{"2.0.0-rc.1", diff.Major, "2.0.0", "2.0.0-rc.1"},
		{"2.1.0-rc.1", diff.Major, "3.0.0", "2.1.0"},
	} {
		if got := diff.NextVersion(c.from, c.bump); got != c.least || !diff.Covers(c.from, got, c.bump) || diff.Covers(c.from, c.tooLow, c.bump) {
			t.Errorf("%+v: got %s", c, got)
		}
	}
	if !diff.Covers("1.2.3", "2.0.0-rc.1", diff.Major) || !diff.Covers("2.0.0-rc.1", "2.0.0-rc.2", diff.Major) {
		t.Error("a prerelease does not cover what its version does")
	}
}
