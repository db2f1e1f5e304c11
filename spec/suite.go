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

func (r *settingsReader) readSuites(n *node) {
	entries, _ := r.entries(n, "test_suites")
	for _, e := range entries {
		r.checkFileName(e.Key, "test suite")
		m := r.mapping(e.Value, "a test suite", suiteKeys...)
		suite := shape.Suite{
			Name:     e.Key.Text,
			Argv:     r.texts(m.get("argv")),
			Dir:      r.folder(m.get("dir")),
			Env:      r.variables(m.get("env")),
			Timeout:  r.duration(m.get("timeout")),
			Baseline: r.boolean(m.get("baseline")),
			Inputs:   r.givenGlobs(m.get("inputs")),
			Files:    r.givenGlobs(m.get("files")),
			Link:     r.givenGlobs(m.get("link")),
		}
		if !m.flawed && lacksCommand(m.get("argv")) {
			r.report(at(cmp.Or(m.get("argv"), e.Key)), "missing_key",
				"the test suite %s needs argv, the command and its arguments", suite.Name).
				hint("write argv: [go, test, -json, ./...]")
		}
		if report, ok := r.text(m.get("report")); ok {
			suite.Report = report
			r.checkReportGlob(m.get("report"), suite)
		}
		r.spec.TestSuites = append(r.spec.TestSuites, suite)
	}
}

func (r *settingsReader) checkReportGlob(n *node, suite shape.Suite) {
	glob := suite.Report
	isSlashPath := !absoluteSyntax.MatchString(glob) && !windowsPathSyntax.MatchString(glob)
	switch {
	case glob == "" || !doublestar.ValidatePattern(glob) || !isSlashPath:
		r.report(at(n), "bad_glob", "%s is not a glob for the suite's reports", quote(glob)).
			hint("write one from the suite's folder, as in target/surefire-reports/*.xml")
	case slices.ContainsFunc(suite.Argv, func(word string) bool { return strings.Contains(word, "{report}") }):
		r.report(at(n), "bad_value", "the suite has both report and {report} in its argv").hint("remove one of them")
	}
}
