package testgates

import (
	"bytes"
	"context"
	"io"
	"io/fs"
	"maps"
	"slices"

	"github.com/envgen/envgen/internal/suite/testreport"
	"github.com/envgen/envgen/internal/worktree/change"
)

// A test that an earlier turn of the open work added is an old test from then on, in the form in which
// that turn left it. So the test files of each such turn run on the new code too.

// earlierTurns returns a suite for each earlier turn that changed test files, up to the last whose
// files differ from today's.
func (s *suite) earlierTurns(ctx context.Context) []*suite {
	split := s.split(ctx)
	var turns []*suite
	previous := map[string]string{}
	for i, layer := range s.set.Earlier() {
		contents := map[string]string{}
		for _, path := range layer.Paths() {
			// With no report no test is known to be new, unless its whole file is.
			isOld := s.isUncounted() && exists(ctx, s.set.Before, path)
			if (split.list.Has(path) || slices.Contains(split.tests, path)) && !isOld {
				contents[path] = string(read(ctx, layer.Open, path))
			}
		}
		if len(contents) == 0 || maps.Equal(contents, previous) {
			continue
		}
		previous = contents
		turn := &suite{
			Suite: s.Suite, turn: s.turn, runs: s.runs, judgedByPass: s.judgedByPass,
			layer: i + 1, set: newLayeredSet(ctx, s.set, layer, contents),
		}
		turn.split(ctx)
		turn.moveToTests(func(file string) bool { return slices.Contains(split.tests, file) })
		turns = append(turns, turn)
	}
	for len(turns) > 0 && len(turns[len(turns)-1].files.tests) == 0 {
		turns = turns[:len(turns)-1]
	}
	return turns
}

// judgeEarlierTurns judges each test in the first of the turns that has it, unless it is an original one.
func (j *intactJudge) judgeEarlierTurns(ctx context.Context, turns []*suite, original *testreport.Report) error {
	known := &testreport.Report{Tests: slices.Clone(original.Tests)}
	for _, turn := range turns {
		if len(turn.files.tests) == 0 { // Its tests are today's.
			merge(known, j.now.Report)
			continue
		}
		earlier := &intactJudge{suite: turn, declared: j.declared, declareFailing: true, found: j.found, now: j.now}
		if err := earlier.run(ctx); err != nil {
			return err
		}
		isAdded := j.addedBy(ctx, earlier.tests, known.Tests)
		charges := slices.DeleteFunc(earlier.charges(), func(index int) bool { return !isAdded[index] })
		charges, err := earlier.withoutCovered(ctx, charges)
		if err != nil {
			return err
		}
		for _, index := range charges {
			if !isAdded[index] {
				continue
			}
			if err := earlier.judgeFailure(ctx, index, j.declared.test(earlier.tests[index])); err != nil {
				return err
			}
		}
		var added []testreport.Test
		for index, test := range earlier.tests {
			if isAdded[index] {
				added = append(added, test)
			} else if test.Broken() && !j.hasWarnedOf(test) {
				const note = "does not build or load as an earlier turn left it, so the tests that it added are not checked"
				j.found.warn(test.Name, note, test.Message)
			}
		}
		earlier.warnOfRemoved(ctx, added)
		known.Tests = append(known.Tests, added...)
	}
	return nil
}

// hasWarnedOf reports whether a broken entry is broken among the original tests too.
func (j *intactJudge) hasWarnedOf(entry testreport.Test) bool {
	isSame := func(test testreport.Test) bool { return test.Broken() && test.Name == entry.Name }
	return slices.ContainsFunc(j.tests, isSame) || slices.ContainsFunc(j.now.Report.Tests, isSame)
}

// addedBy returns the indexes of a turn's tests that are neither known ones nor edits of them.
func (j *intactJudge) addedBy(ctx context.Context, tests, known []testreport.Test) map[int]bool {
	isAdded := map[int]bool{}
	if j.isUncounted() {
		isAdded[0] = len(tests) > 0 && !tests[0].Whole
		return isAdded
	}
	// An edit may change the values in a case's name, so no name is taken to be fixed.
	pairs := testreport.Pair(tests, known, func(testreport.Test) bool { return false })
	isKept := map[int]bool{}
	for _, pair := range pairs {
		isKept[pair] = true
	}
	// Where the turn took a test away, one that it added may be that test under another name.
	removed := map[string]int{}
	for i, test := range known {
		if !isKept[i] && !test.Whole && !test.Group {
			removed[test.Scope]++
		}
	}
	var unbuilt []testreport.Test
	if j.outcome != nil {
		unbuilt = j.outcome.brokenEntries()
	}
	for i, test := range tests {
		// The original run may lack an old test because its file did not build.
		wasUnbuilt := j.definedInChangeThen(ctx)[test.Defined()] != nil && j.brokenAround(ctx, test, unbuilt) != nil
		switch {
		case pairs[i] >= 0 || test.Whole || wasUnbuilt:
		case removed[test.Scope] > 0 && test.Outcome == testreport.Failed:
			removed[test.Scope]--
		default:
			isAdded[i] = true
		}
	}
	return isAdded
}

// layeredSet is the change since an earlier turn, as far as that turn's test files go.
type layeredSet struct {
	change.Set
	layer change.Layer
	// has tells the paths that are read from the layer.
	has   map[string]bool
	files []change.File
}

func newLayeredSet(ctx context.Context, set change.Set, layer change.Layer, contents map[string]string) *layeredSet {
	layered := &layeredSet{Set: set, layer: layer, has: setOf(slices.Collect(maps.Keys(contents)))}
	layered.files = slices.DeleteFunc(slices.Clone(set.Files()), func(file change.File) bool { return layered.has[file.Path] })
	for _, path := range slices.Sorted(maps.Keys(contents)) {
		file := change.File{Path: path, Author: change.Agent}
		if changed, found := set.Find(path); found {
			file.Author = changed.Author
		}
		was := exists(ctx, layer.Open, path)
		is := exists(ctx, set.After, path)
		switch {
		case !was && is:
			file.How = change.Added
		case was && !is:
			file.How = change.Deleted
		case !bytes.Equal([]byte(contents[path]), read(ctx, set.After, path)):
			file.How = change.Modified
		}
		layered.files = append(layered.files, file)
	}
	return layered
}

func (l *layeredSet) Files() []change.File { return l.files }

func (l *layeredSet) Before(ctx context.Context, path string) (io.ReadCloser, fs.FileMode, error) {
	if l.has[path] {
		return l.layer.Open(ctx, path)
	}
	return l.Set.Before(ctx, path)
}

// Lines gives both sides of a layer's file whole, which serves to look for words in them.
func (l *layeredSet) Lines(ctx context.Context, path string) (added, removed []change.Line, err error) {
	if !l.has[path] {
		return l.Set.Lines(ctx, path)
	}
	added = []change.Line{{Text: string(read(ctx, l.After, path))}}
	removed = []change.Line{{Text: string(read(ctx, l.Before, path))}}
	return added, removed, nil
}

func exists(ctx context.Context, open side, path string) bool {
	content, _, err := open(ctx, path)
	if err == nil {
		content.Close()
	}
	return err == nil
}
