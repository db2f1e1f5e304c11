package testgates

import (
	"regexp"
	"slices"
	"strings"

	"github.com/envgen/envgen/internal/suite/testreport"
	"github.com/envgen/envgen/internal/suite/testrun"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

// skips are failed tests to leave out of a run, so that it gets to those that they kept from running.
// Go and pytest read such flags from the environment, so this works through any script.
type skips struct{ goPatterns, pytestIDs []string }

// maxSkips keeps the environment within what every system allows.
const maxSkips = 100

// add adds a report's failures, and reports whether there was a new one. A declared Go test is left out
// with all its subtests, since each of them might end the run again.
func (k *skips) add(report *testreport.Report, declared *Names) bool {
	before := len(k.goPatterns) + len(k.pytestIDs)
	failures := report.Failures()
	for _, i := range failures[:min(len(failures), maxSkips)] {
		switch test := report.Tests[i]; {
		case test.Whole:
		case test.Style == testreport.Go:
			top := test
			top.Path = test.Path[:1]
			if declared.test(top) != nil {
				test = top
			}
			var levels []string
			for _, name := range test.Path {
				levels = append(levels, "^"+regexp.QuoteMeta(name)+"$")
			}
			k.goPatterns = appendNew(k.goPatterns, strings.Join(levels, "/"))
		case test.Style == testreport.Pytest:
			k.pytestIDs = appendNew(k.pytestIDs, test.Name)
		}
	}
	return len(k.goPatterns)+len(k.pytestIDs) > before
}

func appendNew(list []string, item string) []string {
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}

func (k skips) applyTo(suite shape.Suite, environ []string) shape.Suite {
	if len(k.goPatterns) > 0 {
		suite = testrun.WithFlag(suite, environ, "GOFLAGS", "-skip="+strings.Join(k.goPatterns, "|"))
	}
	for _, id := range k.pytestIDs { // pytest splits the variable as a shell would.
		suite = testrun.WithFlag(suite, environ, "PYTEST_ADDOPTS", "--deselect='"+strings.ReplaceAll(id, "'", `'"'"'`)+"'")
	}
	return suite
}

// endedEarly reports whether a run shows that a failure kept later tests from running.
func (s *suite) endedEarly(result *testrun.Result) bool {
	return slices.ContainsFunc(result.Report.Tests, testreport.Test.Panicked) ||
		strings.Contains(result.Output, " stopping after ") ||
		len(result.Report.Failures()) > 0 && strings.Contains(strings.Join(s.Argv, " "), "-failfast")
}

// merge adds the tests of a further run that the report does not have yet, apart from broken files.
func merge(into, further *testreport.Report) {
	known := idsOf(into.Tests)
	for _, test := range further.Tests {
		if !known[test.ID()] && !test.Broken() {
			into.Tests = append(into.Tests, test)
		}
	}
}
