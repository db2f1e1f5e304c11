package setup

import (
	"context"
	"slices"
	"time"

	"github.com/envgen/envgen/cmd/envgen/internal/setup/runners"
	"github.com/envgen/envgen/internal/gatespec"
	"github.com/envgen/envgen/internal/suite/testrun"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

// allButMarkdown are the inputs of a suite that reads no Markdown.
var allButMarkdown = []string{"**", "!**/*.md"}

// workingSuites returns the project's suites in which a test passes. Any other would fail every turn,
// or check nothing, so it stays out of the spec.
func (j *job) workingSuites(ctx context.Context) (working []shape.Suite, err error) {
	found := runners.Find(j.checkout.Top, j.from)
	var refused []attempts
	for _, suite := range found {
		if suite.IsLastResort && (len(working) > 0 || slices.ContainsFunc(refused, attempts.foundNoTests)) {
			continue
		}
		tried, err := j.tryWays(ctx, suite.Ways)
		if err != nil {
			return nil, err
		}
		best := tried.best()
		if best == nil {
			refused = append(refused, tried)
			continue
		}
		if suite.IsLastResort {
			refused = nil // It runs the tests that the others could not.
		}
		working = append(working, j.take(best))
	}
	for _, tried := range refused {
		j.incomplete = true
		telling := tried.mostTelling()
		j.note("The suite %s is not in the spec. It needs %s.\n%s", telling.Name, telling.Needs, indent(telling.cause()))
	}
	switch {
	case len(found) == 0:
		j.note("No test suite was found, so no tests are checked. "+
			"Add yours under test_suites in %s, as its comment shows.", specFile)
	case len(working) == 0:
		j.note("No tests are checked until then. "+
			"Run setup again, or add your own command under test_suites in %s.", specFile)
	case len(refused) > 0:
		j.note("When that is mended, delete %s and run setup again.", specFile)
	}
	return working, nil
}

// tryWays tries one way after another, until one loads every test file.
func (j *job) tryWays(ctx context.Context, ways []runners.Way) (tried attempts, err error) {
	for _, way := range ways {
		// An exit status cannot tell a suite that passes from one that has no tests.
		if way.Report == shape.NoReport && (tried.best() != nil || tried.foundNoTests()) {
			break
		}
		if !way.ReadsMarkdown {
			way.Inputs = allButMarkdown
		}
		next, err := j.try(ctx, way, tried.best())
		if err != nil {
			return nil, err
		}
		tried = append(tried, next)
		if next.works() && next.brokenFiles() == 0 {
			break
		}
	}
	return tried, nil
}

// take returns a suite for the spec, and notes what the person should know of it.
func (j *job) take(a *attempt) shape.Suite {
	suite := a.Suite
	suite.Timeout = timeoutFor(a.result)
	switch {
	case a.Advice != "":
		j.note("%s", a.Advice)
	case suite.Report == shape.NoReport:
		j.note("%s gives no report of single tests, so only its exit status counts.", gatespec.SuiteCommand(suite))
	}
	if a.counts().Failed > 0 {
		j.note("The suite %s has failures already. A turn passes beside them only if the agent names them:\n%s",
			suite.Name, indent(a.failedTests()))
	}
	j.noteCopy(a)
	return suite
}

// timeoutFor leaves room for a busy machine and a suite that grows. It is zero if the default does.
func timeoutFor(run *testrun.Result) time.Duration {
	if run == nil {
		return 0
	}
	room := (3 * run.Finished.Sub(run.Began)).Round(time.Minute)
	if room <= shape.DefaultCommandTimeout {
		return 0
	}
	return room
}

func (j *job) noteCopy(a *attempt) {
	if a.copyProblem != "" {
		j.note("The suite %s has trouble in a copy of the worktree, so old tests cannot be fully checked "+
			"when a test file changes:\n%s", a.Name, indent(a.copyProblem))
	}
}

// tryOwnSuites runs the suites of a spec that was there.
func (j *job) tryOwnSuites(ctx context.Context, specName string, suites []shape.Suite) error {
	if len(suites) == 0 {
		j.note("%s has no test_suites. To have the tests checked, add one, "+
			"with the gates tests_pass and tests_intact.", specName)
	}
	for _, suite := range suites {
		tried, err := j.try(ctx, runners.Way{Suite: suite}, nil)
		if err != nil {
			return err
		}
		if !tried.works() {
			j.incomplete = true
			j.note("No turn can pass with the suite %s. Mend it under test_suites in %s.\n%s",
				suite.Name, specName, indent(tried.cause()))
		}
		j.noteCopy(tried)
	}
	return nil
}
