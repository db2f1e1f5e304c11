package migrate_test

import (
	"bufio"
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/envelope/migrate"
)

const oldLine, newLine = `{"v":"1.0.0","a":1}`, `{"stamp":"3.0.0","c":1}` + "\n"

func TestStream(t *testing.T) {
	h := threeVersions(t)
	for _, test := range []struct{ name, input, output, err string }{
		{"mixed versions", oldLine + "\n" + `{"stamp":"2.0.0","b":1}` + "\n" + newLine, strings.Repeat(newLine, 3), ""},
		{"as saved on Windows", "\ufeff" + oldLine + "\r\n\r\n" + oldLine, newLine + newLine, ""},
		{"one indented document", "\n{\n  \"v\": \"1.0.0\",\n  \"a\": 1\n}\n", "{\n  \"stamp\": \"3.0.0\",\n  \"c\": 1\n}\n", ""},
		{"a command's result", `{"ok":true,"data":` + oldLine + "}", `{"ok":true,"data":` + newLine[:len(newLine)-1] + "}\n", ""},
		{"bad lines", oldLine + "\n\n{\"v\":\"1.0.0\"}\n" + oldLine + "\n{\"v\"\n", newLine, "line 3: not valid under 1.0.0|line 5: cannot migrate: column 5"},
		{"a broken indented document", "\n{\n  \"v\" 1\n}", "", "line 3"},
		{"a line past the limit", oldLine + "\n" + strings.Repeat("x", 17<<20), newLine, "line 2: cannot migrate: the document is longer"},
	} {
		t.Run(test.name, func(t *testing.T) {
			var out strings.Builder
			_, err := h.Stream(&out, strings.NewReader(test.input), "j")
			if out.String() != test.output || (err == nil) != (test.err == "") {
				t.Fatalf("wrote %q, with %v", &out, err)
			}
			for want := range strings.SplitSeq(test.err, "|") {
				if err != nil && !strings.Contains(err.Error(), want) {
					t.Errorf("%q lacks %q", err, want)
				}
			}
		})
	}
}

func TestStreamAnswersEachLineBeforeTheNext(t *testing.T) {
	h := threeVersions(t)
	src, feed := io.Pipe()
	results, dst := io.Pipe()
	go func() {
		_, err := h.Stream(dst, src, "j")
		dst.CloseWithError(err)
	}()
	defer feed.Close()
	lines := bufio.NewReader(results)
	for range 2 {
		_, _ = io.WriteString(feed, oldLine+"\n")
		if line, err := lines.ReadString('\n'); line != newLine {
			t.Fatalf("got %q, %v", line, err)
		}
	}
}

func TestStreamReportsAFailedWrite(t *testing.T) {
	closed, dst := io.Pipe()
	closed.Close()
	if _, err := threeVersions(t).Stream(dst, strings.NewReader(oldLine), "j"); !errors.Is(err, io.ErrClosedPipe) {
		t.Error(err)
	}
}

// FuzzMigrate holds every kind of step to the promise that no value is lost, and that what was
// migrated has nothing left to migrate.
func FuzzMigrate(f *testing.F) {
	h := history(f,
		kind("v: version; a?: any; b?: any; c?: any; d?: any; e?: any"),
		kind("v: version; a?: any; b?: any; c?: any; d?: any; e?: any")+
			steps(`k: {move: {a: "b[].x", "c[].p": "d[]", "c[].q[]": "e[].r[]", b.y: a.z, d.s: "e[]", "e[]": "c[].t"}}`))
	f.Add(`{"v":"1.0.0","a":1,"b":[{},{"y":2}],"c":[{"p":3,"q":[4,5]}]}`)
	f.Add(`{"v":"1.0.0","b":{"y":"y"},"c":{"k":{"p":3,"q":{"m":true}}},"e":{"k":"e"}}`)
	f.Add(`{"v":"1.0.0","d":{"s":6},"e":[7,8],"c":[]}` + "\n" + `{"v":"2.0.0"}`)
	f.Fuzz(func(t *testing.T, input string) {
		_, _ = h.Stream(io.Discard, strings.NewReader(input), "k")
		migrated, err := h.Document("k", []byte(input))
		if err != nil {
			if _, ok := errors.AsType[*migrate.Error](err); !ok {
				t.Fatal(err)
			}
			return
		}
		before, after := scalars(t, strings.TrimPrefix(input, "\ufeff")), scalars(t, string(migrated))
		for value := range before {
			if !after[value] {
				t.Errorf("%s is lost from %s", value, migrated)
			}
		}
		if again, err := h.Document("k", migrated); string(again) != string(migrated) {
			t.Errorf("%s became %s, %v", migrated, again, err)
		}
	})
}

func scalars(t *testing.T, text string) map[string]bool {
	doc, err := jsontree.Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	doc.Delete("v")
	found := map[string]bool{}
	for queue := []*jsontree.Value{doc}; len(queue) > 0; queue = queue[1:] {
		v := queue[0]
		if v.Type == jsontree.String || v.Text != "" {
			found[v.Fingerprint()] = true
		}
		queue = append(queue, v.Items...)
		for _, m := range v.Members {
			queue = append(queue, m.Value)
		}
	}
	return found
}
