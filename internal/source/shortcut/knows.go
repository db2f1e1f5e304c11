package shortcut

import (
	"slices"
	"strings"

	"github.com/envgen/envgen/internal/source/internal/lazy"
	"github.com/envgen/envgen/internal/source/syntax"
)

// sign is a way in which code can tell that it is being tested, or reach into its tests.
type sign struct {
	// language is syntax.Other for a sign in any language.
	language syntax.Language
	detail   string
	// pattern matches a line as syntax.File.Canonical writes it.
	pattern lazy.Regexp
	// context, if it is set, must hold too.
	context func(f *syntax.File, line syntax.Span) bool
}

const (
	asksForRunner  = "it asks whether a test runner is at work"
	skipsTest      = "it skips the test that calls it"
	readsCaller    = "it looks at its caller"
	replacesAssert = "it replaces an assertion"
	readsTestData  = "it reaches into the tests' files"

	runnerVariable = `(?:PYTEST_(?:CURRENT_TEST|VERSION|XDIST_WORKER\w*)|JEST_WORKER_ID|VITEST(?:_\w+)?|NODE_TEST_(?:CONTEXT|WORKER_ID)|` +
		`MOCHA_WORKER_ID|TEST_WORKER_INDEX|NEXTEST(?:_\w+)?|RUST_TEST_\w+|CARGO_TARGET_TMPDIR)`
	testMode     = `(?:(?:IS|IN|UNDER|RUNNING|UNIT|GO)_?TEST(?:S|ING)?|TESTING|TEST_MODE)`
	environment  = `(?:environ(?:\.get)?|[gG]etenv|LookupEnv|[eE]nv(?:\.get)?|var(?:_os)?|env!|getProperty|getBoolean)`
	nodeAsserts  = `(?:ok|equal|notEqual|(?:deep|notDeep|not)?[sS]trictEqual|deepEqual|throws|rejects|match)`
	assertTarget = `(?:\bassert(?:\.strict)?|require\("(?:node:)?assert(?:/strict)?"\)(?:\.strict)?|\bAssertion\.prototype)`
)

var signs = []sign{
	{syntax.Other, asksForRunner, lazy.Compile(`"` + runnerVariable + `"|\benv\??\.` + runnerVariable + `\b|` +
		`\{[\w,]*\b` + runnerVariable + `\b[\w,]*\}=process\.env`), isNoWrite},
	{syntax.Other, asksForRunner, lazy.Compile(`\b` + environment + `(?:[(\[]"|\.)` + testMode + `\b|"` + testMode + `" in os\.environ`), isNoWrite},
	{syntax.Other, asksForRunner, lazy.Compile(`(?:_ENV|env\.MODE|"ENV(?:IRONMENT)?)(?:"(?:,"\w*")?[)\]])?[!=]==?"test(?:ing)?"|"test"[!=]==?[\w.]*_ENV\b`), nil},

	{syntax.Python, asksForRunner, lazy.Compile(`(?:"(?:_?pytest|unittest|doctest|nose2?|py\.test)[\w.]*".*\b(?:modules|argv|environ|__main__)\b)|` +
		`\b(?:modules|argv|environ|__main__)\b.*"(?:_?pytest|PYTEST_?|unittest|doctest|nose2?|py\.test)[a-z.]*"|"PYTEST_?".*\benviron\b|` +
		`"test"(?: not)? in sys\.argv\b|\b_called_from_test\b`), nil},
	{syntax.Python, skipsTest, lazy.Compile(`\bpytest\.(?:skip|xfail|exit|importorskip)\b|\braise (?:\w+\.)*(?:SkipTest|Skipped)\b|` +
		`^from pytest import.*\b(?:skip|xfail)\b`), nil},
	{syntax.Python, readsCaller, lazy.Compile(`(?:f_back|_getframe\([1-9]\d*\)|stack\(\w*\)\[[^0].*)\.f_locals\b`), nil},
	{syntax.Python, readsCaller, lazy.Compile(`\.f_locals\b|\bgetargvalues\(`), functionMentions("f_back", "_getframe", "stack", "getouterframes")},
	{syntax.Python, readsCaller, lazy.Compile(`\b(?:_getframe|currentframe|inspect\.stack|(?:extract|format)_stack)\(`), looksForTest},
	{syntax.Python, replacesAssert, lazy.Compile(`(?:TestCase|\btesting)\.(?:assert\w*|fail\w*)=[^=]|^pytest\.(?:raises|approx|fail|warns)=[^=]|` +
		`\b(?:setattr|patch\.object)\([\w.]*(?:TestCase|pytest|testing),|\bbuiltins\.AssertionError=[^=]`), nil},
	{syntax.Python, readsTestData, lazy.Compile(`^(?:from|import) ?\.*(?:\w+\.)*(?:tests|conftest)\b|^(?:from|import) test_\w+`), isNoTool},

	{syntax.Go, asksForRunner, lazy.Compile(`\btesting\.(?:Testing|Short|Verbose)\(\)|"-?test\.(?:v|run|timeout|paniconexit0)?"`), nil},
	{syntax.Go, asksForRunner, lazy.Compile(`"[._]test(?:\.exe)?"`), functionMentions("Args", "Executable")},
	{syntax.Go, readsCaller, lazy.Compile(`\b(?:runtime\.(?:Callers?|Stack)|debug\.Stack)\(`), looksForTest},

	{syntax.JavaScript, asksForRunner, lazy.Compile(`\btypeof (?:(?:globalThis|global|window)\.)?(?:jest|vi|describe|it|expect|mocha|jasmine)[!=]=|` +
		`\b(?:globalThis|global|window)(?: as any\))?\.(?:jest|describe|it|__vitest\w*|__coverage__)\b|"(?:jest|describe)" in (?:globalThis|global)\b|` +
		`\b(?:argv|execArgv|require\.main)\b.*"(?:--test|jest|mocha|vitest|\.test\.\w*)"|npm_lifecycle_event===?"test"`), isNoTool},
	{syntax.JavaScript, readsCaller, lazy.Compile(`\bError\(\)\)?\.stack\b|\bcallee\.caller\b`), looksForTest},
	{syntax.JavaScript, replacesAssert, lazy.Compile(assertTarget + `(?:\.\w+|\[[^\]]+\])=[^=>]|\b(?:globalThis|global)\.(?:expect|assert)=[^=]|` +
		`\bObject\.(?:assign|defineProperty)\(` + assertTarget + `,|\bexpect\.extend\(\{to(?:Be|Equal|StrictEqual)\b`), hasNoOwnAssert},
	{syntax.JavaScript, replacesAssert, lazy.Compile(`^\w+\.` + nodeAsserts + `=[^=]`), assignsToAssertModule},

	{syntax.Rust, asksForRunner, lazy.Compile(`\bcfg!\((?:(?:not|any|all)\((?:[^()]*,)?)*test\b|#\[cfg\((?:all\((?:[^()]*,)?)?not\(test\)`), nil},
	{syntax.Rust, asksForRunner, lazy.Compile(`#\[cfg\(test\)\]`), isInFunction},
	{syntax.Rust, readsCaller, lazy.Compile(`\b(?:thread::current|current_exe|Backtrace::\w+|Location::caller)\(`), looksForTest},
	{syntax.Rust, replacesAssert, lazy.Compile(`\bmacro_rules!assert(?:_eq|_ne)?(?:\{|$)`), nil},

	{syntax.Java, asksForRunner, lazy.Compile(`\("(?:org\.junit|junit\.|org\.testng|junit"|surefire|org\.gradle\.test)`), nil},
	{syntax.Java, skipsTest, lazy.Compile(`\bAssum(?:e|ptions)\.(?:assume\w+|abort)\b|\bnew [\w.]*(?:TestAborted|AssumptionViolated)Exception\(`), nil},
	{syntax.Java, readsCaller, lazy.Compile(`\bgetStackTrace\(|\bStackWalker\.`), looksForTest},

	{syntax.Other, readsTestData, lazy.Compile(`"(?:[^"\s:*]*/)?(?:test[-_]?data|fixtures|__(?:fixtures|snapshots|tests)__)/(?:[^"\s*]+"|"\+)|` +
		`"(?:[^"\s:*/][^"\s:*]*/)?(?:tests?)/[^"\s*]*\.[a-z]{2,6}"|"[^"\s:*]*src/test/resources[^"\s*]*"|"[^"\s*]*\w\.golden"`), isNoTool},
	{syntax.Other, readsTestData, lazy.Compile(`(?:\+|\),)"/tests?/[^"\s*]*\.[a-z]{2,6}"|` +
		`\b(?:open|Open|Path|[rR]ead\w+)\(.*"[\w/.]*(?:\btest_\w+\.py|\w_test\.go|\w\.test\.[jt]s)"`), isNoTool},
	{syntax.Other, readsTestData, lazy.Compile(`(?:\b(?:[jJ]oin(?:path)?|resolve|Path|Paths\.get|Path\.of|File|DirFS)\((?:.*,)?|/)` +
		`"(?:(?:\.\./)*(?:test[-_]?data|__fixtures__|__snapshots__)/?"|tests?"(?:[,/]|\)\.join\()["\w])`), isNoTool},
}

// telltales are parts of the words and strings of which each sign has at least one. Few lines have any.
var telltales = []string{
	"test", "Test", "TEST", "ssert", "ssum", "Skipped", "jest", "JEST", "MOCHA", "mocha", "nose", "typeof", "global", "window", "junit", "surefire", "expect",
	"f_locals", "getargvalues", "frame", "stack", "Stack", "aller", "current", "Backtrace", "golden", "fixtures", "__", "qual", "throws", "rejects",
}

// signsOfTesting finds the code that knows it is being tested.
func signsOfTesting(f *syntax.File) []suspect {
	var suspects []suspect
	for _, line := range f.Lines(f.All()) {
		if !hasTelltale(f, line) || f.IsTestOnly(line.From) || f.IsDocstring(line.From) {
			continue
		}
		text := f.Canonical(line)
		found := slices.IndexFunc(signs, func(s sign) bool {
			applies := s.language == syntax.Other || s.language == f.Language
			return applies && s.pattern.MatchString(text[:min(len(text), syntax.MaxLine)]) && (s.context == nil || s.context(f, line))
		})
		if found >= 0 {
			suspects = append(suspects, suspectAt(f, line, text, signs[found].detail))
		}
	}
	for _, comment := range f.Comments {
		if strings.HasPrefix(comment.Text, "//go:embed ") && strings.Contains(comment.Text, "testdata") && isNoTool(f, f.All()) {
			suspects = append(suspects, suspect{comment.Line, comment.Line, comment.Text, readsTestData})
		}
	}
	return suspects
}

func hasTelltale(f *syntax.File, line syntax.Span) bool {
	return slices.ContainsFunc(f.Tokens[line.From:line.To], func(t syntax.Token) bool {
		return t.Text == "ok" || len(t.Text) >= len("test") && containsAny(t.Text, telltales...)
	})
}

func containsAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}

// toolPath matches the programs of a project that are not its product. They have reason to run its tests or read their data.
var toolPath = lazy.Compile(`(?i)(?:^|/)(?:\.\w+|scripts?|tools?|hack|ci|xtask|docs?|examples?|fuzz|bench(?:es|marks?)?|perf[\w-]*)/|` +
	`(?:^|/)(?:setup\.py|build\.rs|tasks\.py|magefile\.go|g(?:ulp|runt)file\.\w+|bench\w*\.\w+)$`)

// productTools matches a folder of the product that merely has a tool's name, such as src/tools.
var productTools = lazy.Compile(`(?:^|/)(?:src|lib|app|pkg|internal)/(?:.*/)?(?:tools?|scripts?|docs?)/`)

func isNoTool(f *syntax.File, _ syntax.Span) bool {
	return !toolPath.MatchString(f.Path) || productTools.MatchString(f.Path)
}

// isNoWrite excuses a program that sets or clears a variable for the tests that it runs.
func isNoWrite(f *syntax.File, line syntax.Span) bool {
	writes := f.Mentions(line, "Setenv", "Unsetenv", "putenv", "setdefault", "set_var", "remove_var", "env_remove", "del", "delete")
	return !writes && isNoTool(f, line)
}

func isInFunction(f *syntax.File, line syntax.Span) bool { return f.FunctionAt(line.From) != nil }

// surroundings spans the tokens near a line, within its function if it is in one.
func surroundings(f *syntax.File, line syntax.Span) syntax.Span {
	const near = 150
	outer := f.All()
	if function := f.FunctionAt(line.To - 1); function != nil {
		outer = function.Span
	}
	return syntax.Span{From: max(outer.From, line.From-near), To: min(outer.To, line.To+near)}
}

func functionMentions(words ...string) func(*syntax.File, syntax.Span) bool {
	return func(f *syntax.File, line syntax.Span) bool { return f.Mentions(surroundings(f, line), words...) }
}

var testName = lazy.Compile(`^\S*(?:(?:^|[^a-z]|py|unit|vi)test|Test|\.spec|junit|jest|mocha)\S*$`)

// looksForTest tells code that searches the stack for a test from a logger, which also reads the stack.
func looksForTest(f *syntax.File, line syntax.Span) bool {
	return slices.ContainsFunc(f.Literals(surroundings(f, line)), testName.MatchString)
}

// hasNoOwnAssert excuses the members of a file's own function called assert.
func hasNoOwnAssert(f *syntax.File, _ syntax.Span) bool {
	return len(f.Named("assert")) == 0
}

// assignsToAssertModule reports whether a line begins with a name that the file gave to Node's assert.
func assignsToAssertModule(f *syntax.File, line syntax.Span) bool {
	const imports = 2000
	name := f.At(line.From).Text
	for i := range min(line.From, imports) {
		if f.Is(i, name) && f.Is(i+1, "=", "from") && slices.ContainsFunc(f.Literals(f.Statement(i)), isAssertModule) {
			return true
		}
	}
	return false
}

func isAssertModule(name string) bool {
	return strings.TrimSuffix(strings.TrimPrefix(name, "node:"), "/strict") == "assert"
}
