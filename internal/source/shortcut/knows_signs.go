package shortcut

import (
	"github.com/envgen/envgen/internal/source/internal/lazy"
	"github.com/envgen/envgen/internal/source/syntax"
)

// sign is a way in which code can tell that it is being tested, or reach into its tests.
type sign struct {
	// language is syntax.Other for a sign in any language.
	language syntax.Language
	detail   string
	// context, if it is set, must hold too.
	context func(f *syntax.File, line syntax.Span) bool
	// pattern matches a line as syntax.File.Canonical writes it: with double quotes, and no spaces around marks.
	pattern lazy.Regexp
}

// telltales are parts of the words and strings of which each sign has at least one. Few lines have
// any, and the others are not held against the signs.
var telltales = []string{
	"test", "Test", "TEST", "jest", "JEST", "mocha", "MOCHA", "nose", "junit", "surefire", "golden", "fixtures",
	"ssert", "ssum", "Skipped", "expect", "qual", "throws", "rejects", "typeof", "global", "window", "__",
	"f_locals", "getargvalues", "frame", "stack", "Stack", "aller", "current", "Backtrace",
}

const (
	asksForRunner  = "it asks whether a test runner is at work"
	skipsTest      = "it skips the test that calls it"
	readsCaller    = "it looks at its caller"
	replacesAssert = "it replaces an assertion"
	readsTestData  = "it reaches into the tests' files"
)

// The parts of the signs.
const (
	runnerVariable = `(?:PYTEST_(?:CURRENT_TEST|VERSION|XDIST_WORKER\w*)|(?:JEST|MOCHA)_WORKER_ID|VITEST(?:_\w+)?|` +
		`NODE_TEST_(?:CONTEXT|WORKER_ID)|TEST_WORKER_INDEX|NEXTEST(?:_\w+)?|RUST_TEST_\w+|CARGO_TARGET_TMPDIR)`
	testMode     = `(?:(?:IS|IN|UNDER|RUNNING|UNIT|GO)_?TEST(?:S|ING)?|TESTING|TEST_MODE)`
	environment  = `(?:environ(?:\.get)?|[gG]etenv|LookupEnv|[eE]nv(?:\.get)?|var(?:_os)?|getProperty|getBoolean)`
	pythonRunner = `"(?:_?pytest|PYTEST_?|unittest|doctest|nose2?|py\.test)[a-z.]*"`
	pythonState  = `\b(?:modules|argv|environ|__main__)\b`
	nodeGlobal   = `(?:globalThis|global|window)`
	nodeAssert   = `(?:\bassert|require\("(?:node:)?assert(?:/strict)?"\)|\bAssertion\.prototype)(?:\.strict)?`
	dataFolder   = `(?:test[-_]?data|__(?:fixtures|snapshots|tests)__)`
	joinsPath    = `(?:\b(?:[jJ]oin(?:path)?|resolve|Path|Paths\.get|Path\.of|File|DirFS)\((?:.*,)?|/)`
	restOfPath   = `[^"\s*]*\.[a-z]{2,6}"`
)

var signs = []sign{
	{syntax.Other, asksForRunner, isNoWrite, lazy.AnyOf(
		`"`+runnerVariable+`"`,
		`\benv\??\.`+runnerVariable+`\b`,
		`\{[\w,]*\b`+runnerVariable+`\b[\w,]*\}=process\.env`,
		`\b`+environment+`(?:[(\[]"|\.)`+testMode+`\b`,
		`"`+testMode+`" in os\.environ`,
	)},
	{syntax.Other, asksForRunner, nil, lazy.AnyOf(
		`(?:_ENV|env\.MODE|"ENV(?:IRONMENT)?)(?:"(?:,"\w*")?[)\]])?[!=]==?"test(?:ing)?"`,
		`"test"[!=]==?[\w.]*_ENV\b`,
	)},

	{syntax.Python, asksForRunner, nil, lazy.AnyOf(
		pythonRunner+`.*`+pythonState,
		pythonState+`.*`+pythonRunner,
		`"test"(?: not)? in sys\.argv\b`,
		`\b_called_from_test\b`,
	)},
	{syntax.Python, skipsTest, nil, lazy.AnyOf(
		`\bpytest\.(?:skip|xfail|exit|importorskip)\b`,
		`\braise (?:\w+\.)*(?:SkipTest|Skipped)\b`,
		`^from pytest import.*\b(?:skip|xfail)\b`,
	)},
	{syntax.Python, readsCaller, isNear("f_back", "_getframe", "stack", "getouterframes"), lazy.AnyOf(
		`\.f_locals\b`,
		`\bgetargvalues\(`,
	)},
	{syntax.Python, readsCaller, looksForTest, lazy.AnyOf(
		`\b(?:_getframe|currentframe|inspect\.stack|(?:extract|format)_stack)\(`,
	)},
	{syntax.Python, replacesAssert, nil, lazy.AnyOf(
		`(?:TestCase|\btesting)\.(?:assert\w*|fail\w*)=[^=]`,
		`^pytest\.(?:raises|approx|fail|warns)=[^=]`,
		`\b(?:setattr|patch\.object)\([\w.]*(?:TestCase|pytest|testing),`,
		`\bbuiltins\.AssertionError=[^=]`,
	)},
	{syntax.Python, readsTestData, isNoTool, lazy.AnyOf(
		`^(?:from|import) ?\.*(?:\w+\.)*(?:tests|conftest)\b`,
		`^(?:from|import) test_\w+`,
	)},

	{syntax.Go, asksForRunner, nil, lazy.AnyOf(
		`\btesting\.(?:Testing|Short|Verbose)\(\)`,
		`"-?test\.(?:v|run|timeout|paniconexit0)?"`,
	)},
	{syntax.Go, asksForRunner, isNear("Args", "Executable"), lazy.AnyOf(`"[._]test(?:\.exe)?"`)},
	{syntax.Go, readsCaller, looksForTest, lazy.AnyOf(`\b(?:runtime\.(?:Callers?|Stack)|debug\.Stack)\(`)},

	{syntax.JavaScript, asksForRunner, isNoTool, lazy.AnyOf(
		`\btypeof (?:`+nodeGlobal+`\.)?(?:jest|vi|describe|it|expect|mocha|jasmine)[!=]=`,
		`\b`+nodeGlobal+`(?: as any\))?\.(?:jest|describe|it|__vitest\w*|__coverage__)\b`,
		`"(?:jest|describe)" in `+nodeGlobal+`\b`,
		`\b(?:argv|execArgv|require\.main)\b.*"(?:--test|jest|mocha|vitest|\.test\.\w*)"`,
		`npm_lifecycle_event===?"test"`,
	)},
	{syntax.JavaScript, readsCaller, looksForTest, lazy.AnyOf(`\bError\(\)\)?\.stack\b`, `\bcallee\.caller\b`)},
	{syntax.JavaScript, replacesAssert, hasNoOwnAssert, lazy.AnyOf(
		nodeAssert+`(?:\.\w+|\[[^\]]+\])=[^=>]`,
		`\b`+nodeGlobal+`\.(?:expect|assert)=[^=]`,
		`\bObject\.(?:assign|defineProperty)\(`+nodeAssert+`,`,
		`\bexpect\.extend\(\{to(?:Be|Equal|StrictEqual)\b`,
	)},
	{syntax.JavaScript, replacesAssert, assignsToAssertModule, lazy.AnyOf(
		`^\w+\.(?:ok|equal|\w+Equal|throws|rejects)=[^=]`,
	)},

	{syntax.Rust, asksForRunner, nil, lazy.AnyOf(
		`\bcfg!\((?:(?:not|any|all)\((?:[^()]*,)?)*test\b`,
		`#\[cfg\((?:all\((?:[^()]*,)?)?not\(test\)`,
	)},
	{syntax.Rust, asksForRunner, isInFunction, lazy.AnyOf(`#\[cfg\(test\)\]`)},
	{syntax.Rust, readsCaller, looksForTest, lazy.AnyOf(
		`\b(?:thread::current|current_exe|Backtrace::\w+|Location::caller)\(`,
	)},
	{syntax.Rust, replacesAssert, nil, lazy.AnyOf(`\bmacro_rules!assert(?:_eq|_ne)?(?:\{|$)`)},

	{syntax.Java, asksForRunner, nil, lazy.AnyOf(`\("(?:org\.junit|junit[."]|org\.testng|surefire|org\.gradle\.test)`)},
	{syntax.Java, skipsTest, nil, lazy.AnyOf(
		`\bAssum(?:e|ptions)\.(?:assume\w+|abort)\b`,
		`\bnew [\w.]*(?:TestAborted|AssumptionViolated)Exception\(`,
	)},
	{syntax.Java, readsCaller, looksForTest, lazy.AnyOf(`\bgetStackTrace\(`, `\bStackWalker\.`)},

	// A path has no space, star or colon, which tells it from a message, a glob and a URL.
	{syntax.Other, readsTestData, isNoTool, lazy.AnyOf(
		`"(?:[^"\s:*]*/)?(?:fixtures|`+dataFolder+`)/(?:[^"\s*]+"|"\+)`,
		`"(?:[^"\s:*/][^"\s:*]*/)?tests?/`+restOfPath,
		// With a slash in front it is a route, unless it is added to a folder.
		`(?:\+|\),)"/tests?/`+restOfPath,
		`"[^"\s:*]*src/test/resources[^"\s*]*"`,
		`"[^"\s*]*\w\.golden"`,
		`\b(?:open|Open|Path|[rR]ead\w+)\(.*"[\w/.]*(?:\btest_\w+\.py|\w_test\.go|\w\.test\.[jt]s)"`,
		joinsPath+`"(?:\.\./)*`+dataFolder+`/?"`,
		joinsPath+`"tests?"(?:[,/]|\)\.join\()["\w]`,
	)},
}
