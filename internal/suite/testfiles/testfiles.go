// Package testfiles tells the files that make up a test suite from the code that it tests.
package testfiles

import (
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/envgen/envgen/runtime/envelope/shape"
)

const script = ".{js,cjs,mjs,jsx,ts,cts,mts,tsx}"

// The usual test files. Each pattern is for one part of a path.
var (
	// testFolders hold tests and their helpers, and dataFolders what those read.
	testFolders = []string{
		"test", "tests", "__tests__", "__test__", "__mocks__", "integrationTest", "functionalTest", "androidTest",
		"testFixtures",
		"testutil", "testutils", "test_utils", "test-utils", "testhelper", "testhelpers", "test_helpers", "test-helpers",
		"Tests", "commonTest", "jvmTest", "jsTest", "nativeTest",
	}
	dataFolders = []string{
		"testdata", "test_data", "test-data", "fixtures", "__fixtures__", "__snapshots__", "__file_snapshots__",
	}
	testNames = []string{
		"*_test.go",
		"test_*.py", "*_test.py", "tests.py",
		"*{.,-,_}test" + script, "*.{spec,test-d}" + script, "test-*" + script, "test" + script, "testUtils" + script,
		"*_test.rs", "*_tests.rs", "tests.rs",
		"*_{spec,test}.rb", "test_*.rb", "{spec,rails,test}_helper.rb",
		"*Test.php", "*_test.{exs,dart,c,cc,cpp}", "*_unittest.{cc,cpp}",
		"*.bats", "*.snap", "*.snapshot", "*.golden", "*.ambr",
	}
	settingsNames = []string{
		"conftest.py", "{,.}pytest.{ini,toml,py}", "pyproject.toml", "setup.cfg", "tox.{ini,toml}",
		"noxfile.py", "{site,user}customize.py",
		"package.json", ".npmrc", "node.config.json",
		"{jest,vitest}[.-]*{config,setup,workspace}*", "{vite,ava,playwright}.config.*",
		"setup{Tests,-tests,Jest,-jest}" + script, ".mocharc*", ".taprc", "bunfig.toml",
		"nextest.toml", "junit-platform.properties", "testng.xml", "maven.config",
		"phpunit{,.dist}.xml{,.dist}", ".rspec", "Rakefile", "*.runsettings",
		"{M,m,GNUm}akefile", "{J,j}ustfile", "Taskfile.{yml,yaml}", "{test,tests,run{,_,-}tests}.sh", "run{,_}tests.py",
	}
	// manifestNames are settings that also say what the code is built with.
	manifestNames = []string{"Cargo.toml", "pom.xml", "{build,settings}.gradle{,.kts}", "gradle.properties"}
	// foreignFolders hold other people's tests, or what a run leaves behind.
	foreignFolders = []string{"node_modules", "vendor", "site-packages", "__pycache__", ".pytest_cache"}
)

// List says which files belong to one suite. Its paths have slashes and start at the worktree.
type List struct {
	suite shape.Suite
	dir   string
	// named has the paths that the suite's command names, and whether each lies outside its folder.
	named map[string]bool
}

// For returns the list of a suite in the worktree at root. The function read returns a file as it
// was when the phase began, or nil.
func For(suite shape.Suite, root string, read func(path string) []byte) List {
	list := List{suite: suite, dir: path.Clean(suite.Dir), named: map[string]bool{}}
	if suite.Files != nil {
		return list
	}
	words := list.name(root, suite.Argv...)
	// A script that the command runs may hand over to another.
	var inner []string
	for _, word := range words {
		if slices.Contains([]string{"npm", "pnpm", "yarn", "bun"}, word) {
			inner = append(inner, testScripts(read(path.Join(list.dir, "package.json")))...)
		} else if path.Ext(word) == ".sh" {
			inner = append(inner, string(read(path.Join(list.dir, word))))
		}
	}
	for _, word := range splitWords(inner...) {
		// A script that runs no tests may be the very code that is tested.
		extension := path.Ext(word)
		isNamedForTests := extension != "" && strings.Contains(path.Base(word), "test")
		if isNamedForTests || extension == ".sh" && runner().Match(read(path.Join(list.dir, word))) {
			list.name(root, word)
		}
	}
	return list
}

var runner = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\b(?:(?:go|npm|pnpm|yarn|bun|run|cargo|make|dotnet|rake|django|manage\.py) test|` +
		`gotestsum|pytest|jest|vitest|mocha|nextest|mvnw?|gradlew?|bats|ava|unittest|phpunit|rspec)\b|--test\b`)
})

// name adds the paths that the arguments may mean, and returns the arguments' words.
func (l List) name(root string, arguments ...string) []string {
	words := splitWords(arguments...)
	for _, word := range slices.Concat(words, arguments) {
		if !filepath.IsAbs(word) {
			word = filepath.Join(root, l.dir, word)
		}
		target, _ := filepath.EvalSymlinks(word)
		for _, name := range []string{word, target} {
			if name, err := filepath.Rel(root, name); err == nil && filepath.IsLocal(name) {
				l.named[filepath.ToSlash(name)] = !within(filepath.ToSlash(name), l.dir)
			}
		}
	}
	return words
}

// splitWords finds a file that follows --option=, or is a word of a shell's script.
func splitWords(texts ...string) []string {
	isSeparator := func(r rune) bool { return strings.ContainsRune(" \t\r\n=;&|<>()'\"", r) }
	return strings.FieldsFunc(strings.Join(texts, " "), isSeparator)
}

// Has reports whether a file is one of the suite's test files.
func (l List) Has(file string) bool {
	if l.suite.Files != nil {
		return Match(l.suite.Files, l.dir, file)
	}
	if _, named := l.named[file]; named {
		return true
	}
	folder := path.Dir(file)
	folders := strings.Split(folder, "/")
	in := func(names []string) bool {
		return slices.ContainsFunc(folders, func(folder string) bool { return slices.Contains(names, folder) })
	}
	switch {
	case in(foreignFolders):
		return false
	case in(dataFolders):
		return true
	case IsSettings(file):
		return l.reaches(file) || within(l.dir, folder) || strings.HasPrefix(folder, ".")
	}
	inTestFolder := in(testFolders) || slices.ContainsFunc(folders, isTestProject)
	return l.reaches(file) && (inTestFolder || matchesName(testNames, file) || isSpec(file, l.dir))
}

// isTestProject reports whether a folder is named as .NET names its test projects, such as Shop.UnitTests.
func isTestProject(folder string) bool {
	last := path.Ext(folder)
	return strings.HasSuffix(last, "Tests") || last == ".Test"
}

// isSpec reports whether a file is among the specs of RSpec, Jasmine or Mocha. A folder of that name
// may also hold an API's description, or code that reads one.
func isSpec(file, dir string) bool {
	return within(file, path.Join(dir, "spec")) && matchesName([]string{"*.rb", "*" + script}, file)
}

// reaches reports whether a file is in the suite's folder, or in another that its command names.
func (l List) reaches(file string) bool {
	for folder, outside := range l.named {
		if outside && within(file, folder) {
			return true
		}
	}
	return within(file, l.dir)
}

func within(name, folder string) bool {
	return folder == "." || name == folder || strings.HasPrefix(name, folder+"/")
}

// IsData reports whether a file lies in a folder of data that tests read.
func IsData(file string) bool {
	return slices.ContainsFunc(strings.Split(path.Dir(file), "/"), func(folder string) bool { return slices.Contains(dataFolders, folder) })
}

// IsSettings reports whether a file configures a runner, where other test files hold tests or data.
func IsSettings(file string) bool { return matchesName(settingsNames, file) || IsManifest(file) }

// IsManifest reports whether a file of settings also lists what the code needs in order to build.
func IsManifest(file string) bool {
	return matchesName(manifestNames, file) || strings.HasSuffix("/"+file, "/.cargo/config.toml")
}

func matchesName(patterns []string, file string) bool {
	name := path.Base(file)
	return slices.ContainsFunc(patterns, func(pattern string) bool { return doublestar.MatchUnvalidated(pattern, name) })
}

// Match applies a suite's globs, which start at the worktree or at the suite's folder. A glob also
// matches as a plain path and covers what is below a folder, and a later one with ! excludes.
func Match(globs []string, dir, file string) bool {
	names := []string{file}
	if below, found := strings.CutPrefix(file, path.Clean(dir)+"/"); found {
		names = append(names, below)
	}
	matched := false
	for _, glob := range globs {
		glob, excludes := strings.CutPrefix(glob, "!")
		glob = path.Clean(strings.TrimPrefix(glob, "/"))
		for _, name := range names {
			if within(name, glob) || doublestar.MatchUnvalidated(glob, name) || doublestar.MatchUnvalidated(glob+"/**", name) {
				matched = !excludes
			}
		}
	}
	return matched
}
