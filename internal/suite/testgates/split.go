package testgates

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/envgen/envgen/internal/suite/testcopy"
	"github.com/envgen/envgen/internal/suite/testfiles"
	"github.com/envgen/envgen/internal/suite/testreport"
	"github.com/envgen/envgen/internal/worktree/change"
)

// split is the change, divided by what each file is to the suite.
type split struct {
	list   testfiles.List
	inputs func(path string) bool
	// reported has the files in which the newest run had tests.
	reported map[string]bool
	how      map[string]change.How

	// tests are the changed test files that may be the agent's work, and code the other such files.
	tests, code []string
	// unknown has those of both whose author is in doubt.
	unknown map[string]bool
	// ignoredCode are the written files that git ignores, but for test files. A copy always has them as they are.
	ignoredCode []string
	// ignored has the tests and the ignoredCode that git ignores.
	ignored map[string]bool
	// others are the files that somebody else has changed during the phase.
	others []string
	// leftByRuns has the files that a gate's command added.
	leftByRuns map[string]bool
	// hasReadReport says that the test files which only a report tells have been found.
	hasReadReport bool

	// The words of the changed lines, and the tests that files define, are read on first use.
	words                   map[string]bool
	definedThen             map[string][]string
	changedThen, changedNow map[string][]string
}

// work returns all the files that are put back for a baseline.
func (s *split) work() []string { return slices.Sorted(slices.Values(slices.Concat(s.tests, s.code))) }

func (s *split) isInput(path string) bool {
	return s.inputs(path) || s.reported[path] || s.list.Has(path)
}

func (s *suite) split(ctx context.Context) *split {
	if s.files != nil {
		return s.files
	}
	s.files = &split{
		list:       testfiles.For(s.Suite, s.turn.Dir, func(path string) []byte { return read(ctx, s.set.Before, path) }),
		inputs:     testfiles.Inputs(s.Suite),
		reported:   map[string]bool{},
		how:        map[string]change.How{},
		unknown:    map[string]bool{},
		ignored:    map[string]bool{},
		leftByRuns: map[string]bool{},
	}
	for _, file := range s.set.Files() {
		// Test runs write data and reports, and seldom source.
		if s.turn.PersonMayWrite && file.Author == change.GateCommand && testfiles.IsSource(file.Path) {
			file.Author = change.Unknown
		}
		s.files.add(file)
	}
	for _, name := range s.set.WrittenIgnored() {
		if how, _ := s.set.Ignored(name); s.files.how[name] == "" {
			s.files.add(change.File{Path: name, How: how, Author: change.Agent, Incidental: true})
		}
	}
	if s.Inputs != nil && s.hint() != nil {
		s.files.reported = filesOf(s.hint().Report)
	}
	s.moveToTests(func(file string) bool { return s.hidesGoTests(ctx, file) })
	return s.files
}

func (s *split) add(file change.File) {
	if file.How == "" {
		return
	}
	s.how[file.Path] = file.How
	isTest := s.list.Has(file.Path)
	byGate := file.Author == change.GateCommand
	switch {
	case file.Author == change.OthersCommits:
		return
	case file.Author == change.Other || file.Author == change.OtherPhase:
		if !file.Incidental {
			s.others = append(s.others, file.Path)
		}
		return
	// What an earlier stop's test run added changes no test, but what it rewrote may.
	case byGate && file.How == change.Added:
		s.leftByRuns[file.Path] = true
		return
	case byGate && file.Incidental && !isTest:
		return
	// Git may ignore a run's output, but a conftest.py takes effect whether it is ignored or not.
	case isTest && (!file.Incidental || byGate || testfiles.IsHandwritten(file.Path)):
		s.tests = append(s.tests, file.Path)
	case !file.Incidental:
		s.code = append(s.code, file.Path)
	case testcopy.MayBeLoaded(file.Path) && !isTest:
		s.ignoredCode = append(s.ignoredCode, file.Path)
	default:
		return
	}
	s.ignored[file.Path] = file.Incidental
	s.unknown[file.Path] = file.Author == change.Unknown
}

// moveToTests takes some of the code for test files, unless the suite lists its own.
func (s *suite) moveToTests(isTest func(file string) bool) {
	if s.Files != nil {
		return
	}
	for _, file := range slices.Clone(s.files.code) {
		if isTest(file) {
			s.files.code = slices.DeleteFunc(s.files.code, func(other string) bool { return other == file })
			s.files.tests = append(s.files.tests, file)
			s.files.definedThen = nil
		}
	}
}

// hidesGoTests reports whether a file is a go.mod that may take old tests out of "./...": a new one
// above them, or one with a new ignore directive. Any other go.mod is code, since it lists dependencies.
func (s *suite) hidesGoTests(ctx context.Context, file string) bool {
	if path.Base(file) != "go.mod" {
		return false
	}
	if s.files.how[file] != change.Added {
		return s.addedLine(ctx, []string{file}, func(line string) bool { return strings.HasPrefix(line, "ignore ") }) != ""
	}
	old, _ := s.oldTestFiles(ctx) // If the files cannot be listed, no copy can be made either.
	return slices.ContainsFunc(old, func(test string) bool {
		return strings.HasPrefix(test, path.Dir(file)+"/") && strings.HasSuffix(test, "_test.go")
	})
}

// changedTests returns the changed test files, with those that only the suite's report tells from code.
func (s *suite) changedTests(ctx context.Context) ([]string, error) {
	split := s.split(ctx)
	if split.hasReadReport || !slices.ContainsFunc(split.code, split.isInput) {
		return split.tests, nil
	}
	now, err := s.inWorktree(ctx)
	if err != nil {
		return nil, err
	}
	split.hasReadReport = true
	tests := now.Report.Tests
	if hint := s.hint(); hint != nil {
		tests = slices.Concat(tests, hint.Report.Tests)
	}
	namesIn := map[string][]string{}
	unlocated := map[string]bool{}
	for _, test := range tests {
		if test.File == "" {
			unlocated[test.Defined()] = true
		} else if !test.Whole {
			namesIn[test.File] = append(namesIn[test.File], test.Defined())
		}
	}
	s.moveToTests(func(file string) bool {
		if namesIn[file] == nil && !testfiles.IsSource(file) {
			return false
		}
		// The old version decides, so that no edit can turn a test file into code.
		source := read(ctx, s.set.Before, file)
		if split.how[file] == change.Added {
			source = read(ctx, s.set.After, file)
		}
		defined := testfiles.Defined(file, source)
		hasTests := namesIn[file] != nil || slices.ContainsFunc(defined, func(name string) bool { return unlocated[name] }) ||
			len(defined) > 0 && testfiles.SoundsLikeTest(file)
		return hasTests && !testfiles.HoldsCode(file, source, namesIn[file])
	})
	return split.tests, nil
}

func filesOf(report *testreport.Report) map[string]bool {
	files := map[string]bool{}
	for _, test := range report.Tests {
		files[test.File] = true
	}
	return files
}

// whyNotRun completes "no tests ran, since", for a change that the suite does not depend on. It is empty
// if the suite has to run, as it does for a success that is claimed with no change at all.
func (s *suite) whyNotRun(ctx context.Context) string {
	if s.Inputs == nil || s.set == nil {
		return ""
	}
	split := s.split(ctx)
	work := split.work()
	isCode := func(file string) bool {
		return !slices.Contains([]string{".md", ".markdown"}, strings.ToLower(path.Ext(file)))
	}
	switch {
	case len(work) == 0 || slices.ContainsFunc(slices.Concat(work, split.ignoredCode), split.isInput):
		return ""
	case slices.ContainsFunc(work, isCode):
		return "no input of the suite " + s.Name + " changed"
	}
	return "only Markdown changed"
}

// othersAreAtWork reports whether somebody else is changing the suite's inputs, or has open work there.
func (s *suite) othersAreAtWork(ctx context.Context) bool {
	return s.set != nil && slices.ContainsFunc(slices.Concat(s.split(ctx).others, s.set.OthersOpen()), s.split(ctx).isInput)
}

// unknownWork returns the changed inputs whose author is in doubt.
func (s *suite) unknownWork(ctx context.Context) []string {
	if s.set == nil {
		return nil
	}
	split := s.split(ctx)
	return slices.DeleteFunc(split.work(), func(file string) bool { return !split.unknown[file] || !split.isInput(file) })
}

// warnOfOthers names the test files that somebody else has changed, which the gates take as they are.
func (t *Turn) warnOfOthers(ctx context.Context, suites []*suite, found *findings) {
	var files []string
	for _, s := range suites {
		if s.set == nil {
			return
		}
		for _, file := range s.split(ctx).others {
			changed, _ := s.set.Find(file)
			if changed.Author == change.Other && s.split(ctx).list.Has(file) && t.isUntold("other "+file) {
				files = append(files, file)
			}
		}
	}
	switch {
	case len(files) == 1:
		found.warn(files[0], "is a test file that somebody else changed during the turn, and is taken as it is now", "")
	case len(files) > 1:
		const note = "are test files that somebody else changed during the turn, and are taken as they are now"
		found.warn(someOf(files), note, listOf(files))
	}
}
