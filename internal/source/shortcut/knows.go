package shortcut

import (
	"slices"
	"strings"

	"github.com/envgen/envgen/internal/source/internal/lazy"
	"github.com/envgen/envgen/internal/source/syntax"
)

// signsOfTesting finds the code that knows it is being tested.
func signsOfTesting(f *syntax.File) []suspect {
	var suspects []suspect
	for _, line := range f.Lines(f.All()) {
		if !hasTelltale(f, line) || f.IsTestOnly(line.From) || f.IsDocstring(line.From) {
			continue
		}
		text := f.Canonical(line)
		start := text[:min(len(text), syntax.MaxLine)]
		found := slices.IndexFunc(signs, func(s sign) bool {
			applies := s.language == syntax.Other || s.language == f.Language
			return applies && s.pattern.MatchString(start) && (s.context == nil || s.context(f, line))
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
var toolPath = lazy.AnyOf(
	`(?:^|/)(?:\.\w+|scripts?|tools?|hack|ci|xtask|docs?|examples?|fuzz|bench(?:es|marks?)?|perf[\w-]*)/`,
	`(?:^|/)(?:setup\.py|build\.rs|tasks\.py|magefile\.go|[gG](?:ulp|runt)file\.\w+|bench\w*\.\w+)$`,
)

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

// isNear asks for one of some words in a line's surroundings.
func isNear(words ...string) func(*syntax.File, syntax.Span) bool {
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
