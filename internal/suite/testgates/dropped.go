package testgates

import (
	"context"
	"maps"
	"path"
	"slices"

	"github.com/envgen/envgen/internal/suite/testreport"
)

// findDropped returns the tests that the old files define and no round has run, if the last round
// failed. Those of a broken file are left out, since the file answers for them.
func (r *rounds) findDropped(ctx context.Context, broken []testreport.Test) ([]testreport.Test, error) {
	if r.isUncounted() || r.last.ExitedWell && len(r.last.Report.Failures()) == 0 {
		return nil, nil
	}
	then, err := r.definedThen(ctx)
	if err != nil {
		return nil, err
	}
	now, err := r.inWorktree(ctx)
	if err != nil {
		return nil, err
	}
	ran := map[[2]string]bool{}
	anywhere := map[string]bool{}
	for _, test := range r.report.Tests {
		ran[[2]string{test.Scope, test.Defined()}] = true
		anywhere[test.Defined()] = true
		for _, name := range test.Path {
			anywhere[name] = true
		}
	}
	isUnbuilt := func(file string) bool {
		return slices.ContainsFunc(r.unbuilt, func(u unbuiltFile) bool { return u.file == file || u.entry.File == file })
	}
	var dropped []testreport.Test
	for _, test := range now.Report.Tests {
		name := test.Defined()
		definedHere := slices.ContainsFunc(then[name], func(file string) bool {
			return !isUnbuilt(file) && (test.File == "" || test.File == file)
		})
		located := test.File != "" || test.Style == testreport.Go
		hasRun := ran[[2]string{test.Scope, name}] || !located && anywhere[name]
		if definedHere && !hasRun && r.brokenAround(ctx, test, broken) == nil {
			dropped = append(dropped, test)
			ran[[2]string{test.Scope, name}] = true
		}
		anywhere[name] = true
	}
	// A test that the agent removed is in neither run. It counts if the suite runs the files beside it,
	// since it may otherwise belong to another suite.
	place := func(file string) string { return path.Dir(file) + "/*" + path.Ext(file) }
	reached := map[string]bool{}
	for name, files := range then {
		for _, file := range files {
			reached[place(file)] = reached[place(file)] || anywhere[name]
		}
	}
	for _, name := range slices.Sorted(maps.Keys(then)) {
		file := then[name][0]
		removed := !anywhere[name] && slices.Contains(r.back, file) && r.definedNow(ctx)[name] == nil
		if removed && len(broken) == 0 && (reached[place(file)] || r.endedEarly(r.last)) {
			dropped = append(dropped, testreport.Test{Name: name, Path: []string{name}, File: file})
		}
	}
	return dropped, nil
}

// judgeDropped takes no test on trust that the old suite did not get to.
func (j *intactJudge) judgeDropped(ctx context.Context) error {
	if len(j.outcome.dropped) == 0 || len(j.found.failures) > 0 { // Mending a failure may let these tests run.
		return nil
	}
	control, err := j.control(ctx)
	if err != nil {
		return err
	}
	inControl := idsOf(control.Report.Tests)
	const note = "did not run as it was, because the old tests stopped at an earlier failure"
	for _, test := range j.outcome.dropped {
		stillExists := test.Outcome != ""
		switch declaration := j.declared.test(test); {
		case declaration != nil:
			j.found.warnOf(test, declaredByName(declaration, note))
		case stillExists && !inControl[test.ID()]:
			j.found.warn(test.Name, note+", as the new tests do in the copy", "")
		default:
			j.found.fail(test.Name, note+", and is not declared; the suite's command should run all tests whatever fails", "")
		}
	}
	return nil
}
