package cut

import (
	"errors"
	"strings"
	"testing"
)

func TestEachBreakNeedsAnAnswer(t *testing.T) {
	k := func(fields string) string { return "kinds: {k: {fields: {" + fields + "}}}\n" }
	const union = "types: {U: {tag: t, union: {a: {fields: {x: int}}, "
	const members = "union: {a: {fields: {x: int}}, b: {fields: {y: int}}}}"
	for _, test := range []struct {
		name, old, next string
		// short lists migrations that leave documents stranded, and enough those that do not.
		short, enough []string
	}{
		{"a removed field", k("a: int, b: int"), k("a: int"), []string{"", "k: {drop: [a], fill: {a: 1}}"}, []string{"k: {drop: [b]}", "k: {no_migration: {b: why}}", "no_migration: why"}},
		{"a removed optional field", k(`a: int, "b?": int`), k("a: int"), []string{""}, []string{"k: {drop: [b]}"}},
		{"a new required field", k("a: int"), k("a: int, b: int"), []string{""}, []string{"k: {fill: {b: 1}}", "base: {fill: {b: 1}}"}},
		{"an optional field moves to a required one", k(`"a?": int`), k("b: int"), []string{"k: {move: {a: b}}"}, []string{"k: {move: {a: b}, fill: {b: 0}}"}},
		{"a move to a narrower type", k("a: string"), k("b: string(..500)"), []string{"k: {move: {a: b}}"}, []string{"k: {move: {a: b}, no_migration: {a: why}}"}},
		{"a move to a smaller enum", k(`a: "enum(x, y, z)"`), k(`b: "enum(x, y)"`), []string{"k: {move: {a: b}}"}, []string{"k: {move: {a: b}, replace: {a: {z: y}}}"}},
		{"a move to a wider type", k("a: int"), k("b: any"), []string{""}, []string{"k: {move: {a: b}}"}},
		{"a move onto a field that stays", k("a: int(5..), b: int(..0)"), k("b: int"), []string{"k: {move: {a: b}}"}, []string{"k: {move: {a: b}, drop: [b]}"}},
		{"half of a removed object", k(`m: {fields: {a: int, "b?": int}}`), k("a: int"), []string{"k: {move: {m.a: a}}"}, []string{"k: {move: {m.a: a}, drop: [m]}"}},
		{"two removed members", k(`e: "enum(a, b, c, d)"`), k(`e: "enum(a, b)"`), []string{"k: {replace: {e: {c: a}}}"}, []string{"k: {replace: {e: {c: a, d: b}}}", "KE: {replace: {c: a, d: b}}"}},
		{"a renamed union member", k("u: U") + union + "b: {fields: {y: int}}}}}\n", k("u: U") + union + "c: {fields: {z: int}}}}}\n",
			[]string{"", "k: {replace: {u.t: {b: c}}}"}, []string{"k: {replace: {u.t: {b: c}}, move: {u.y: u.z}}"}},
		{"null goes", k("a: int | null"), k("a: int"), []string{""}, []string{"k: {fill: {a: 0}}", "k: {replace: {a: {null: 0}}}"}},
		{"another type", k("a: int"), k("a: string"), []string{"", "k: {replace: {a: {1: one}}}"}, []string{"k: {drop: [a], fill: {a: x}}", "k: {no_migration: {a: why}}"}},
		{"a new rule", k("a: int"), "kinds: {k: {fields: {a: int}, rules: {r: {require: a > 3}}}}\n", []string{""}, []string{"k: {no_migration: {r: why}}"}},
		{"a removed kind", "kinds: {k: {fields: {a: int}}, j: {fields: {b: int}}}\n", k("a: int"),
			[]string{"", "j: {rename: k}"}, []string{"j: {no_migration: why}", "j: {rename: k, move: {b: a}}"}},
		{"a named type", k("a: T, b: T") + "types: {T: {fields: {x: int}}}\n", k("a: T, b: T") + "types: {T: {fields: {y: int}}}\n",
			[]string{"k: {move: {a.x: a.y}}"}, []string{"T: {move: {x: y}}"}},
		{"a tuple gains an item", k(`s: "tuple(string, int)"`), k(`s: "tuple(string, int, bool)"`), []string{""}, []string{"k: {fill: {s.2: false}}"}},
		{"a tuple loses an item", k(`s: "tuple(string, int, bool?)"`), k(`s: "tuple(string, int)"`), []string{"", "k: {replace: {s.1: {1: 2}}}"}, []string{"k: {drop: [s.2]}"}},
		{"a tuple becomes an object", k(`s: "tuple(string, int)"`), k("s: {fields: {file: string, line: int}}"),
			[]string{"", "k: {move: {s.0: s.file}}"}, []string{"k: {move: {s.0: s.file, s.1: s.line}}"}},
		{"an object becomes a tuple", k("s: {fields: {file: string, line: int}}"), k(`s: "tuple(string, int)"`),
			[]string{"", "k: {move: {s.line: s.0, s.file: s.1}}"}, []string{"k: {move: {s.file: s.0, s.line: s.1}}"}},
		{"a list becomes a tuple", k(`s: "int[2..2]"`), k(`s: "tuple(int, int(1..))"`), []string{""}, []string{"k: {no_migration: {s: why}}"}},
		{"an item of a tuple loses a member", k(`s: "tuple(int, E)"`) + "types: {E: {enum: [a, b]}}\n", k(`s: "tuple(int, E)"`) + "types: {E: {enum: [a]}}\n",
			[]string{""}, []string{"E: {replace: {b: a}}", "k: {replace: {s.1: {b: a}}}"}},
		{"a map takes fewer keys", k(`m: "map(enum(a, b), int)"`), k(`m: "map(enum(a), int)"`), []string{""}, []string{"k: {drop: [m.b]}", "k: {no_migration: {m: why}}"}},
		{"a type under further keys", k("o: {further: map(T)}") + "types: {T: {fields: {x: int}}}\n", k("o: {further: map(T)}") + "types: {T: {fields: {y: int}}}\n",
			[]string{"", "T: {drop: [x]}"}, []string{"T: {move: {x: y}}"}},
		{"a further key becomes a field", k("o: {further: map(int)}"), k(`o: {further: map(int), fields: {"b?": string}}`), []string{""}, []string{"k: {drop: [o.b]}"}},
		{"a member with a number for a tag goes", k("u: {tag: {key: c, type: int}, union: {0: {}, 1: {}, 2: {}}}"), k("u: {tag: {key: c, type: int}, union: {0: {}, 1: {}}}"),
			[]string{""}, []string{"k: {replace: {u.c: {2: 1}}}"}},
		{"a boolean tag becomes a string", k("u: {tag: {key: ok, type: bool}, union: {true: {}, false: {}}}"), k("u: {tag: state, union: {done: {}, failed: {}}}"),
			[]string{"", "k: {move: {u.ok: u.state}, replace: {u.ok: {true: done}}}"}, []string{"k: {move: {u.ok: u.state}, replace: {u.ok: {true: done, false: failed}}}"}},
		{"a tag loses its default", k("u: {tag: {key: t, default: a}, union: {a: {}, b: {}}}"), k("u: {tag: t, union: {a: {}, b: {}}}"), nil, []string{""}},
		{"members get a tag", k("u: {match: one, " + members), k("u: {tag: t, " + members), []string{"", "KUA: {fill: {t: a}}"}, []string{"KUA: {fill: {t: a}}, KUB: {fill: {t: b}}"}},
		{"members lose their tag", k("u: {tag: t, " + members), k("u: {match: one, " + members), []string{""}, []string{"k: {drop: [u.t]}"}},
		{"a member without a tag goes", k("u: {match: one, " + members), k("u: {match: one, union: {a: {fields: {x: int}}}}"),
			[]string{""}, []string{"k: {no_migration: {u: why}}", "k: {move: {u.y: u.x}}", "KUB: {move: {y: x}}"}},
		{"wider keys, and a list for a tuple", k(`m: "map(int, int)", s: "tuple(int, int)"`), k(`m: map(int), s: "int[]"`), nil, []string{""}},
		{"breaks that strand nothing", k("a: int, b: int = 1, c: int = 1, d: int"), k(`"a?": int | null, b: int = 2, c: int, d: number, v: version`), nil, []string{""}},
	} {
		t.Run(test.name, func(t *testing.T) {
			p := newProject(t)
			p.release(t, head+test.old)
			prepare := func(steps string) error {
				if steps != "" {
					steps = "migrations: {2.0.0: {" + steps + "}}"
				}
				plan, err := p.prepare(t, head+test.next+steps)
				if err == nil && !strings.HasPrefix(plan.Memo, "# Migrating c from 1.0.0 to 2.0.0") {
					t.Errorf("%s: the memo is %q", steps, plan.Memo)
				}
				return err
			}
			for _, steps := range test.short {
				if refusal, ok := errors.AsType[*Refusal](prepare(steps)); !ok || refusal.Unanswered == nil {
					t.Errorf("%q was not refused for a break: %v", steps, prepare(steps))
				}
			}
			for _, steps := range test.enough {
				if refusal, ok := errors.AsType[*Refusal](prepare(steps)); ok {
					t.Errorf("%q was refused: %s", steps, refusal.Unanswered[0].Message)
				} else {
					check(t, prepare(steps))
				}
			}
		})
	}
}

func TestOutline(t *testing.T) {
	p := newProject(t)
	p.release(t, head+`kinds: {k: {fields: {a: int, e: "enum(x, y, z, w)[]", s: string}}, j: {fields: {a: int}}}`)
	_, err := p.prepare(t, head+`kinds: {k: {fields: {b: int, e: "enum(x, y)[]", s: string(1..)}}}`)
	const want = `migrations:
  2.0.0:
    j:
      rename: <its new name>  # or no_migration: <why>
    k:
      move:
        a: <its new path>  # or list it under drop
      fill:
        b: <a value>  # unless a field moves here
      replace:
        e[]:
          "z": <its replacement>
          "w": <its replacement>
      no_migration:
        s: <why such envelopes cannot be carried over>
`
	if refusal, ok := errors.AsType[*Refusal](err); !ok || refusal.Outline != want {
		t.Errorf("%v\n%+v", err, refusal)
	}
}
