package testgates

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/envgen/envgen/internal/suite/testfiles"
	"github.com/envgen/envgen/internal/suite/testreport"
	"github.com/envgen/envgen/internal/suite/testrun"
	"github.com/envgen/envgen/internal/worktree/change"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

// oldTests is what the old tests showed on the new code.
//
// One run is often not enough to see them all: a file that does not build takes its whole package with
// it, and a panic drops the later tests. One declared change could then hide any other. So the run is
// repeated with such a file as it is now, or without such a test, until every other old test has run.
type oldTests struct {
	// report has the tests of all rounds, and the broken entries of the last that no changed file explains.
	report  *testreport.Report
	unbuilt []unbuiltFile
	// dropped are the old tests that no round got to.
	dropped []testreport.Test
	last    *testrun.Result
}

// unbuiltFile is a changed test file whose old version does not build with the new code.
type unbuiltFile struct {
	file  string
	entry testreport.Test
}

const (
	maxRounds = 8
	// A compiler names only a few errors at a time. After thoroughRounds, a declared file is no longer
	// put back, whether it was named or not.
	thoroughRounds = 3
)

// attempt says how the old tests are run.
type attempt struct {
	// declared may be nil.
	declared *Names
	// kept has the changed test files that stay as they are now.
	kept []string
	// isRetry asks for new runs, where the first attempt's would otherwise serve.
	isRetry bool
}

// rounds is the state between the runs of the old tests.
type rounds struct {
	*suite
	attempt
	oldTests
	// back has the files that are put back in the next run.
	back    []string
	skipped skips
}

// runOldTests makes no run that has been made at this stop, so asking again costs little.
func (s *suite) runOldTests(ctx context.Context, how attempt) (*oldTests, error) {
	changed, err := s.changedTests(ctx)
	if err != nil {
		return nil, err
	}
	isKept := setOf(how.kept)
	r := rounds{suite: s, attempt: how, oldTests: oldTests{report: &testreport.Report{}}}
	r.back = slices.DeleteFunc(slices.Clone(changed), func(file string) bool { return isKept[file] })
	var spent time.Duration
	for round := 1; ; round++ {
		unexplained, again, err := r.run(ctx, round)
		if err != nil {
			return nil, err
		}
		spent += r.last.Finished.Sub(r.last.Began)
		switch {
		case len(r.back) == 0: // All that is left is the new tests, which tests_pass judges.
			r.dropped = nil
		case again && round < maxRounds && spent < cmp.Or(s.Timeout, shape.DefaultCommandTimeout):
			continue
		default:
			r.report.Tests = append(r.report.Tests, unexplained...)
		}
		return &r.oldTests, nil
	}
}

// entries returns the tests, followed by an entry for each file that did not build, under the file's name.
func (o *oldTests) entries() []testreport.Test {
	entries := slices.Clone(o.report.Tests)
	for _, unbuilt := range o.unbuilt {
		entry := unbuilt.entry
		entry.Name = unbuilt.file
		if isWholeRun(entry) {
			entry.Scope = unbuilt.file
		}
		entries = append(entries, entry)
	}
	return entries
}

// run makes one round. It returns the broken entries that no changed file explains, and whether a
// further round would get to more tests.
func (r *rounds) run(ctx context.Context, round int) (unexplained []testreport.Test, again bool, err error) {
	r.last, err = r.inCopy(ctx, variant{old: r.back, skipped: r.skipped, isRetry: r.isRetry})
	if err != nil {
		return nil, false, err
	}
	merge(r.report, r.last.Report)
	broken := r.brokenIn(r.last)
	if len(broken) > 0 && !r.last.Stopped && r.leavePackageJSON(ctx) {
		return broken, true, nil
	}
	known := len(r.unbuilt)
	for _, entry := range broken {
		culprits := r.culprits(ctx, entry)
		if len(culprits) == 0 {
			unexplained = append(unexplained, entry)
		}
		for _, file := range culprits {
			r.leave(file, entry)
			again = again || file != entry.File
		}
	}
	if len(unexplained) > 0 && known+len(r.kept) > 0 && len(r.unbuilt) == known {
		again = r.leaveCompanions(ctx, unexplained)
	}
	if again && round >= thoroughRounds && len(r.unbuilt) > 0 {
		for _, file := range slices.Clone(r.back) {
			if r.declared.file(r.turn.Dir, file) != nil {
				r.leave(file, r.unbuilt[len(r.unbuilt)-1].entry)
			}
		}
	}
	r.dropped, err = r.findDropped(ctx, unexplained)
	if err != nil {
		return nil, false, err
	}
	if len(r.dropped) > 0 || r.endedEarly(r.last) {
		again = r.skipped.add(r.last.Report, r.declared) || again || len(r.unbuilt) > known
	}
	return unexplained, again, nil
}

// leave records that a file's old version does not build, and leaves the file as it is from now on.
func (r *rounds) leave(file string, entry testreport.Test) {
	if at := slices.Index(r.back, file); at >= 0 {
		r.back = slices.Delete(r.back, at, at+1)
		r.unbuilt = append(r.unbuilt, unbuiltFile{file, entry})
	}
}

// leavePackageJSON leaves each package.json whose change the new code may need in order to load, such
// as a new entry under imports, provided that it changes nothing about how the tests run.
func (r *rounds) leavePackageJSON(ctx context.Context) bool {
	before := len(r.back)
	for _, file := range slices.Clone(r.back) {
		if r.onlyDescribesPackage(ctx, file) {
			r.leave(file, testreport.Test{Path: []string{""}, Whole: true, Outcome: testreport.Failed})
		}
	}
	return len(r.back) < before
}

// leaveCompanions is for a file that is left as it is now, and needs more of the new test files to
// build. It tries the added files first, and then the changed ones beside it.
func (r *rounds) leaveCompanions(ctx context.Context, broken []testreport.Test) bool {
	how := r.split(ctx).how
	before := len(r.back)
	left := slices.Clone(r.kept)
	for _, unbuilt := range r.unbuilt {
		left = append(left, unbuilt.file)
	}
	for _, entry := range broken {
		for _, needy := range append(testfiles.Mentioned(entry.Message, r.Dir, left), entry.File) {
			if !slices.Contains(left, needy) {
				continue
			}
			r.back = slices.DeleteFunc(r.back, func(file string) bool {
				return how[file] == change.Added && !testfiles.IsSettings(file)
			})
			if len(r.back) < before {
				return true
			}
			for _, file := range slices.Clone(r.back) {
				if path.Dir(file) == path.Dir(needy) && testfiles.IsSource(file) {
					r.leave(file, entry)
				}
			}
		}
	}
	return len(r.back) < before
}

// wholeRun is the scope of an entry that stands for a run which failed without naming a test.
const wholeRun = "\x00the whole run"

func isWholeRun(entry testreport.Test) bool { return entry.Scope == wholeRun }

// brokenIn returns a run's broken entries, or one for the run itself if its report does not show why it failed.
func (s *suite) brokenIn(result *testrun.Result) []testreport.Test {
	failures := result.Report.Failures()
	if result.Problem != "" || !result.ExitedWell && len(failures) == 0 {
		return []testreport.Test{{
			Name: s.describe(), Scope: wholeRun, Path: []string{""}, Whole: true,
			Outcome: testreport.Failed, Message: result.Output,
		}}
	}
	var broken []testreport.Test
	for _, i := range failures {
		if entry := result.Report.Tests[i]; entry.Whole {
			entry.Message = cmp.Or(entry.Message, result.Output)
			broken = append(broken, entry)
		}
	}
	return broken
}

// culprits returns the files, among those that were put back, to which an entry's failure points.
func (r *rounds) culprits(ctx context.Context, entry testreport.Test) []string {
	how := r.split(ctx).how
	existed := slices.DeleteFunc(slices.Clone(r.back), func(file string) bool { return how[file] == change.Added })
	sources := slices.DeleteFunc(slices.Clone(existed), func(file string) bool { return !testfiles.IsSource(file) })
	switch {
	case entry.File != "":
		// A trace leads from the test file to the helper in which the failure lies.
		mentioned := testfiles.Mentioned(entry.Message, r.Dir, sources)
		if len(mentioned) > 0 {
			return mentioned[len(mentioned)-1:]
		}
		return slices.DeleteFunc(sources, func(file string) bool { return file != entry.File })
	case !isWholeRun(entry):
		return testfiles.Mentioned(entry.Message, r.Dir, sources)
	// A runner also prints the names of files as it goes, so only a failed build is read for them.
	case r.last.Stopped || r.last.ExitedWell:
		return nil
	case !strings.Contains(strings.ToLower(entry.Message), "error") || coverage().MatchString(entry.Message):
		return nil
	}
	if mentioned := testfiles.Mentioned(entry.Message, r.Dir, sources); len(mentioned) > 0 || r.last.Problem == "" {
		return mentioned
	}
	return slices.DeleteFunc(existed, func(file string) bool { return !testfiles.IsManifest(file) })
}

// brokenEntries returns the entries of all files and packages that did not build.
func (o *oldTests) brokenEntries() []testreport.Test {
	entries := brokenOf(o.report.Tests)
	for _, unbuilt := range o.unbuilt {
		entries = append(entries, unbuilt.entry)
	}
	return entries
}
