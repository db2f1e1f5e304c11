package testgates

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/envgen/envgen/internal/evidence"
	"github.com/envgen/envgen/internal/suite/testfiles"
	"github.com/envgen/envgen/internal/suite/testreport"
	"github.com/envgen/envgen/internal/suite/testrun"
	"github.com/envgen/envgen/runtime/envelope/shape"
	"github.com/envgen/envgen/runtime/trace"
)

// strength ranks what a test shows about the change, from nothing to proof.
type strength int

const (
	noSuchTest strength = iota
	notPassing
	notRunOnOldCode
	passesOnOldCode
	failsInAnyCopy
	weakProof
	proof
)

// showing is what one test shows.
type showing struct {
	strength strength
	test     testreport.Test
	// cause says how the old code failed, and message quotes it.
	cause, message string
}

func (s showing) check(item string) trace.Check {
	switch s.strength {
	case proof:
		return evidence.Pass(item, withQuote("passes now, and fails on the old code", s.message))
	case weakProof:
		note := "passes now, and " + s.cause + ", which is weaker proof than a failed assertion"
		return evidence.Warn(item, withQuote(note, s.message))
	case failsInAnyCopy:
		const note = "fails in a copy of the worktree with the new code too, so it shows nothing about the change"
		return evidence.Fail(item, withQuote(note, s.message))
	case passesOnOldCode:
		return evidence.Fail(item, "passes on the old code too, so it does not show that the change was needed")
	case notRunOnOldCode:
		return evidence.Fail(item, "did not run on the old code; a test inside a source file goes back with it, and is no proof")
	case notPassing:
		return evidence.Fail(item, "does not pass now")
	}
	return evidence.Fail(item, "is the name of no test that ran; write it as the runner prints it")
}

// Prove decides tests_prove_change.
func Prove(ctx context.Context, in *Input) ([]trace.Check, error) {
	named := NamesIn(in.Document, in.Field)
	// best has the strongest showing for each name, or one for any test if none is named.
	best := make([]showing, max(1, len(named.all)))
	var reasons, warnings []trace.Check
	for _, s := range in.suitesOf(in.Suites) {
		if !slices.ContainsFunc(best, func(b showing) bool { return b.strength < proof }) {
			break
		}
		var p *prover
		var reason string
		before := slices.Clone(best)
		found, err := s.settle(func(found *findings) (err error) {
			copy(best, before)
			p = &prover{suite: s, named: named, intactRuns: in.Declarations(s.Name) != nil}
			reason, err = p.prove(ctx, best)
			if slices.ContainsFunc(best, func(b showing) bool { return b.strength < weakProof }) {
				found.fail(s.describe(), "proves nothing", "")
			}
			return err
		})
		if err != nil {
			return nil, err
		}
		warnings = append(warnings, found.warnings...)
		if p.old != nil {
			in.Evidence = append(in.Evidence, s.evidence(newOnOld, p.old))
		}
		if reason != "" || len(named.all) == 0 {
			const none = "has no test that passes now and fails on the old code, so none shows that the change was needed"
			reasons = append(reasons, evidence.Fail(s.describe(), cmp.Or(reason, none)))
		}
	}
	return failuresFirst(append(proofChecks(in, named, best, reasons), warnings...)), nil
}

// proofChecks returns the checks for the best showings. The reasons say why suites showed nothing.
func proofChecks(in *Input, named *Names, best []showing, reasons []trace.Check) []trace.Check {
	if len(named.all) == 0 {
		if best[0].strength >= weakProof {
			return []trace.Check{best[0].check(best[0].test.Name)}
		} else if best[0].strength == failsInAnyCopy {
			reasons = append(reasons, best[0].check(best[0].test.Name))
		}
		return reasons
	}
	var checks []trace.Check
	for i, name := range named.all {
		if best[i].strength != noSuchTest || len(reasons) < len(in.Suites) {
			checks = append(checks, best[i].check(name.Name))
		}
	}
	if slices.ContainsFunc(best, func(b showing) bool { return b.strength < weakProof }) {
		checks = append(checks, reasons...)
	}
	return checks
}

type prover struct {
	*suite
	named *Names
	// intactRuns says that the old tests run in a copy in this turn anyway.
	intactRuns bool

	now *testrun.Result
	// old has the new tests as they ran on the old code, and last is the last of those runs.
	old    *testreport.Report
	last   *testrun.Result
	broken []testreport.Test
	// ranInWorktree says that last is a remembered run from when the worktree had the old code.
	ranInWorktree bool
	// inControl finds each of the new tests in the control run, once that is made.
	inControl []int
}

// prove raises each of best to what this suite shows. It returns a reason if the suite can show nothing.
func (p *prover) prove(ctx context.Context, best []showing) (reason string, err error) {
	if _, err := p.changedTests(ctx); err != nil {
		return "", err
	}
	if split := p.split(ctx); !slices.ContainsFunc(split.code, split.isInput) {
		return "has no changed code among its inputs, so no test can tell the new code from the old", nil
	}
	p.now, err = p.inWorktree(ctx)
	if err != nil {
		return "", err
	}
	if p.now.Problem != "" {
		return withQuote("gave no result: "+p.now.Problem, p.now.Output), p.missingTools(ctx, p.now)
	}
	if err := p.runOldCode(ctx); err != nil {
		return "", err
	}
	tests := p.now.Report.Tests
	pairs := p.pair(ctx, tests, p.old.Tests)
	for i, test := range tests {
		for _, slot := range p.slots(test) {
			shown := p.show(ctx, test, pairs[i])
			if shown.strength <= best[slot].strength {
				continue
			}
			if shown.strength >= weakProof {
				isFit, err := p.worksInCopy(ctx, i, shown)
				if err == nil && !isFit {
					shown.strength = failsInAnyCopy
					err = p.unfitCopy(ctx)
				}
				if err != nil {
					return "", err
				}
			}
			if shown.strength > best[slot].strength {
				best[slot] = shown
			}
		}
	}
	return "", nil
}

// slots returns the places in best that a test may fill.
func (p *prover) slots(test testreport.Test) []int {
	switch {
	case test.Group:
		return nil
	case len(p.named.all) == 0:
		return []int{0}
	}
	return p.named.index.Covering(test)
}

// runOldCode runs again without the failed tests while they keep a named test from running.
func (p *prover) runOldCode(ctx context.Context) (err error) {
	split := p.split(ctx)
	p.old = &testreport.Report{}
	var skipped skips
	deadline := time.Now().Add(cmp.Or(p.Timeout, shape.DefaultCommandTimeout))
	for round := 1; ; round++ {
		var known *baseline
		if round == 1 && len(split.tests) == 0 { // The new tests are the old ones, so the baseline is this very run.
			known = p.knownBaseline(ctx)
		}
		p.ranInWorktree = known != nil && !known.InCopy
		if known != nil {
			p.last = known.Result
		} else {
			p.last, err = p.inCopy(ctx, variant{old: slices.Sorted(slices.Values(split.code)), skipped: skipped})
		}
		if err != nil {
			return err
		}
		merge(p.old, p.last.Report)
		pairs := p.pair(ctx, p.now.Report.Tests, p.old.Tests)
		waiting := false
		for i, test := range p.now.Report.Tests {
			waiting = waiting || pairs[i] < 0 && p.named.test(test) != nil
		}
		mayGoOn := round < maxRounds && time.Now().Before(deadline)
		if !waiting || !mayGoOn || !p.endedEarly(p.last) || !skipped.add(p.last.Report, nil) {
			break
		}
	}
	// A command that fails after its tests have run, or succeeds without a report, has not failed to build.
	p.broken = slices.DeleteFunc(p.brokenIn(p.last), func(entry testreport.Test) bool {
		return isWholeRun(entry) && (p.last.ExitedWell || p.last.Problem == "" && ranAny(p.old))
	})
	p.old.Tests = append(p.old.Tests, p.broken...)
	return nil
}

func (p *prover) show(ctx context.Context, test testreport.Test, pair int) showing {
	shown := showing{test: test, strength: notRunOnOldCode}
	switch {
	case test.Outcome != testreport.Passed || test.Flaky:
		shown.strength = notPassing
	case pair >= 0 && p.old.Tests[pair].Outcome == testreport.Failed && !p.old.Tests[pair].Whole:
		shown.strength = proof
		shown.message = p.old.Tests[pair].Message
		if missingName().MatchString(shown.message) {
			shown.strength = weakProof
			shown.cause = "fails on the old code only for a name that is not there"
		}
	case pair >= 0 && p.old.Tests[pair].Outcome == testreport.Passed:
		shown.strength = passesOnOldCode
	default:
		entry := p.brokenAround(ctx, test, p.broken)
		if entry == nil {
			break
		}
		shown.strength = weakProof
		shown.message = entry.Message
		shown.cause = "does not build or load with the old code"
		if p.last.Stopped {
			shown.cause = "does not finish on the old code (" + p.last.Problem + ")"
		}
		// An unchanged test that is merely built together with a new one shows nothing by itself.
		changed := p.split(ctx).tests
		byNewTest := p.last.Stopped && len(changed) > 0 || len(testfiles.Mentioned(entry.Message, p.Dir, changed)) > 0
		if entry.File == "" && byNewTest && len(p.definedNow(ctx)) > 0 && p.definedNow(ctx)[test.Defined()] == nil {
			shown.strength = passesOnOldCode
		}
	}
	return shown
}

// worksInCopy reports whether a test failed because of the old code, and not because it ran in a copy.
// Where nothing hints at the latter, it spares the run that would settle it.
func (p *prover) worksInCopy(ctx context.Context, index int, shown showing) (bool, error) {
	if p.ranInWorktree {
		return true, nil
	}
	if !p.last.Stopped && !p.mayNeedWorktree(ctx, shown.message) {
		if vouched, err := p.vouchedFor(ctx, shown); vouched || err != nil {
			return vouched, err
		}
	}
	control, err := p.control(ctx)
	if err != nil {
		return false, err
	}
	if p.inControl == nil {
		p.inControl = p.pair(ctx, p.now.Report.Tests, control.Report.Tests)
	}
	return p.inControl[index] >= 0 && control.Report.Tests[p.inControl[index]].Outcome == testreport.Passed, nil
}

// vouchedFor reports whether the old tests all pass in a copy, or else whether the test is a new one.
func (p *prover) vouchedFor(ctx context.Context, shown showing) (bool, error) {
	if tests := p.split(ctx).tests; p.intactRuns && len(tests) > 0 {
		old, err := p.inCopy(ctx, variant{old: tests})
		if err != nil || old.Failure() == "" {
			return true, err
		}
	}
	then, err := p.definedThen(ctx)
	name := shown.test.Defined()
	othersPass := len(p.broken) == 0 && p.old.Counts().Passed > 0
	return othersPass && p.definedNow(ctx)[name] != nil && then[name] == nil, err
}

var (
	missingName = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`\b(?:Name|Import|ModuleNotFound|Reference|NoSuchMethod|NoSuchField)Error\b|` +
			`(?:module|type object) '[^']+' has no attribute|'[A-MO-Z]\w*' object has no attribute|` +
			`unexpected keyword argument|is not a (?:function|constructor)|Cannot find module|` +
			`undefined (?:method|function|reference)|error: cannot find`)
	})
	needsWorktree = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)no such file|ENOENT|FileNotFound|NoSuchFile|\bgit\b|getwd|cwd|\bpwd\b|` +
			`current_dir|__file__|__dirname|runtime\.Caller`)
	})
)

// mayNeedWorktree looks for signs, in a failure's message and in the tests' added lines, that a test
// depends on its place.
func (p *prover) mayNeedWorktree(ctx context.Context, message string) bool {
	suspect := func(text string) bool { return needsWorktree().MatchString(text) || strings.Contains(text, p.turn.Dir) }
	return suspect(message) || p.addedLine(ctx, p.split(ctx).tests, suspect) != ""
}
