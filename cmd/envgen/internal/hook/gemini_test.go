package hook

import (
	"strings"
	"testing"
)

func TestGeminiReply(t *testing.T) {
	const bare, fenced = `{"status": "success"}`, "```json\n{\n  \"status\": \"success\"\n}\n```"
	for _, c := range []struct{ said, judged, want string }{
		{said: "Reading {the} code.\n" + fenced + "\n", want: "Reading {the} code.\n" + fenced + "\n"},
		{said: bare + "\nOnce more.\n" + bare, want: bare + "\nOnce more.\n" + bare},
		{said: fenced + "\nI could not fix it.", want: "I could not fix it."},
		{said: "Done: " + bare + "\nI could not fix it.", want: "\nI could not fix it."},
		{said: "{status: 'success'}\nI could not fix it.", want: "\nI could not fix it."},
		{said: fenced + "\nThis is wrong:\n```go\nfunc f() {\n}\n```", want: "This is wrong:\n```go\nfunc f() {\n}\n```"},
		{said: bare + "\n{status: 'fail', tests: [{\"name\": \"x\"}],}", want: "\n{status: 'fail', tests: [{\"name\": \"x\"}],}"},
		{said: bare + "\nNever mind.", judged: bare, want: "\nNever mind."},
		{said: bare, judged: bare, want: bare},
		{said: `{"a": "&lt;Is 1 &gt; 0?&gt;", "b": "x &lt; y"}`, want: `{"a": "<Is 1 > 0?>", "b": "x &lt; y"}`},
	} {
		if got := geminiReply(c.said, digestSaid(c.judged)); got != c.want {
			t.Errorf("%q gave %q, want %q", c.said, got, c.want)
		}
	}
}

func FuzzWithoutDrafts(f *testing.F) {
	f.Add("```json\n{\"a\": 1}\n```\n{\n{\"b\": [\n}\ntext")
	f.Fuzz(func(t *testing.T, text string) {
		if got := withoutDrafts(text); !strings.HasSuffix(text, got) || withoutDrafts(got) != got {
			t.Errorf("%q gave %q", text, got)
		}
	})
}
