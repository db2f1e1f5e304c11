package sample_test

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/envgen/envgen/internal/contract/sample"
	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/envelope/shape"
	"github.com/envgen/envgen/spec"
)

const header = "envgen: 1\ncontract: c\nversion: 1.2.3\nkinds:\n  k:\n"

// source takes a kind's body and the spec's types, each indented with one tab a level.
func source(body, types string) []byte {
	indent := func(text, by string) string {
		return by + strings.ReplaceAll(strings.ReplaceAll(text, "\t", "  "), "\n", "\n"+by) + "\n"
	}
	text := header + indent(body, "    ")
	if types != "" {
		text += "types:\n" + indent(types, "  ")
	}
	return []byte(text)
}

func load(t testing.TB, body, types string) *shape.Kind {
	t.Helper()
	s, err := spec.Parse("envgen.yaml", source(body, types))
	if err != nil {
		t.Fatal(err)
	}
	return s.Kinds[0]
}

func TestExample(t *testing.T) {
	for _, c := range []struct{ name, body, types, want string }{
		{
			"every field", "fields:\n\ta: string -- The gist.\n\tb?: int | null\n\tc: map(string[])\n\td: enum(x, y)\n\te: version\n\tf: any\n\tg: int(1..5) = 3", "",
			`{"a":"<The gist.>","b":0,"c":{"key":["<c>"]},"d":"x","e":"1.2.3","f":{},"g":3}`,
		},
		{
			"authors first", "fields:\n\ta: {type: string, example: mine}\n\tb: Code[]", "Code: {type: int, example: 404}",
			`{"a":"mine","b":[404]}`,
		},
		{
			"bounds", "fields:\n\ta: string(..2)\n\tb: int(..-4)\n\tc: number(0<..<1)\n\td: {type: int(10..), multiple_of: 7}\n\te: {type: number(0.25..), multiple_of: 0.1}\n\tf: bool[..0]\n\tg: int[2..]", "",
			`{"a":"a","b":-4,"c":0.5,"d":14,"e":0.3,"f":[],"g":[0,0]}`,
		},
		{
			"patterns", "fields:\n\ta: {type: string(6..), pattern: '^v\\d+$'}\n\tb: {type: string, pattern: '\\bx.{20}$'}\n\tc: {type: timestamp, pattern: '^1999-'}\n\td: {type: string, pattern: '^[α-ω]$'}", "",
			`{"a":"v00000","b":"xaaaaaaaaaaaaaaaaaaaa","c":"1999-01-01t00:00:00z","d":"α"}`,
		},
		{
			"unique items", "fields:\n\ta: {type: 'string[3..]', unique: true}\n\tb: {type: 'P[3..]', unique: true}\n\tc: {type: 'W[2..]', unique: true}", "P:\n\tfields:\n\t\tx: bool\n\t\ty: bool\nW: {type: string, pattern: ^(on|off)$}",
			`{"a":["<a>","a","b"],"b":[{"x":false,"y":false},{"x":false,"y":true},{"x":true,"y":false}],"c":["on","off"]}`,
		},
		{
			"recursion", "fields:\n\tn: N", "N:\n\tfields:\n\t\tkids: N[]\n\t\tnext: N | null\n\t\tlast?: N",
			`{"n":{"kids":[],"next":null}}`,
		},
		{
			"recursive first member", "fields:\n\te: E", "E:\n\ttag: op\n\tunion:\n\t\tneg:\n\t\t\tfields:\n\t\t\t\tof: E\n\t\tlit:\n\t\t\tfields:\n\t\t\t\tn: int",
			`{"e":{"op":"neg","of":{"op":"lit","n":0}}}`,
		},
		{
			"a rule changes a member before it takes content away",
			"fields:\n\ts: enum(ok, ask)\n\tq: string | null\nrules:\n\tr:\n\t\twhen: s == ok\n\t\trequire: q == null", "",
			`{"s":"ask","q":"<q>"}`,
		},
		{
			"a rule demands absence", "fields:\n\ta?: int\n\tb?: int\nrules:\n\tr:\n\t\twhen: a is present\n\t\trequire: b is not present", "",
			`{"a":0}`,
		},
		{
			"rules on items",
			"fields:\n\tl: I[]\nrules:\n\tr:\n\t\trequire: some l[].n > 5 and some l[].n < -5 and every l[].ok == true", "I:\n\tfields:\n\t\tn: int\n\t\tok: bool",
			`{"l":[{"n":6,"ok":true},{"n":-6,"ok":true}]}`,
		},
		{
			"rules that pull apart",
			"fields:\n\ta: enum(x, y, z)\n\tb: bool\nrules:\n\tp:\n\t\twhen: a == x\n\t\trequire: b == true\n\tq:\n\t\trequire: b == false\n\tr:\n\t\trequire: a != y", "",
			`{"a":"z","b":false}`,
		},
		{
			"huge minimums are left out", "fields:\n\ta?: string(9000000000..)\n\tb: int[9000000000..] | null", "",
			`{"b":null}`,
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			got, err := sample.Example(load(t, c.body, c.types))
			if err != nil || got.String() != c.want {
				t.Errorf("got %v, %v\nwant %s", got, err, c.want)
			}
		})
	}
}

func TestErrorNamesTheInnermostField(t *testing.T) {
	kind := load(t, "fields:\n\tfine: int\n\touter:\n\t\tfields:\n\t\t\tcode: {type: string, pattern: '^a{5}$'}", "")
	field := kind.Type.Resolve().Field("outer").Type.Resolve().Field("code")
	field.Type.Resolve().Max = "3"
	_, err := sample.Example(kind)
	if failure, ok := errors.AsType[*sample.Error](err); !ok || failure.Field != field {
		t.Errorf("got %v", err)
	}
}

func TestWideRecursionStaysSmall(t *testing.T) {
	var types strings.Builder
	for i := range 25 {
		fmt.Fprintf(&types, "T%d:\n\tfields:\n", i)
		for j := range 25 {
			fmt.Fprintf(&types, "\t\tto%d: T%d[]\n", j, j)
		}
	}
	got, err := sample.Example(load(t, "fields:\n\tstart: T0\n\tlast: string", types.String()))
	if err != nil || len(got.String()) > 64<<10 || got.Get("last").Text != "<last>" {
		t.Errorf("got %d bytes, %v", len(got.String()), err)
	}
}

func TestFind(t *testing.T) {
	kind := load(t, "fields:\n\ts: enum(ok, ask)\n\tnote?: string\n\tsteps?: Step[]\nrules:\n\tr:\n\t\twhen: steps is present\n\t\trequire: s == ask and note is not empty",
		"Step:\n\ttag: do\n\tunion:\n\t\twait: {fields: {n: int}}\n\t\trun:\n\t\t\tfields:\n\t\t\t\tenv: map(int(0..9))")
	value := sample.Place{}.Then(sample.Field, "steps").Then(sample.Item, "").Then(sample.Member, "run").Then(sample.Field, "env").Then(sample.Entry, "")
	above := func(n int64) []*shape.Test {
		return []*shape.Test{{Op: shape.Greater, Values: shape.Values{jsontree.NewInt(n)}}}
	}
	got, _ := sample.Find(kind.Contract, kind.Type, sample.Goal{At: value, Tests: above(7)})
	if want := `{"s":"ask","note":"a","steps":[{"do":"run","env":{"key":8}}]}`; got.String() != want || value.In(got).Text != "8" {
		t.Errorf("at %s got %s, want %s", value, got, want)
	}
	if got, impossible := sample.Find(kind.Contract, kind.Type, sample.Goal{At: value, Tests: above(9)}); !impossible {
		t.Errorf("got %v past the maximum, and no proof that there is none", got)
	}
	if got, impossible := sample.Find(kind.Contract, kind.Type, sample.Goal{At: sample.Place{{Name: "s"}}, Absent: true}); !impossible {
		t.Errorf("got %v without a required field", got)
	}
}

// Where the search says that no string matches one pattern and not another, trying all short strings must agree.
func TestPatternSearchAgreesWithBruteForce(t *testing.T) {
	texts := []string{""}
	for i := 0; len(texts[i]) < 4; i++ {
		texts = append(texts, texts[i]+"a", texts[i]+"b", texts[i]+" ", texts[i]+"\n")
	}
	pieces := rapid.SampledFrom([]string{"a", "b", ".", "[ab]", "a*", "b+", "(a|bb)", "[^a]?", "^", "$", `\b`, `\B`, "|", ".{2}", " "})
	patterns := rapid.Map(rapid.SliceOfN(pieces, 1, 5), func(parts []string) string { return strings.Join(parts, "") })
	rapid.Check(t, func(t *rapid.T) {
		must, mustNot := patterns.Draw(t, "must"), patterns.Draw(t, "must not")
		text := &shape.Type{Form: shape.String, Max: "4", Pattern: &shape.Pattern{Go: must}}
		goal := sample.Goal{Tests: []*shape.Test{{Op: shape.Matches, Not: true, Pattern: &shape.Pattern{Go: mustNot}}}}
		got, impossible := sample.Find(&shape.Contract{Version: "1.0.0"}, text, goal)
		yes, no := regexp.MustCompile(must), regexp.MustCompile(mustNot)
		if got != nil && yes.MatchString(got.Text) && !no.MatchString(got.Text) {
			return
		}
		if !impossible {
			t.Fatalf("got %v, and no decision", got)
		}
		for _, text := range texts {
			if yes.MatchString(text) && !no.MatchString(text) {
				t.Fatalf("missed %q", text)
			}
		}
	})
}
