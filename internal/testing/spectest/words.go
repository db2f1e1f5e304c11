package spectest

// The lists of names share no word, so that no two Go names made of them clash.
var (
	kindNames   = []string{"build", "review", "sub-agent.dispatch", "plan_b"}
	typeNames   = []string{"Finding", "Step", "Node", "Score", "Outcome", "Ticket"}
	memberNames = []string{"run", "edit", "ask-user", "GIVE_UP"}
	tagKeys     = []string{"action", "type", "$kind"}
	fieldNames  = []string{
		"summary", "head_sha", "batchId", "files", "count", "ratio", "note", "owner", "func", "range", "url", "items", "depth",
		"parent", "labels", "when_at", "extra_data", "re-try", "no", "value", "size", "x", "details", "mode", "level",
	}

	plainMembers   = []string{"ok", "fail", "NEEDS_INPUT", "not-run", "done", "Done", "v2"}
	hostileMembers = []string{"", "<", "c++", "a, b", "null", "true", "1", "é", "😀", `say "hi"`, `back\slash`, "*/", "`", "two\nlines", "a|b", "__proto__", "${x}"}

	hostileKeys = []string{
		"", "-", "a b", "a.b", "a,omitempty", "a[0]", `"`, `\`, "`", "é", "日本", "😀", "__proto__", "constructor", "toString", "7", "$ref", "a/b~c",
		"line\nbreak", "*/", "<b>", "a|b", "%s", "a-key-of-more-than-sixteen-bytes", "\u2028",
	}

	plainDocs   = []string{"What happened.", "One entry for each thing you checked.", "A count"}
	hostileDocs = []string{
		"ends a comment */ func init() { panic(0) } /*", "// starts like a comment", "+build ignore", "go:generate false", "two\nlines\n\n    and code",
		"`ticks` and ```fences```", "${process.exit(1)} {{.Name}} %d", `"quotes" and \backslashes\`, "<script>alert(1)</script> &amp;",
		"a | b | c", "[link](x) *stars* _under_ # hash", "key: value #12", "\ufeffBOM, NUL \x00, escape \x1b[31m", "line\u2028separator\r\nCRLF", "naïve 😀",
		"@deprecated </think>",
	}

	// Each pattern has an example, as a spec would give.
	patterns = []struct{ source, example string }{
		{`^[0-9a-f]{7,12}$`, "9f2c1e7"}, {`^\w+(-\w+)*$`, "a-b"}, {`\d`, "v1"}, {`^.{2}$`, "é😀"}, {`^\S+\s\S+$`, "a b"},
		{`^[^/"\\]+$`, "name"}, {`^(yes|no)?$`, "no"}, {`^\u00e9+`, "é"}, {`\bgo\b`, "go on"}, {"^a`b\\*/$", "a`b*/"},
	}

	characters = []rune("abcxyzABZ019 _-./\"\\\n\t<>&'{}[],:`é߷日\u00a0\u2028\ufeff\ufffd😀\x00\x1f\x7f")

	timestamps = []string{
		"2026-01-02T03:04:05Z", "2024-02-29T23:59:59.123456789012+05:30", "2026-12-31t00:00:00z", "0000-01-01T00:00:00-00:00", "9999-12-31T23:59:59.5-23:59",
	}
	badTimestamps = []string{
		"2026-01-02", "2026-01-02T03:04:05", "2026-02-29T00:00:00Z", "1900-02-29T00:00:00Z", "2026-04-31T00:00:00Z", "2026-13-01T00:00:00Z", "2026-01-00T00:00:00Z",
		"2026-01-02T24:00:00Z", "2026-01-02T03:60:00Z", "2026-01-02T03:04:61Z", "2026-01-02T3:04:05.1Z", "2026-01-02T03:04:05,1Z", "2026-01-02T03:04:05.Z",
		"2026-01-02T03:04:05+24:00", "2026-01-02T03:04:05+01:60", "2026-01-02T03:04:05+0100", "2026-01-02 03:04:05Z", "2026-01-02T03:04:05Z\n",
		"2016-12-31T23:59:60Z",
	}

	constants = literals(`true`, `false`, `null`, `0`, `1`, `-7`, `2.5`, `"x"`, `""`, `"a \"b\", c)"`, `[]`, `[1,"a"]`, `{"a":1,"b":[null]}`)
	anything  = literals(`null`, `true`, `false`, `0`, `-1`, `1.5`, `""`, `"text"`, `"42"`, `"true"`, `[]`, `[null]`, `["a",1]`, `{}`, `{"a":{"__proto__":[1.0]}}`)
)
