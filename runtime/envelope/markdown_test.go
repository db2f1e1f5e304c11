package envelope_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/envgen/envgen/runtime/envelope"
	"github.com/envgen/envgen/spec"
	"github.com/envgen/envgen/testdata/golden/replies"
)

// markdownCase is a reply with the status that it claims, or with the code of its refusal.
type markdownCase struct{ ID, Reply, Status, Code string }

// reportingKind is the kind of the reply cases, with a self_report test.
func reportingKind(t testing.TB) *envelope.AnyKind {
	t.Helper()
	s, err := spec.Parse("reporting.yaml", []byte(`{envgen: 1, contract: c, version: 1.0.0, self_report: status == success,
kinds: {build: {fields: {status: "enum(success, fail)", summary: string}}}}`))
	if err != nil {
		t.Fatal(err)
	}
	return envelope.FromShape(s.Kinds[0], "")
}

func TestAReplyIsReadAsMarkdown(t *testing.T) {
	kind := reportingKind(t)
	for _, c := range readCases[markdownCase](t, "markdown.jsonl") {
		t.Run(c.ID, func(t *testing.T) {
			for _, reply := range []string{c.Reply, strings.ReplaceAll(strings.ReplaceAll(c.Reply, "\r", ""), "\n", "\r\n")} {
				document, err := kind.Parse(reply)
				if code := firstCode(t, err); code != c.Code {
					t.Fatalf("got %q (%v), want %q", code, err, c.Code)
				}
				if err == nil && document.Get("status").Text != c.Status {
					t.Errorf("read %s, want the status %s", document, c.Status)
				}
			}
			reading, err := readBothWays(t, replies.BuildKind, c.Reply)
			if code := firstCode(t, err); code != c.Code || err == nil && string(reading.Value.Status) != c.Status {
				t.Errorf("the generated parser, whose kind has no self_report, gave %+v, %v", reading, err)
			}
		})
	}
}

// TestSamplesDoNotChangeTheVerdict puts random runs of Markdown blocks around one envelope.
func TestSamplesDoNotChangeTheVerdict(t *testing.T) {
	blocks := []string{
		"Plain words, with a colon: and a [link](url).", "It stops at '{' or `{\"`.", "It wants `" + draft + "` here.", "Drop `<think>` and `</think>`.",
		"```python\nassert run() == " + draft + "\n```", "~~~\n$ run\n" + draft + "\n~~~", "````md\nText\n```json\n" + draft + "\n```\n````",
		"```go\nif x {\n```", "<!-- note " + draft + " -->", "Code:\n\n    x = " + draft, "> was " + draft, "- item\n  ```sh\n  echo '" + draft + "'\n  ```",
	}
	success := `{"status": "success", "summary": "Final."}`
	blocks = strings.Split(strings.ReplaceAll(strings.Join(blocks, "\x00"), draft, success), "\x00")
	kind, r := reportingKind(t), rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		parts := []string{"Report."}
		at := r.IntN(6)
		for i := range 6 {
			if i == at {
				parts = append(parts, []string{final, "```json\n" + final + "\n```", "```\n" + final + "\n```"}[r.IntN(3)])
			}
			parts = append(parts, blocks[r.IntN(len(blocks))])
		}
		reply := strings.Join(parts, []string{"\n", "\n\n"}[r.IntN(2)])
		if document, err := kind.Parse(reply); err != nil || document.Get("status").Text != "fail" {
			t.Fatalf("got %v, %v from\n%s", document, err, reply)
		}
	}
}

// TestFloodsOfMarkdown reads half a megabyte of each unit behind an envelope. Quadratic time would run
// into the test's timeout.
func TestFloodsOfMarkdown(t *testing.T) {
	var growing strings.Builder
	for n := 1; growing.Len() < 1<<19; n++ {
		growing.WriteString(strings.Repeat("`", n) + "x")
	}
	for _, unit := range []string{
		"`a", "``a`", "```a\n", "```a\n```b\n", "```a ", "~~~a", "~~~a\n", "```md\n```a\n", "```\n{\"a\":[\n", "```a\n/*", "<!--", "\n<!--", "<code>", "<thinking", "[THINK]", "[a", "◁", "<|channel|>", `<think a="`,
		"\n    {", "\n    {\"a\":[", "\n> {", "    [", ":", "status:", "\"summary\": ", "\nstatus: x", " ", "-", "a-=", "'{'", growing.String(),
	} {
		reply := final + "\n" + strings.Repeat(unit, max(1, 1<<19/len(unit)))
		if got, err := replies.ParseBuild(reply); err == nil && got.Summary != "Final." {
			t.Errorf("%.20q: read %+v", unit, got)
		}
	}
}
