package diff_test

import (
	"testing"

	"github.com/envgen/envgen/spec/diff"
)

func TestTuplesKeysAndUnionsWithoutAStringTag(t *testing.T) {
	const (
		path, url, line = "p: {fields: {path: string}}", "u: {fields: {url: string}}", "l: {fields: {path: string, line: int}}"
		exits           = "a: {tag: {key: code, type: int}, union: {0: {}, 1: {}"
	)
	for _, c := range []struct {
		before, after, want string
		asSchemas           bool
	}{
		{before: "a: tuple(string, int)", after: "a: tuple(string, int(1..))", want: `@@`},
		{before: "a: tuple(string, int)", after: "a: tuple(string, int, bool?)", want: `@@`},
		{before: "a: tuple(string, int)", after: "a: tuple(string, int, bool)", want: `@@`},
		{before: "a: tuple(string, int)", after: "a: tuple(string, int?)", want: `@@`},
		{before: "a: tuple(string, ...int)", after: "a: tuple(string, ...bool)", want: `@@`},
		{before: "a: tuple(int, int)", after: "a: int[2..2]", want: `@@`},
		{before: "a: tuple(int, int)", after: "a: int[2..2]", want: `@@`, asSchemas: true},
		{before: "a: map(int)", after: "a: map(string(2..), int)", want: `@@`},
		{before: "a: map(int(1..5), int)", after: "a: map(int(1..), int)", want: `@@`},
		{before: "a: map(enum(x, y), int)", after: "a: map(enum(x), int)", want: `@@`},
		{before: "a: map(int, int)", after: "a: map(int)", want: `@@`},
		{before: "a: {further: map(int)}", after: "a: {further: map(int(0..))}", want: `@@`},
		{before: "a: {further: map(int)}", after: "a: {further: map(int), fields: {b?: int}}", want: `@@`},
		{before: "a: {further: map(int)}", after: "a: {further: map(int), fields: {b?: string}}", want: `@@`},
		{before: "a: {further: map(int), fields: {b?: int}}", after: "a: map(int)", want: `@@`, asSchemas: true},
		{before: "a: {fields: {b: int}}", after: "a: {fields: {b: int}, further: map(int)}", want: `@@`},
		{before: "a: {fields: {b: int}, unknown_fields: reject}", after: "a: {fields: {b: int}, further: map(int)}", want: `@@`},
		{before: "a: {fields: {b: int}, further: map(int)}", after: "a: {fields: {b: int}}", want: `@@`},
		{before: "a: string", after: "a: email", want: `@@`},
		{before: exits + "}}", after: exits + ", 2: {}}}", want: `@@`},
		{before: exits + "}}", after: "a: {tag: code, union: {0: {}, 1: {}}}", want: `@@`},
		{before: "a: {tag: {key: t, default: x}, union: {x: {}, y: {}}}", after: "a: {tag: t, union: {x: {}, y: {}}}", want: `@@`},
		{before: "a: {match: one, union: {" + path + "}}", after: "a: {match: one, union: {" + path + ", " + url + "}}", want: `@@`},
		{before: "a: {match: first, union: {" + line + "}}", after: "a: {match: first, union: {" + line + ", " + path + "}}", want: `@@`},
		{before: "a: {match: first, union: {" + line + ", " + path + "}}", after: "a: {match: first, union: {" + path + ", " + line + "}}", want: `@@`},
		{before: "a: {match: one, union: {" + line + "}}", after: "a: {match: one, union: {" + line + ", " + path + "}}", want: `@@`},
		{before: "a: {match: first, union: {" + url + ", " + path + "}}", after: "a: {match: one, union: {" + url + ", " + path + "}}", want: `@@`},
	} {
		got := summarize(diff.Compare(load(t, "fields:; >"+c.before), load(t, "fields:; >"+c.after), diff.Options{Schemas: c.asSchemas}))
		if got != c.want {
			t.Errorf("%s to %s:\n%s\nwant:\n%s", c.before, c.after, got, c.want)
		}
	}
}
