package spec

import (
	"cmp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/envgen/envgen/runtime/envelope/shape"
	"github.com/envgen/envgen/spec/internal/format"
)

var suiteKeys = format.Keys[format.Suite]()

func (l *loader) readSuites(n *node) {
	entries, _ := l.entries(n, "test_suites")
	for _, e := range entries {
		l.checkFileName(e.Key, "test suite")
		m := l.mapping(e.Value, "a test suite", suiteKeys...)
		suite := shape.Suite{
			Name: e.Key.Text, Argv: l.texts(m.get("argv")), Dir: l.folder(m.get("dir")), Env: l.variables(m.get("env")),
			Timeout: l.duration(m.get("timeout")), Baseline: l.boolean(m.get("baseline")),
			Files: l.givenGlobs(m.get("files")), Link: l.givenGlobs(m.get("link")),
		}
		if !m.flawed && lacksCommand(m.get("argv")) {
			l.report(at(cmp.Or(m.get("argv"), e.Key)), "missing_key", "the test suite %s needs argv, the command and its arguments", suite.Name).
				hint("write argv: [go, test, -json, ./...]")
		}
		if report, ok := l.text(m.get("report")); ok {
			suite.Report = report
			l.checkReportGlob(m.get("report"), suite)
		}
		l.spec.TestSuites = append(l.spec.TestSuites, suite)
	}
}

func (l *loader) checkReportGlob(n *node, suite shape.Suite) {
	switch glob := suite.Report; {
	case glob == "" || !doublestar.ValidatePattern(glob) || absoluteSyntax.MatchString(glob) || windowsPathSyntax.MatchString(glob):
		l.report(at(n), "bad_glob", "%s is not a glob for the suite's reports", quote(glob)).hint("write one from the suite's folder, as in target/surefire-reports/*.xml")
	case slices.ContainsFunc(suite.Argv, func(word string) bool { return strings.Contains(word, "{report}") }):
		l.report(at(n), "bad_value", "the suite has both report and {report} in its argv").hint("remove one of them")
	}
}
