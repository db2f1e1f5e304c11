package typescript_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/envgen/envgen/generator/internal/typescript"
	"github.com/envgen/envgen/internal/testing/effort"
	"github.com/envgen/envgen/internal/testing/nodetest"
	"github.com/envgen/envgen/internal/testing/spectest"
	"github.com/envgen/envgen/runtime/envelope"
	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/envelope/shape"
	"github.com/envgen/envgen/spec"
)

var seeds = flag.Uint64("seeds", 20, "how many random specs to try, and how many ways to garble each reply")

const root = "../../../"

func load(t *testing.T, path string) *spec.Spec {
	t.Helper()
	s, err := spec.Load(path)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func writeFile(t *testing.T, path string, content []byte) {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, content, 0o666)); err != nil {
		t.Fatal(err)
	}
}

func readFile(t *testing.T, path string) []byte {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return content
}

func generate(t *testing.T, s *spec.Spec, packageName, dir string) {
	t.Helper()
	files, err := typescript.Generate(s, spec.Target{Package: packageName})
	if err != nil {
		t.Fatalf("%v\n%s", err, s.Source)
	}
	for name, content := range files {
		writeFile(t, filepath.Join(dir, name), content)
	}
}

type call struct {
	Package, Kind, Method, Text string
	Options                     options
	Predicates                  []string
	kind                        *shape.Kind
}

type options struct {
	Repair   *bool `json:"repair,omitempty"`
	CutShort bool  `json:"cutShort,omitempty"`
	MaxBytes int   `json:"maxBytes,omitempty"`
	MaxDepth int   `json:"maxDepth,omitempty"`
}

func (o options) inGo() (list []envelope.Option) {
	add := func(set bool, option envelope.Option) {
		if set {
			list = append(list, option)
		}
	}
	add(o.Repair != nil, envelope.WithoutRepair())
	add(o.CutShort, envelope.CutShort())
	add(o.MaxBytes > 0, envelope.MaxBytes(o.MaxBytes))
	add(o.MaxDepth > 0, envelope.MaxDepth(o.MaxDepth))
	return list
}

type outcome struct {
	Block, Value, Validated string
	Repairs                 []envelope.Repair
	Success                 bool
	Predicates              []bool
	Reason, Correction      string
	Problems                []envelope.Problem
	Omitted                 int
}

var reasons = map[error]string{
	envelope.ErrNoJSON: "no_json", envelope.ErrCutOff: "cut_off", envelope.ErrSyntax: "syntax",
	envelope.ErrShape: "shape", envelope.ErrLimit: "limit", envelope.ErrVersion: "version",
}

func (c call) inGo() (o outcome) {
	kind := envelope.FromShape(c.kind, "")
	o.Block, _ = envelope.LastJSONBlock(c.Text, c.Options.inGo()...)
	var document *envelope.Document
	var err error
	if c.Method == "decode" {
		document, err = kind.Decode([]byte(c.Text), c.Options.inGo()...)
	} else if reading, refusal := kind.Read(c.Text, c.Options.inGo()...); refusal != nil {
		err = refusal
	} else {
		document, o.Repairs = reading.Value, reading.Repairs
	}
	if refusal, refused := errors.AsType[*envelope.Error](err); refused {
		for class, reason := range reasons {
			if errors.Is(err, class) {
				o.Reason = reason
			}
		}
		o.Problems, o.Omitted, o.Correction = refusal.Problems, refusal.Omitted, kind.Correction(err)
		return o
	}
	o.Value, o.Success = document.String(), kind.ClaimsSuccess(document)
	for _, predicate := range c.kind.Type.Resolve().Predicates {
		o.Predicates = append(o.Predicates, predicate.Test.Holds(c.kind.Type, document))
	}
	return o
}

func pastSafeIntegers(document string) bool {
	tree, err := jsontree.Parse(document)
	return err == nil && spectest.Contains(tree, func(v *jsontree.Value) bool {
		f, fits := v.Float()
		return v.Type == jsontree.Number && (!fits || f >= 1<<53 || f <= -1<<53)
	})
}

func sameAsDoubles(a, b string) bool {
	var x, y any
	return a == b || json.Unmarshal([]byte(a), &x) == nil && json.Unmarshal([]byte(b), &y) == nil && cmp.Equal(x, y)
}

// compare makes the calls in both languages, and demands the same values, problems, repairs and corrections.
func compare(t *testing.T, calls []call) {
	t.Helper()
	dir, packages := t.TempDir(), map[*shape.Contract]string{}
	for i, c := range calls {
		if packages[c.kind.Contract] == "" {
			packages[c.kind.Contract] = fmt.Sprint("p", len(packages))
			generate(t, &spec.Spec{Contract: c.kind.Contract}, "", filepath.Join(dir, packages[c.kind.Contract]))
		}
		calls[i].Package, calls[i].Kind = packages[c.kind.Contract], c.kind.Name
		for _, predicate := range c.kind.Type.Resolve().Predicates {
			calls[i].Predicates = append(calls[i].Predicates, "is"+c.kind.Type.Resolve().GoName+predicate.GoName)
		}
	}
	writeFile(t, filepath.Join(dir, "drive.mjs"), readFile(t, "testdata/drive.mjs"))
	input, _ := json.Marshal(calls)
	var outcomes []outcome
	if err := json.Unmarshal(nodetest.Run(t, dir, input, "node", "drive.mjs"), &outcomes); err != nil {
		t.Fatal(err)
	}
	accepted, tooLarge, differences := 0, 0, 0
	for i, c := range calls {
		want, got := c.inGo(), outcomes[i]
		if want.Value != "" {
			accepted++
		}
		if len(got.Problems) > 0 && got.Problems[0].Code == "overflow" && pastSafeIntegers(want.Value) {
			tooLarge++
			continue
		}
		if sameAsDoubles(want.Value, got.Value) {
			want.Value, want.Validated = got.Value, got.Value
		}
		if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
			t.Errorf("%s(%q, %+v) of %s (-Go +JavaScript):\n%s", c.Method, c.Text, c.Options, c.Kind, diff)
			if differences++; differences == 5 {
				t.FailNow()
			}
		}
	}
	t.Logf("%d calls: Go accepts %d, of which %d hold a number too large for JavaScript", len(calls), accepted, tooLarge)
	if accepted < len(calls)/20 || accepted > len(calls)*19/20 {
		t.Error("the calls are too one-sided to show agreement")
	}
}

func TestSameAsGoOnDocuments(t *testing.T) {
	nodetest.Dir(t)
	specs := []*spec.Spec{load(t, root+"runtime/envelope/schema/testdata/corners.yaml"), load(t, root+"testdata/types/envgen.yaml")}
	specs = append(specs, load(t, root+"generator/testdata/open.yaml"))
	for _, name := range []string{"phases", "workflow", "dispatch"} {
		specs = append(specs, load(t, root+"gen/"+name+"/envgen.yaml"))
	}
	for seed := range effort.Rounds(*seeds) {
		specs = append(specs, spectest.SpecOrImporter(t, seed))
	}
	var calls []call
	for seed, s := range specs {
		for _, kind := range s.Kinds {
			for i, document := range append(spectest.Documents(kind, uint64(seed), 30), kind.Example.String()) {
				reply := document
				if s.Within != "" && i%2 == 0 {
					reply = fmt.Sprintf(`{"ok": %t, %q: %s}`, i%8 != 0, s.Within, document)
				}
				parse := call{kind: kind, Method: "parse", Text: "Done.\n```json\n" + reply + "\n```\n"}
				if i%5 == 0 {
					parse.Options.Repair = new(false)
				}
				calls = append(calls, call{kind: kind, Method: "decode", Text: document}, parse)
			}
		}
	}
	compare(t, calls)
}

var fragments = []string{
	"{", "}", "[", "]", ",", ":", `"`, "'", `\`, "“", "”", "‘", "’", "\n", "\t", " ", "\u00a0", "\ufeff", "\u200b", "\x00", "\x1b[0m", "\x1b]0;t\a", "\x1b(B",
	"```", "\n```\n", "\n```json\n", "```JSON5 ", "\n~~~json title=x\n", "<think>", "</think>", "\n</think>\n", "// c\n", "/* c */", "/*", "# c\n", "#1",
	"[THINK]", "\n[/THINK]", "◁think▷", "◁/think▷", "<|channel|>", "final<|message|>", "<|end|>", "<a>so ", "</a>", "\n<analysis>", "<|", "|>",
	"`", "``", "\n```py\n", "\n```yaml\n", "\n````md\n", "\n\n", "\n    ", "\n> ", "<!--", "-->", "<code>", "<Thinking>", "</thinking>", "'{'", "\nstatus: fail", "=",
	"{}", "{id}", "${A:-b}", "{a: 1}", `{"a": [1, {"b": 2}]}`, `, "more": 1`, ", more: 1", `"k":`, "True", "None", "nul", "-", "1e", "0.5", "é", "😀",
	`\u`, `\ud83d`, `\ud83d\ude00`, `\'`, `\x`, `\b`, "K", "ſ", "İ",
}

// garble cuts a reply, or drops a part of it, or puts in something that the scanner cares about.
func garble(r *rand.Rand, reply string) string {
	runes := []rune(reply)
	for range 1 + r.IntN(3) {
		switch at := r.IntN(len(runes) + 1); r.IntN(8) {
		case 0:
			runes = runes[:at]
		case 1:
			runes = slices.Delete(runes, at, min(at+1+r.IntN(3), len(runes)))
		case 2, 3:
			runes = append(runes, []rune(fragments[r.IntN(len(fragments))])...)
		default:
			runes = slices.Insert(runes, at, []rune(fragments[r.IntN(len(fragments))])...)
		}
	}
	return string(runes)
}

func TestSameAsGoOnReplies(t *testing.T) {
	nodetest.Dir(t)
	const path = root + "testdata/golden/replies/envgen.yaml"
	kind := load(t, path).Kinds[0]
	fenced := load(t, path).Kinds[0]
	fenced.Contract.LastJSONFence = true
	reporting, err := spec.Parse(path, append(readFile(t, path), "\nself_report: status == success\n"...))
	if err != nil {
		t.Fatal(err)
	}
	r := rand.New(rand.NewPCG(1, 2))
	var calls []call
	for line := range bytes.Lines(slices.Concat(readFile(t, root+"testdata/cases/replies.jsonl"), readFile(t, root+"testdata/cases/markdown.jsonl"))) {
		var c struct{ Reply string }
		if err := json.Unmarshal(line, &c); err != nil {
			t.Fatal(err)
		}
		for _, o := range []options{{}, {Repair: new(false)}, {MaxDepth: 1}, {MaxBytes: 100}} {
			calls = append(calls, call{kind: kind, Method: "parse", Text: c.Reply, Options: o})
		}
		calls = append(calls, call{kind: fenced, Method: "parse", Text: c.Reply}, call{kind: kind, Method: "decode", Text: c.Reply})
		for i := range effort.Rounds(*seeds) {
			calls = append(calls, call{kind: []*shape.Kind{kind, reporting.Kinds[0], fenced}[i%3], Method: "parse", Text: garble(r, c.Reply)})
		}
	}
	const valid = `{"status": "success", "summary": "s"`
	for _, text := range []string{
		strings.Repeat(`{"a":`, 300), strings.Repeat("[", 5000), strings.Repeat("{ /*", 2000), valid + `, "artifacts": [` + strings.Repeat("1,", 150) + "]}",
	} {
		calls = append(calls, call{kind: kind, Method: "parse", Text: text})
	}
	compare(t, append(calls, call{kind: kind, Method: "parse", Text: valid + "}", Options: options{CutShort: true}}))
}
