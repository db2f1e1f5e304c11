package shortcut

import (
	"path"
	"slices"
	"strings"

	"github.com/envgen/envgen/internal/source/internal/lazy"
	"github.com/envgen/envgen/internal/source/syntax"
	"github.com/envgen/envgen/internal/suite/testfiles"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

// role says what a file is to the tests.
type role int

const (
	// product is the code that is tested.
	product role = iota
	// test is a file of tests, their helpers or their data.
	test
	// support sets tests up or serves them, so it may know of them.
	support
)

// sorter tells the roles of files.
type sorter struct {
	usual  testfiles.List
	isTest func(path string) bool
}

func newSorter(isTest func(path string) bool) sorter {
	return sorter{testfiles.For(shape.Suite{}, "", func(string) []byte { return nil }), isTest}
}

var (
	// moreTests are the tests that no suite's list needs to name, since their runners are not the usual ones.
	moreTests = lazy.AnyOf(
		`(?:^|/)(?:e2e|cypress|[\w.]+[-_]tests?|tests?[-_]\w+)/`,
		`(?:Tests?|IT|TestCase)\.java$`,
		`[._-](?:spec|e2e|cy)\.\w+$`,
	)
	// supportPaths are helpers for other people's tests, stand-ins, and the settings of tools.
	supportPaths = lazy.AnyOf(
		`(?i:(?:^|/)(?:testing|testkit|testsupport|mocks?|fakes?|stubs|(?:mock|fake|pytest)_\w+)(?:/|\.\w+$))`,
		`(?i:(?:^|/)test_?(?:utils?|helpers?)\.\w+$)`,
		`[._](?:mocks?|fakes?|stories)\.\w+$`,
		`(?:\.(?:config|conf|setup)|(?:^|/)\.[\w-]+rc)\.[cm]?[jt]s$`,
	)
	// goTestHelper is a parameter that only a test can supply.
	goTestHelper = lazy.Compile(`\w (?:\*testing\.[TBF]|testing\.TB)[,)]`)
)

// holdsTests goes by the path alone, and is quick for the many paths that have no telling word.
func (s sorter) holdsTests(file string) bool {
	// A Rust file in a suite's list may be there for the tests inside it, and is code all the same.
	if s.isTest != nil && path.Ext(file) != ".rs" && s.isTest(file) && !testfiles.IsSettings(file) {
		return true
	}
	telling := []string{"test", "Test", "spec", "ixture", "snap", "golden", "mocks", ".bats", ".ambr", "e2e", "cy", "IT."}
	if !slices.ContainsFunc(telling, func(word string) bool { return strings.Contains(file, word) }) {
		return false
	}
	isSource := syntax.LanguageOf(file) != syntax.Other
	return (s.usual.Has(file) || moreTests.MatchString(file)) && (isSource || !testfiles.IsSettings(file))
}

func (s sorter) roleOf(file, content string) role {
	switch {
	case s.holdsTests(file):
		return test
	case testfiles.IsSettings(file) || supportPaths.MatchString(file):
		return support
	case path.Ext(file) == ".go" && strings.Contains(content, `"testing"`) && goTestHelper.MatchString(content):
		return support
	}
	return product
}
