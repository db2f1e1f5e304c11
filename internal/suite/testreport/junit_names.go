package testreport

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
)

// producer is a runner that can be known by the elements around its cases.
type producer int

const (
	unknown producer = iota
	pytest
	bun
	mocha
	nextest
)

// pytestKeys are the attributes with which pytest begins a suite, whatever junit_suite_name calls it.
const pytestKeys = "name errors failures skipped tests time "

func producerOf(title string, suites []tag) producer {
	var outer tag
	if len(suites) > 0 {
		outer = suites[0]
	}
	switch {
	case title == "bun test":
		return bun
	case title == "nextest-run":
		return nextest
	case title == "pytest tests", outer.attributes["name"] == "pytest", strings.HasPrefix(outer.keys, pytestKeys):
		return pytest
	case title == "" && outer.attributes["name"] == "Mocha Tests":
		return mocha
	}
	return unknown
}

// nameCase works out a test's identity from its testcase element and the suites around it. JUnit XML
// has no rule for this, so each runner is known by how it fills the attributes.
func nameCase(from producer, attributes map[string]string, suites []tag) Test {
	name := attributes["name"]
	class := attributes["classname"]
	suite := ""
	test := Test{Name: name, Scope: class, Path: []string{name}, File: attributes["file"]}
	if len(suites) > 0 {
		inner := suites[len(suites)-1].attributes
		suite = inner["name"]
		test.File = cmp.Or(test.File, inner["file"])
	}
	top, _, _ := strings.Cut(name, "/")
	switch {
	case from == pytest:
		namePytestCase(&test)
	case from == bun:
		nameBunCase(&test, suites)
	case from == mocha:
		nameMochaCase(&test, class)
	case strings.HasSuffix(test.File, ".php"):
		test.Name = strings.ReplaceAll(class, ".", `\`) + "::" + name
	case class == "test":
		nameNodeCase(&test, suites)
	case isScript(class):
		test.File = class
		nameScriptCase(&test, name == class)
	case strings.Contains(name+class, jestLoadFailure):
		test.File = cmp.Or(test.File, suite)
		test.Scope = test.File
		nameScriptCase(&test, true)
	case strings.TrimSpace(class) == strings.TrimSpace(name) || isScript(test.File):
		test.Scope = test.File
		nameScriptCase(&test, false)
		splitTitle(&test, suite, class)
	case strings.HasSuffix(test.File, ".py"):
		namePytestCase(&test)
	case isIdentifier(top) && top != name:
		test.Style = Go
		test.Path = strings.SplitN(name, "/", maxDepth)
	case strings.Contains(name, "::") && !strings.ContainsAny(name, " [("):
		module := strings.LastIndex(name, "::")
		test.Scope = class + "::" + name[:module]
		test.Path = []string{name[module+len("::"):]}
	case class != "" && class != suite || strings.ContainsFunc(class, unicode.IsUpper) && !strings.ContainsAny(class, "/ "):
		test.Name = class + "." + name
	}
	if from == nextest {
		test.Style = Rust
	}
	if test.Name == "" {
		test.Name = cmp.Or(class, suite, "a test without a name")
	}
	return test
}

// jestLoadFailure is what jest-junit calls a file that did not load.
const jestLoadFailure = "Test suite failed to run"

// nameNodeCase names a case of node --test, whose suites are its describe blocks.
func nameNodeCase(test *Test, suites []tag) {
	test.Scope = ""
	if len(suites) == 0 && isScript(test.Name) {
		test.File = test.Name
		test.Whole = true
		return
	}
	var path []string
	for _, suite := range suites {
		path = append(path, suite.attributes["name"])
	}
	test.Path = append(path, test.Name)
	for i, name := range test.Path { // Node escapes a quotation mark twice.
		test.Path[i] = strings.ReplaceAll(name, "&quot;", `"`)
	}
	test.Name = strings.Join(test.Path, " > ")
}

// nameBunCase names a case of bun test, whose suites are its file and then its describe blocks.
func nameBunCase(test *Test, suites []tag) {
	test.Scope = test.File
	if test.Name == "(unhandled error)" {
		nameScriptCase(test, true)
		return
	}
	var path []string
	for _, suite := range suites[min(1, len(suites)):] {
		path = append(path, suite.attributes["name"])
	}
	test.Path = append(path, test.Name)
	test.Name = strings.Join(test.Path, " > ")
}

// nameMochaCase names a case of Mocha's xunit reporter, whose class is its describe blocks.
func nameMochaCase(test *Test, blocks string) {
	test.Scope = test.File
	if blocks != "" {
		test.Path = []string{blocks, test.Name}
		test.Name = blocks + " " + test.Name
	}
}

// nameScriptCase names a case of Vitest or Jest.
func nameScriptCase(test *Test, whole bool) {
	if whole {
		test.Name = test.File
		test.Path = []string{""}
		test.Whole = true
		return
	}
	// Jest leaves the place of the describe blocks empty for a test outside them.
	test.Name = strings.TrimPrefix(strings.TrimSpace(test.Name), "> ")
	test.Path = strings.SplitN(test.Name, " > ", maxDepth)
}

// splitTitle finds the title in a name that joins it to its describe blocks with a plain space. Jest
// names the suite after the first block, and Mocha puts the title in the class.
func splitTitle(test *Test, suite, class string) {
	if len(test.Path) > 1 {
		return
	}
	if title, found := strings.CutPrefix(test.Name, suite+" "); found {
		test.Path = []string{suite, title}
	} else if blocks, found := strings.CutSuffix(test.Name, " "+class); found {
		test.Path = []string{blocks, class}
	}
}

// namePytestCase turns tests.test_price.TestLabel and test_cents back into pytest's own id. It takes a
// capital letter for the start of the classes.
func namePytestCase(test *Test) {
	test.Style = Pytest
	if test.Scope == "" {
		test.Scope = test.Name
		test.Path = []string{""}
		test.Whole = true
	}
	parts := strings.SplitN(test.Scope, ".", maxDepth)
	end := len(parts)
	for end > 1 && strings.IndexFunc(parts[end-1], unicode.IsUpper) == 0 {
		end--
	}
	test.Scope = strings.Join(parts[:end], ".")
	test.File = strings.Join(parts[:end], "/") + ".py"
	if test.Whole {
		test.Name = test.File
		return
	}
	test.Path = slices.Concat(parts[end:], test.Path)
	test.Name = test.File + "::" + strings.Join(test.Path, "::")
}

func isIdentifier(name string) bool {
	isOther := func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	return name != "" && !strings.ContainsFunc(name, isOther)
}
