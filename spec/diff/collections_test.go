package diff_test

import (
	"testing"

	"github.com/envgen/envgen/spec/diff"
)

func TestTuplesKeysAndUnionsWithoutAStringTag(t *testing.T) {
	const (
		path, url, line = "p: {fields: {path: string}}", "u: {fields: {url: string}}", "l: {fields: {path: string, line: int}}"
		exits           = "a: {tag: {key: code, type: int}, union: {0: {}, 1: {}"
		twinRules       = "a: {fields: {b?: int}, rules: {r: {require: b is present}, s: {require: b is present, hint: Say it.}}}"
		// Only one of the members has the field that the rule reads, and it has a default.
		ruleThroughMembers = "a: {fields: {u: {match: one, union: {p: {fields: {x: int, n: int = 1}}, " + url + "}}}, rules: {r: {require: u.n == 1}}}"
	)
	for _, c := range []struct {
		before, after, want string
		asSchemas           bool
	}{
		{before: "a: tuple(string, int)", after: "a: tuple(string, int(1..))", want: `major constraint_tightened a[1] new_rejects {"a":["a",0]}`},
		{before: "a: tuple(string, int)", after: "a: tuple(string, int, bool?)", want: `minor constraint_loosened a old_rejects {"a":["a",0,false]}`},
		{before: "a: tuple(string, int)", after: "a: tuple(string, int, bool)", want: `major constraint_tightened a new_rejects {"a":["a",0]}` + "\n" +
			`minor constraint_loosened a old_rejects {"a":["a",0,false]}`},
		{before: "a: tuple(string, int)", after: "a: tuple(string, int?)", want: `major field_now_optional a old_rejects {"a":["a"]}` + "\n" +
			`minor constraint_loosened a old_rejects {"a":["a"]}`},
		{before: "a: tuple(string, ...int)", after: "a: tuple(string, ...bool)", want: `major type_changed a[1] new_rejects {"a":["a",0]}`},
		{before: "a: tuple(int, int)", after: "a: int[2..2]", want: `major type_changed a`},
		{before: "a: tuple(int, int)", after: "a: int[2..2]", want: ``, asSchemas: true},
		{before: "a: map(int)", after: "a: map(string(2..), int)", want: `major constraint_tightened a new_rejects {"a":{"a":0}}`},
		{before: "a: map(int(1..5), int)", after: "a: map(int(1..), int)", want: `minor constraint_loosened a old_rejects {"a":{"6":0}}`},
		{before: "a: map(enum(x, y), int)", after: "a: map(enum(x), int)", want: `major constraint_tightened a new_rejects {"a":{"y":0}}` + "\n" +
			`major name_removed`},
		{before: "a: map(int, int)", after: "a: map(int)", want: `major type_changed a` + "\n" +
			`minor constraint_loosened a old_rejects {"a":{"a":0}}`},
		{before: "a: {further: map(int)}", after: "a: {further: map(int(0..))}", want: `major constraint_tightened a.* new_rejects {"a":{"key":-1}}`},
		{before: "a: {further: map(int)}", after: "a: {further: map(int), fields: {b?: int}}", want: `minor optional_field_added a.b`},
		{before: "a: {further: map(int)}", after: "a: {further: map(int), fields: {b?: string}}", want: `major type_changed a.b new_rejects {"a":{"b":0}}` + "\n" +
			`minor optional_field_added a.b`},
		{before: "a: {further: map(int), fields: {b?: int}}", after: "a: map(int)", want: ``, asSchemas: true},
		{before: "a: {fields: {b: int}}", after: "a: {fields: {b: int}, further: map(int)}", want: `major constraint_tightened a new_rejects {"a":{"b":0,"a":"a"}}`},
		{before: "a: {fields: {b: int}, unknown_fields: reject}", after: "a: {fields: {b: int}, further: map(int)}", want: `minor unknown_fields_allowed a old_rejects {"a":{"b":0,"key":0}}`, asSchemas: true},
		{before: "a: {fields: {b: int}, further: map(int)}", after: "a: {fields: {b: int}}", want: `major unknown_fields_lost a reads_differently {"a":{"b":0,"key":0}}` + "\n" +
			`major name_removed`},
		{before: "a: string", after: "a: email", want: `major constraint_tightened a new_rejects {"a":"a"}`},
		{before: exits + "}}", after: exits + ", 2: {}}}", want: `minor union_member_added a old_rejects {"a":{"code":2}}`},
		{before: exits + "}}", after: "a: {tag: code, union: {0: {}, 1: {}}}", want: `major union_member_removed a new_rejects {"a":{"code":0}}` + "\n" +
			`major union_member_removed a new_rejects {"a":{"code":1}}` + "\n" +
			`minor union_member_added a old_rejects {"a":{"code":"0"}}` + "\n" +
			`minor union_member_added a old_rejects {"a":{"code":"1"}}`},
		{before: "a: {tag: {key: t, default: x}, union: {x: {}, y: {}}}", after: "a: {tag: t, union: {x: {}, y: {}}}", want: `major field_now_required a(x).t new_rejects {"a":{}}`},
		{before: "a: {match: one, union: {" + path + "}}", after: "a: {match: one, union: {" + path + ", " + url + "}}", want: `minor union_member_added a old_rejects {"a":{"url":"a"}}`, asSchemas: true},
		{before: "a: {match: first, union: {" + line + "}}", after: "a: {match: first, union: {" + line + ", " + path + "}}", want: `minor union_member_added a old_rejects {"a":{"path":"a"}}`, asSchemas: true},
		{before: "a: {match: first, union: {" + line + ", " + path + "}}", after: "a: {match: first, union: {" + path + ", " + line + "}}", want: `major constraint_tightened a reads_differently {"a":{"path":"a","line":0}}`},
		{before: "a: {match: one, union: {" + line + "}}", after: "a: {match: one, union: {" + line + ", " + path + "}}", want: `major constraint_tightened a new_rejects {"a":{"path":"a","line":0}}` + "\n" +
			`minor union_member_added a old_rejects {"a":{"path":"a"}}`, asSchemas: true},
		{before: "a: {match: one, union: {" + path + ", " + url + "}}", after: "a: {match: one, union: {" + url + ", file: {fields: {path: string}}}}", want: ``, asSchemas: true},
		{before: "a: {match: one, union: {" + path + ", " + url + "}}", after: "a: {match: one, union: {p: {fields: {url: string}}, u: {fields: {path: string, n?: int}}}}", want: `minor optional_field_added a(u).n`, asSchemas: true},
		{before: "a: {fields: {path: string}}", after: "a: {match: first, union: {" + path + ", " + url + "}}", want: `minor union_member_added a old_rejects {"a":{"url":"a"}}`, asSchemas: true},
		{before: "a: {fields: {path: string, line: int}}", after: "a: {match: one, union: {" + line + ", " + path + "}}", want: `major constraint_tightened a new_rejects {"a":{"path":"a","line":0}}` + "\n" +
			`minor union_member_added a old_rejects {"a":{"path":"a"}}`, asSchemas: true},
		{before: "a: {match: first, union: {" + path + ", " + url + "}}", after: "a: {fields: {path: string}}", want: `major union_member_removed a new_rejects {"a":{"url":"a"}}`, asSchemas: true},
		{before: "a: {match: one, union: {" + path + "}}", after: "a: {tag: t, union: {" + path + "}}", want: `major required_field_added a(p).t new_rejects {"a":{"path":"a"}}`},
		{before: "a: {tag: t, union: {x: {}, y: {}}}", after: `a: {match: one, union: {x: {fields: {t: const("x")}}, y: {fields: {t: const("y")}}, z: {}}}`, want: `major constraint_tightened a new_rejects {"a":{"t":"x"}}` + "\n" +
			`major constraint_tightened a new_rejects {"a":{"t":"y"}}` + "\n" +
			`minor union_member_added a old_rejects {"a":{}}`, asSchemas: true},
		{before: "a: {further: map(int)}", after: "a: {further: map(int), fields: {b?: int | string | null}}", want: `minor optional_field_added a.b`},
		{before: "a: {further: map(int)}", after: "a: {further: map(int), fields: {b?: int(0..) | null}}", want: `major constraint_tightened a.b new_rejects {"a":{"b":-1}}` + "\n" +
			`minor optional_field_added a.b`},
		{before: "a: {match: first, union: {" + line + ", " + path + "}}", after: "a: {match: first, union: {" + path + ", " + line + "}}", want: ``, asSchemas: true},
		{before: "a: {match: first, unknown_fields: reject, union: {" + url + ", " + path + "}}", after: "a: {match: one, unknown_fields: reject, union: {" + url + ", " + path + "}}", want: ``},
		{before: "a: {match: one, union: {" + url + ", " + path + "}}", after: "a: {match: one, union: {" + url + ", " + line + "}}", want: `major required_field_added a(l).line new_rejects {"a":{"path":"a"}}`, asSchemas: true},
		{before: "a: {match: first, union: {" + url + ", " + path + "}}", after: "a: {match: one, union: {" + url + ", " + path + "}}", want: `major constraint_tightened a new_rejects {"a":{"url":"a","path":"a"}}`},
		{before: twinRules, after: twinRules},
		{before: ruleThroughMembers, after: ruleThroughMembers},
	} {
		got := summarize(diff.Compare(load(t, "fields:; >"+c.before), load(t, "fields:; >"+c.after), diff.Options{Schemas: c.asSchemas}))
		if got != c.want {
			t.Errorf("%s to %s:\n%s\nwant:\n%s", c.before, c.after, got, c.want)
		}
	}
}
