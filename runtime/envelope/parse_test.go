package envelope_test

import (
	"errors"
	"runtime"
	"strings"
	"testing"

	"github.com/envgen/envgen/gen/dispatch"
	"github.com/envgen/envgen/gen/phases"
	"github.com/envgen/envgen/gen/workflow"
	"github.com/envgen/envgen/runtime/envelope"
	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/testdata/golden/features"
	"github.com/envgen/envgen/testdata/golden/replies"
)

const (
	draft = `{"status": "success", "summary": "Draft."}`
	final = `{"status": "fail", "summary": "Final."}`
)

// firstCode returns the code of a refusal's first problem, or "" for no error.
func firstCode(t testing.TB, err error) string {
	t.Helper()
	if err == nil {
		return ""
	}
	refusal, ok := errors.AsType[*envelope.Error](err)
	if !ok {
		t.Fatalf("%v is not a refusal", err)
	}
	return refusal.Problems[0].Code
}

func TestWhichObjectIsRead(t *testing.T) {
	// With no code, the reply must read as final.
	for name, c := range map[string]struct{ reply, code string }{
		"byte order mark":              {"\ufeff" + final, ""},
		"tilde fence":                  {"~~~json\n" + final + "\n~~~", ""},
		"fence with attributes":        {"```json title=\"out\"\n" + final + "\n```", ""},
		"shell default after":          {final + "\nSet ${LIMIT:-5} to change it.", ""},
		"empty braces after":           {final + "\nIt returns interface{} now.", ""},
		"links and boxes after":        {final + "\n- [x] see [1] and [the docs](url)", ""},
		"quoted heading before":        {`The "envelope": ` + final, ""},
		"sentence after":               {final + ", note: that is all", ""},
		"surplus brace":                {final + "}", ""},
		"two objects on a line":        {draft + final, ""},
		"bracket in prose":             {`I kept ["a" and then ` + final, ""},
		"broken draft in reasoning":    {`<think>{"status": "succ</think>` + final, ""},
		"broken draft without opener":  {"{\"status\": \"succ\n</think>\n" + final, ""},
		"broken draft with apostrophe": {"{note: it's odd}\n" + final, ""},
		"comment before first key":     {"{ // mine\n" + final[1:], ""},
		"python comment":               {"{'status': 'fail', # sadly\n 'summary': 'Final.'}", ""},
		"bare keys":                    {`{status: "fail", summary: "Final."}`, ""},
		"no-break spaces":              {"{\u00a0\"status\":\u00a0\"fail\",\u200b \"summary\": \"Final.\"}", ""},

		"empty":                      {"", "no_json"},
		"only braces":                {" {} ", "missing"},
		"braces fill a fence":        {draft + "\n```json\n{}\n```", "missing"},
		"fence of not quite JSON":    {draft + "\n```json\n{status = fail}\n```", "syntax"},
		"cut at the brace":           {draft + "\n{", "cut_off"},
		"cut in a bare key":          {draft + "\n{stat", "cut_off"},
		"list after a draft":         {draft + "\n[" + final + "]", "nested"},
		"later item of a list":       {`["note", ` + draft + "]", "nested"},
		"item of a cut list":         {"[" + final + ", " + draft, "nested"},
		"item of a broken list":      {"[..., " + draft + "]", "nested"},
		"nested after early close":   {final + `, "earlier": ` + draft + "}", "syntax"},
		"bare keys after close":      {draft + ", tests_passed: false}", "syntax"},
		"cut after early close":      {draft + `, "tests_pa`, "syntax"},
		"no opening brace":           {`"status": "fail", "earlier": ` + draft + "}", "nested"},
		"nested behind a fence":      {"{\"status\": \"fail\", \"summary\": \"a\n```\nb\", \"x\": , \"earlier\": " + draft + "}", "syntax"},
		"cut string holds a fence":   {"{\"status\": \"fail\", \"summary\": \"See\n```\n{'status': 'success', 'summary': 'x'}", "cut_off"},
		"second reasoning left open": {"<think>a</think>" + draft + "<think>", "cut_off"},
		"mismatched curly quote":     {`{"status": "success", "summary": “a", "tests_passed": false, "x": "b”}`, "syntax"},
		"issue number as comment":    {"{\"status\": \"fail\", \"summary\": \"x\", \"artifacts\": [#42\n]}", "syntax"},
		"lone surrogate":             {`{"status": "fail", "summary": "\ud83d and more text"}`, "syntax"},
		"invalid UTF-8":              {"{\"status\": \"fail\", \"summary\": \"caf\xe9 menu\"}", "syntax"},
		"missing comma":              {`{"status": "fail" "summary": "x"}`, "syntax"},
		"number for string":          {`{"status": "fail", "summary": 3}`, "type"},
		"padded number":              {`{"status": "fail", "summary": "x", "issue": " 42"}`, "type"},
		"integer past 64 bits":       {`{"status": "fail", "summary": "x", "issue": 9223372036854775808}`, "overflow"},
		"number past float64":        {`{"status": "fail", "summary": "x", "risk_score": 1e999}`, "overflow"},
		"placeholder in a list":      {`{"status": "fail", "summary": "x", "changed_files": ["<changed_files>"]}`, "placeholder"},
		"escaped placeholder":        {`{"status": "fail", "summary": "\u003csummary>"}`, "placeholder"},
	} {
		t.Run(name, func(t *testing.T) {
			reading, err := readBothWays(t, replies.BuildKind, c.reply)
			if code := firstCode(t, err); code != c.code {
				t.Fatalf("got %q (%v), want %q", code, err, c.code)
			}
			if err == nil && reading.Value.Summary != "Final." {
				t.Errorf("read %+v", reading.Value)
			}
		})
	}
}

func TestOnlyItsOwnPlaceholderIsAnEcho(t *testing.T) {
	if _, err := readBothWays(t, replies.BuildKind, `{"status": "fail", "summary": "<commit_message>"}`); err != nil {
		t.Error(err)
	}
	for _, kind := range append(phases.Kinds(), workflow.Kinds()...) {
		if _, err := kind.Parse(kind.Prompt()); firstCode(t, err) != "placeholder" {
			t.Errorf("%s takes its own prompt: %v", kind.Name(), err)
		}
		if _, err := kind.Decode([]byte(kind.Example())); err != nil {
			t.Errorf("%s refuses its example as a document: %v", kind.Name(), err)
		}
	}
}

func validTurn() string {
	return strings.NewReplacer("<", "(", ">", ")").Replace(workflow.TurnKind.Example())
}

func TestLastJSONFence(t *testing.T) {
	turn := validTurn()
	for reply, want := range map[string]string{
		"Done.\n```json\n" + turn + "\n```\nBye.":     "",
		"```JSON\r\n" + turn:                          "",
		turn:                                          "not_in_fence",
		"```\n" + turn + "\n```":                      "not_in_fence",
		"```json\n" + turn + "\n```\n" + turn:         "not_in_fence",
		"```json\n" + turn + "\n" + turn + "\n```":    "not_in_fence",
		"```json\n" + turn + "\nand more\n```":        "not_in_fence",
		"```json\n" + turn + "\n```\n```json\n1\n```": "not_in_fence",
	} {
		if _, err := readBothWays(t, workflow.TurnKind, reply); firstCode(t, err) != want {
			t.Errorf("got %v, want %q, on %q", err, want, strings.ReplaceAll(reply, turn, "TURN"))
		}
	}
}

func TestWithin(t *testing.T) {
	const beat = `{"envelopeVersion": "2.1.0", "recordPath": "/r", "heartbeatCount": 3, "lastBeatAt": null, "status": "done", "truncated": false}`
	for reply, want := range map[string]string{
		beat:                                  "",
		`{"ok": true, "data": ` + beat + `}`:  "",
		`{"ok": false, "data": ` + beat + `}`: "failed_result",
		`{"result": ` + beat + `}`:            "missing",
		`{"data": ` + beat + `, "data": {}}`:  "duplicate_key",
		`{"data": ` + strings.Replace(beat, "2.1.0", "3.0.0", 1) + `}`: "newer_version",
	} {
		if _, err := readBothWays(t, dispatch.HeartbeatKind, reply); firstCode(t, err) != want {
			t.Errorf("got %v, want %q, on %s", err, want, reply)
		}
	}
	if _, err := dispatch.DecodeHeartbeat([]byte(`{"data": ` + beat + `}`)); err == nil {
		t.Error("Decode looked inside a result")
	}
}

func TestRepairsAreReportedByPath(t *testing.T) {
	reading, err := readBothWays(t, features.OutcomeKind, `{"Result": "STUCK", "summary": 'x', "retry": "false", "reason": null,}`)
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, repair := range reading.Repairs {
		got = append(got, repair.Path+" "+repair.Code)
	}
	const want = "summary quotes; trailing_comma;result key_spelling;result letter_case;reason null_for_absent;retry quoted_value"
	if strings.Join(got, ";") != want || reading.Value.Stuck == nil {
		t.Errorf("got %q and %+v", got, reading.Value)
	}
}

func TestAMemberThatMatchesTwoNamesIsNotGuessed(t *testing.T) {
	document := tree(t, strings.NewReplacer("<", "(", ">", ")").Replace(features.ScalarsKind.Example()))
	document.Set("op", jsontree.NewString("DONE"))
	if _, err := readBothWays(t, features.ScalarsKind, document.String()); firstCode(t, err) != "enum" {
		t.Errorf("got %v", err)
	}
}

// TestCutReplies cuts each accepted reply at every byte, alone and behind a draft.
func TestCutReplies(t *testing.T) {
	for _, c := range readCases[replyCase](t, "replies.jsonl") {
		whole, err := replies.BuildKind.Read(c.Reply)
		if err != nil {
			continue
		}
		// A bare envelope, so that its first key and its end are known.
		text := whole.Document().Indent()
		if block, _ := envelope.LastJSONBlock(c.Reply); strings.Contains(c.Reply, block) {
			text = block
		} else if strings.HasPrefix(c.Reply, "{") {
			text = c.Reply
		}
		for _, lead := range []string{"", "```json\n", draft + "\nFinal:\n", "```json\n" + draft + "\n```\n```json\n"} {
			for cut := 1; cut <= strings.LastIndex(text, "}"); cut++ {
				if got, err := replies.ParseBuild(lead + text[:cut]); err == nil {
					t.Fatalf("%s: %q reads as %+v", c.ID, lead+text[:cut], got)
				}
			}
		}
		if strings.Count(c.Reply, "status") > 1 {
			continue // A prefix may end behind a whole draft.
		}
		for cut := range len(c.Reply) {
			if got, err := replies.BuildKind.Read(c.Reply[:cut]); err == nil && !jsontree.Equal(got.Document(), whole.Document()) {
				t.Fatalf("%s: %q reads as %s", c.ID, c.Reply[:cut], got.Document())
			}
		}
	}
}

func TestLimits(t *testing.T) {
	nested := func(depth int) string {
		return `{"status": "fail", "summary": "x", "more": ` + strings.Repeat("[", depth-1) + strings.Repeat("]", depth-1) + "}"
	}
	for name, c := range map[string]struct {
		text    string
		options []envelope.Option
		want    error
	}{
		"at the depth":     {nested(256), nil, nil},
		"past the depth":   {nested(257), nil, envelope.ErrLimit},
		"depth raised":     {nested(257), []envelope.Option{envelope.MaxDepth(257)}, nil},
		"at the size":      {final, []envelope.Option{envelope.MaxBytes(len(final))}, nil},
		"past the size":    {final + " ", []envelope.Option{envelope.MaxBytes(len(final))}, envelope.ErrLimit},
		"past 16 MiB":      {final + strings.Repeat(" ", 16<<20), nil, envelope.ErrLimit},
		"a turn cut short": {final, []envelope.Option{envelope.CutShort()}, envelope.ErrCutOff},
	} {
		if _, err := readBothWays(t, replies.BuildKind, c.text, c.options...); !errors.Is(err, c.want) {
			t.Errorf("%s: Parse gives %v, want %v", name, err, c.want)
		}
		if _, err := replies.BuildKind.Decode([]byte(c.text), c.options...); !errors.Is(err, c.want) {
			t.Errorf("%s: Decode gives %v, want %v", name, err, c.want)
		}
	}
}

// TestFloods reads a megabyte of each unit. Quadratic time would run into the test's timeout, and
// memory is measured. The size of each flood's cost in time is in the benchmarks.
func TestFloods(t *testing.T) {
	for _, unit := range []string{
		"{", "}", "[", `"`, "'", "`", "~", "<think>", "</think>", "```json\n", "```json ", "\n```json x", `{"`, `{"a":`, "{a", "{ ", "{}", "[1", `["`, "[{}",
		"{/*", "{//", "[/*", "{“a\n```\n", "{'a':'\n```\n", `{"a":1}`, `{"a":1}"`, `{"a":1},“`, `{"a":1}/*`, `{"a":1},b:[`, "\x1b]", "{\x1b]", " ", "{\"a\":\"\n</think>",
	} {
		reply := strings.Repeat(unit, 1<<20/len(unit))
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := replies.ParseBuild(reply)
		runtime.ReadMemStats(&after)
		if allocated := after.TotalAlloc - before.TotalAlloc; err == nil || allocated > 1000*uint64(len(reply)) {
			t.Errorf("%q: %v, with %d bytes allocated", unit, err, allocated)
		}
	}
}

func TestAValidReplyStaysOnTheFastPath(t *testing.T) {
	reply := "Done; see [1] and {id}.\n```json\n" + validTurn() + "\n```"
	allocations := func(parse func()) float64 { return testing.AllocsPerRun(20, parse) }
	fast := allocations(func() { _, _ = workflow.ParseTurn(reply) })
	untyped := workflow.TurnKind.Untyped()
	if slow := allocations(func() { _, _ = untyped.Parse(reply) }); fast > slow/5 {
		t.Errorf("the generated parser allocates %v times, and the interpreter %v", fast, slow)
	}
}
