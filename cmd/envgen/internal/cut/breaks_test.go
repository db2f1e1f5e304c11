package cut

import (
	"errors"
	"strings"
	"testing"
)

func TestEachBreakNeedsAnAnswer(t *testing.T) {
	k := func(fields string) string { return "kinds: {k: {fields: {" + fields + "}}}\n" }
	const union = "types: {U: {tag: t, union: {a: {fields: {x: int}}, "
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
        s: <why such documents cannot be carried over>
`
	if refusal, ok := errors.AsType[*Refusal](err); !ok || refusal.Outline != want {
		t.Errorf("%v\n%+v", err, refusal)
	}
}
