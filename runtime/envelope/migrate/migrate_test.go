package migrate_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/envgen/envgen/internal/release"
	"github.com/envgen/envgen/runtime/envelope"
	"github.com/envgen/envgen/runtime/envelope/migrate"
	"github.com/envgen/envgen/runtime/envelope/shape"
	"github.com/envgen/envgen/spec"
)

// history takes the versions of a contract, each without its first three lines, as 1.0.0, 2.0.0 and so on.
func history(t testing.TB, versions ...string) *migrate.History {
	t.Helper()
	var last *spec.Spec
	var eras []*shape.Era
	for i, body := range versions {
		s, err := spec.Parse("envgen.yaml", fmt.Appendf(nil, "envgen: 1\ncontract: c\nversion: %d.0.0\n%s", i+1, body))
		if err != nil {
			t.Fatal(err)
		}
		if last != nil {
			era, err := s.Era(last, s)
			if err != nil {
				t.Fatal(err)
			}
			eras = append(eras, era)
		}
		last = s
	}
	h, err := release.NewHistory(eras, last.Contract)
	if err != nil {
		t.Fatal(err)
	}
	return h
}

// kind writes the kind k from "name: type" fields that ; divides, with types after a ;; if it has any.
func kind(fields string) string {
	fields, types, _ := strings.Cut(fields, ";; ")
	text := "kinds:\n  k:\n    fields:\n      " + strings.ReplaceAll(fields, "; ", "\n      ") + "\n"
	if types != "" {
		text += "types: {" + types + "}\n"
	}
	return text
}

func steps(flow string) string { return "migrations:\n  2.0.0: {" + flow + "}\n" }

func TestSteps(t *testing.T) {
	const (
		file = `;; F: {fields: {name: string}}`
		path = `;; F: {fields: {path: string}}`
	)
	for _, test := range []struct {
		name, old, next, steps string
		// cases alternates a document with what comes of it: JSON, or a problem's code and path.
		cases []string
	}{
		{"a rename keeps the key's position", "a: int; z: int", "b: int; z: int", "k: {move: {a: b}}",
			[]string{`{"a":1,"z":2}`, `{"b":1,"z":2}`, `{"a":1,"b":1,"z":2}`, `{"b":1,"z":2}`, `{"a":1,"b":3,"z":2}`, "occupied a"}},
		{"two fields trade places", "a: int; b: string", "a: string; b: int", "k: {move: {a: b, b: a}}",
			[]string{`{"a":1,"b":"x"}`, `{"a":"x","b":1}`}},
		{"into a map", "p: string; args: map(any) | null", "args: map(any) | null", "k: {move: {p: args.p}}",
			[]string{`{"p":"x","args":{"n":12345678901234567890.10}}`, `{"args":{"n":12345678901234567890.10,"p":"x"}}`,
				`{"p":"x","args":{"p":"y"}}`, "occupied p", `{"p":"x","args":null}`, "nowhere_to_go p"}},
		{"into a new object", "name: string", "f: F" + file, "k: {move: {name: f.name}}", []string{`{"name":"x"}`, `{"f":{"name":"x"}}`}},
		{"out of an object that goes", "f: F | null" + file, "name?: string", "k: {move: {f.name: name}}",
			[]string{`{"f":{"name":"x"}}`, `{"name":"x"}`, `{"f":null}`, `{}`, `{"f":{"name":"x","more":1}}`, "nowhere_to_go f"}},
		{"an object becomes its field", "f: F" + file, "f: string", "k: {move: {f.name: f}}", []string{`{"f":{"name":"x"}}`, `{"f":"x"}`}},
		{"in each item", "fs: F[]" + file, "fs: F[]" + path, `k: {move: {"fs[].name": "fs[].path"}}`,
			[]string{`{"fs":[{"name":"a"},{"name":"b"}]}`, `{"fs":[{"path":"a"},{"path":"b"}]}`, `{"fs":[]}`, `{"fs":[]}`,
				`{"fs":[{"name":"a"},{"name":"b","path":"c"}]}`, "occupied fs[1].name"}},
		{"in each item of a list that moves", "fs: F[]" + file, "gs: F[]" + path, `k: {move: {"fs[].name": "gs[].path", fs: gs}}`,
			[]string{`{"fs":[{"name":"a"}]}`, `{"gs":[{"path":"a"}]}`}},
		{"in each value of a map", "m: map(F)" + file, "m: map(F)" + path, `k: {move: {m.*.name: m.*.path}}`,
			[]string{`{"m":{"a.b":{"name":"a"},"":{"name":"b"}}}`, `{"m":{"a.b":{"path":"a"},"":{"path":"b"}}}`}},
		{"from one map to another", "m: map(F)" + file, "n: map(string)", `k: {move: {m.*.name: n.*}}`,
			[]string{`{"m":{"x":{"name":"a"},"y":{"name":"b"}}}`, `{"n":{"x":"a","y":"b"}}`, `{"m":{}}`, `{"n":{}}`}},
		{"strings become objects", "fs: string[]", "fs: F[]" + path, `k: {move: {"fs[]": "fs[].path"}}`,
			[]string{`{"fs":["a","b"]}`, `{"fs":[{"path":"a"},{"path":"b"}]}`}},
		{"objects become strings", "fs: F[]" + path, "ps: string[]", `k: {move: {"fs[].path": "ps[]"}}`,
			[]string{`{"fs":[{"path":"a"},{"path":"b"}]}`, `{"ps":["a","b"]}`, `{"fs":[]}`, `{"ps":[]}`}},
		{"no item loses its position", "fs: F[];; F: {fields: {n?: int}}", "ns: int[]", `k: {move: {"fs[].n": "ns[]"}}`,
			[]string{`{"fs":[{},{"n":1}]}`, "nowhere_to_go ns[0]"}},
		{"one becomes many", "t: string", "t: string[]", `k: {move: {t: "t[]"}}`, []string{`{"t":"a"}`, `{"t":["a"]}`}},
		{"one joins many", "t: string; ts: string[]", "ts: string[]", `k: {move: {t: "ts[]"}}`, []string{`{"t":"a","ts":["b"]}`, `{"ts":["b","a"]}`}},
		{"into every item", "n: int; fs: F[]" + file, "fs: F[];; F: {fields: {name: string, n: int}}", `k: {move: {n: "fs[].n"}}`,
			[]string{`{"n":1,"fs":[{"name":"a"},{"name":"b"}]}`, `{"fs":[{"name":"a","n":1},{"name":"b","n":1}]}`, `{"n":1,"fs":[]}`, "nowhere_to_go n"}},
		{"out of items that must agree", "fs: F[]" + file, "name: string", `k: {move: {"fs[].name": name}}`,
			[]string{`{"fs":[{"name":"a"},{"name":"a"}]}`, `{"name":"a"}`, `{"fs":[{"name":"a"},{"name":"b"}]}`, "occupied fs[1].name"}},
		{"a type, at every depth", `t: T;; T: {fields: {a: int, sub: "T[] = []"}}`, `t: T;; T: {fields: {b: int, c: bool, sub: "T[] = []"}}`,
			"T: {move: {a: b}, fill: {c: true}}", []string{`{"t":{"a":1,"sub":[{"a":2}]}}`, `{"t":{"b":1,"sub":[{"b":2,"c":true}],"c":true}}`}},
		{"fill", "a?: string | null", "a: string; f: F" + file, "k: {fill: {a: 1.10, f.name: x}}",
			[]string{`{}`, `{"a":"1.10","f":{"name":"x"}}`, `{"a":null}`, `{"a":"1.10","f":{"name":"x"}}`, `{"a":"kept"}`, `{"a":"kept","f":{"name":"x"}}`}},
		{"fill makes no optional object", "f?: F" + file, "f?: F;; F: {fields: {name: string, n: int}}", "k: {fill: {f.n: 0}}",
			[]string{`{}`, `{}`, `{"f":{"name":"a"}}`, `{"f":{"name":"a","n":0}}`}},
		{"a union's members", "u: U;; U: {tag: t, union: {a: {fields: {x: int}}, b: {fields: {x: int}}}}",
			"u: U;; U: {tag: t, union: {c: {fields: {y: int}}, b: {fields: {x: int, n: int}}}}",
			"U: {replace: {t: {a: c}}, fill: {n: 7}}, UA: {move: {x: y}}",
			[]string{`{"u":{"t":"a","x":1}}`, `{"u":{"t":"c","y":1}}`, `{"u":{"t":"b","x":1}}`, `{"u":{"t":"b","x":1,"n":7}}`}},
		{"replace happens once", "e: E[];; E: {enum: [a, b, c]}", "e: E[];; E: {enum: [b, c]}", "E: {replace: {a: b, b: c}}",
			[]string{`{"e":["a","b","c"]}`, `{"e":["b","c","c"]}`}},
		{"replace and move", "e: enum(a, b) | null", "f: enum(b, c)", "k: {replace: {e: {a: b, null: c}}, move: {e: f}}",
			[]string{`{"e":"a"}`, `{"f":"b"}`, `{"e":null}`, `{"f":"c"}`}},
		{"drop", "a: int; fs: F[];; F: {fields: {name: string, n: int}}", "fs: F[]" + file, `k: {drop: [a, "fs[].n"]}`,
			[]string{`{"a":1,"fs":[{"name":"x","n":1}]}`, `{"fs":[{"name":"x"}]}`}},
		{"nothing is lost in silence", "a: int; b?: int", "a: int", "k: {no_migration: {a: none}}",
			[]string{`{"a":1,"b":2}`, "nowhere_to_go b", `{"a":1,"stray":null}`, "nowhere_to_go stray", `{"a":1,"a":2}`, "duplicate_key a", `{}`, "missing a", `[]`, "type "}},
		{"an absent key keeps its meaning", "a: int = 1; b: int = 1; c: int = 1; d: int = 1", "a: int = 2; b: int = 1; c: int", "k: {drop: [d]}",
			[]string{`{}`, `{"a":1,"c":1}`}},
		{"a default does not occupy", "a?: int; b: int = 0", "b: int = 0", "k: {move: {a: b}}", []string{`{"a":5}`, `{"b":5}`, `{}`, `{}`, `{"a":5,"b":0}`, "occupied a"}},
		{"a default list takes an item", "a: int; b: int[] = []", "b: int[] = []", `k: {move: {a: "b[]"}}`, []string{`{"a":5}`, `{"b":[5]}`}},
		{"no migration for some", "s: string", "s: string(..2)", "k: {no_migration: {s: too long}}", []string{`{"s":"ab"}`, `{"s":"ab"}`, `{"s":"abc"}`, "no_migration s"}},
		{"no migration for a field that moves", "s: string", "t: string(..2)", "k: {move: {s: t}, no_migration: {s: too long}}", []string{`{"s":"abc"}`, "no_migration t"}},
		{"no migration for a type", "a: N[]; b: int;; N: int", "c: N[]; b: int(..9);; N: int(..9)", "k: {move: {a: c}}, N: {no_migration: too large}",
			[]string{`{"a":[1],"b":1}`, `{"c":[1],"b":1}`, `{"a":[1,10],"b":1}`, "no_migration c[1]", `{"a":[1],"b":10}`, "range b"}},
		{"no migration for any", "s: string", "s: int", "k: {no_migration: start again}", []string{`{"s":"a"}`, "no_migration "}},
		{"a tuple becomes an object", "s: tuple(string, int?)", "s: {fields: {file: string, line?: int}}", "k: {move: {s.0: s.file, s.1: s.line}}",
			[]string{`{"s":["a",1]}`, `{"s":{"file":"a","line":1}}`, `{"s":["a"]}`, `{"s":{"file":"a"}}`}},
		{"fields become a tuple", "file: string; line: int", "s: tuple(string, int)", "k: {move: {line: s.1, file: s.0}}",
			[]string{`{"file":"a","line":1}`, `{"s":["a",1]}`}},
		{"no item of a tuple loses its position", "file?: string; line: int", "s: tuple(string, int)", "k: {move: {line: s.1, file: s.0}}",
			[]string{`{"line":1}`, "nowhere_to_go s.1"}},
		{"a tuple's items move, fill and drop", "s: tuple(string, int, bool)[]", "s: tuple(int, string, int)[]",
			`k: {move: {"s[].0": "s[].1", "s[].1": "s[].0"}, drop: ["s[].2"], fill: {"s[].2": 7}}`, []string{`{"s":[["a",1,true]]}`, `{"s":[[1,"a",7]]}`}},
		{"a type in a tuple and under further keys", "s: tuple(int, F); o: {further: map(F)}" + file, "s: tuple(int, F); o: {further: map(F)}" + path, "F: {move: {name: path}}",
			[]string{`{"s":[1,{"name":"a"}],"o":{"x":{"name":"b"}}}`, `{"s":[1,{"path":"a"}],"o":{"x":{"path":"b"}}}`}},
		{"a field becomes a further key", "n: int; o: {fields: {a: int}}", "o: {fields: {a: int}, further: 'map(string(..1), int)'}", "k: {move: {n: o.n}}",
			[]string{`{"n":1,"o":{"a":2}}`, `{"o":{"a":2,"n":1}}`, `{"n":1,"o":{"a":2,"long":3}}`, "nowhere_to_go o.long"}},
		{"a tag changes its type", "u: U;; U: {tag: {key: ok, type: bool}, union: {true: {}, false: {}}}", "u: U;; U: {tag: {key: code, type: int}, union: {0: {}, 1: {}}}",
			"U: {move: {ok: code}, replace: {ok: {true: 0, false: 1}}}", []string{`{"u":{"ok":false}}`, `{"u":{"code":1}}`}},
		{"an absent tag keeps its meaning", "u: U;; U: {tag: {key: t, default: a}, union: {a: {}, b: {}}}", "u: U;; U: {tag: {key: t, default: b}, union: {a: {}, b: {}}}",
			"U: {no_migration: {t: none}}", []string{`{"u":{}}`, `{"u":{"t":"a"}}`}},
		{"members without a tag", "u: U;; U: {match: one, union: {a: {fields: {x: int}}, b: {fields: {y: int}}}}",
			"u: U;; U: {match: one, union: {a: {fields: {z: int}}, b: {fields: {y: int, n: int}}}}", "UA: {move: {x: z}}, UB: {fill: {n: 7}}",
			[]string{`{"u":{"x":1}}`, `{"u":{"z":1}}`, `{"u":{"y":1}}`, `{"u":{"y":1,"n":7}}`}},
		{"members get a tag", "u: U;; U: {match: one, union: {a: {fields: {x: int}}, b: {fields: {y: int}}}}",
			"u: U;; U: {tag: t, union: {a: {fields: {x: int}}, b: {fields: {y: int}}}}", "UA: {fill: {t: a}}, UB: {fill: {t: b}}",
			[]string{`{"u":{"y":1}}`, `{"u":{"y":1,"t":"b"}}`}},
		{"a new stamp", "a: int", "v: version; a: int", "k: {no_migration: {a: none}}", []string{`{"a":1}`, `{"a":1,"v":"2.0.0"}`}},
	} {
		t.Run(test.name, func(t *testing.T) {
			h := history(t, kind(test.old), kind(test.next)+steps(test.steps))
			for i := 0; i < len(test.cases); i += 2 {
				if got := outcome(h.Document("k", []byte(test.cases[i]), migrate.From("1.0.0"))); got != test.cases[i+1] {
					t.Errorf("%s\n got: %s\nwant: %s", test.cases[i], got, test.cases[i+1])
				}
			}
		})
	}
}

func outcome(migrated []byte, err error) string {
	if refusal, ok := errors.AsType[*migrate.Error](err); ok {
		return refusal.Problems[0].Code + " " + refusal.Problems[0].Path
	} else if err != nil {
		return err.Error()
	}
	return string(migrated)
}

// threeVersions renames the stamp and a field, and then the kind and the field again.
func threeVersions(t testing.TB) *migrate.History {
	return history(t,
		"within: data\n"+kind("v: version; a: int"),
		kind("stamp: version; b: int")+steps("k: {move: {v: stamp, a: b}}"),
		"kinds: {j: {fields: {stamp: version, c: int}}, fresh: {fields: {stamp: version}}}\nmigrations: {3.0.0: {k: {rename: j, move: {b: c}}}}")
}

func TestVersions(t *testing.T) {
	h := threeVersions(t)
	const want = `{"stamp":"3.0.0","c":1}`
	for _, test := range []struct{ kind, from, document, want string }{
		{"j", "", `{"v":"1.0.0","a":1}`, want},
		{"k", "", `{"v":"1.0.0","a":1}`, want},
		{"j", "", `{"stamp":"2.0.0","b":1}`, want},
		{"j", "", "\ufeff" + want + "\r\n", want},
		{"j", "1.0.0", `{"stamp":"2.0.0","b":1}`, want},
		{"j", "2.0.0", `{"stamp":"2.5.0","b":1}`, want},
		{"j", "", `{"stamp":"2.5.0","b":1}`, "unknown_version stamp"},
		{"j", "1.0.0", `{"stamp":"3.1.0","c":1}`, "unknown_version stamp"},
		{"j", "", `{"stamp":"latest","c":1}`, "unknown_version stamp"},
		{"j", "", `{"c":1}`, "unknown_version "},
		{"j", "", `{"stamp":"2.0.0","c":1}`, "missing b"},
		{"j", "", `{"stamp":`, "syntax "},
		{"fresh", "", `{"stamp":"2.0.0"}`, "no_migration "},
		{"j", "1", want, `cannot migrate from "1": that is not a version such as 1.2.0`},
		{"x", "", want, `no version of c has a kind "x"`},
	} {
		if got := outcome(h.Document(test.kind, []byte(test.document), migrate.From(test.from))); got != test.want {
			t.Errorf("%+v: got %s", test, got)
		}
	}
	_, err := h.Document("j", []byte(`{"stamp":"4.0.0"}`))
	if newer, ok := errors.AsType[*envelope.VersionError](err); !ok || newer.Stamp != "4.0.0" {
		t.Errorf("a higher major gave %v", err)
	}
}

func TestChildrenAndBaseShareSteps(t *testing.T) {
	h := history(t,
		"base: {x: int}\nkinds: {p: {fields: {a: int}}, k: {extends: p}}",
		"base: {y: int}\nkinds: {p: {fields: {b: int}}, k: {extends: p}}\n"+steps("base: {move: {x: y}}, p: {move: {a: b}}"))
	if got := outcome(h.Document("k", []byte(`{"x":1,"a":2}`), migrate.From("1.0.0"))); got != `{"y":1,"b":2}` {
		t.Error(got)
	}
}

func TestDropIsForStrayKeys(t *testing.T) {
	input := []byte(`{"v":"1.0.0","a":1,"debug":true}`)
	if got := outcome(threeVersions(t).Document("j", input, migrate.Drop("debug"))); got != `{"stamp":"3.0.0","c":1}` {
		t.Error(got)
	}
	if string(input) != `{"v":"1.0.0","a":1,"debug":true}` {
		t.Errorf("the input became %s", input)
	}
}
