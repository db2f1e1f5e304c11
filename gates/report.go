package gates

import (
	"errors"
	"fmt"
	"slices"

	"github.com/envgen/envgen/internal/evidence"
	"github.com/envgen/envgen/internal/gatespec"
	"github.com/envgen/envgen/internal/secret"
	"github.com/envgen/envgen/internal/worktree"
	"github.com/envgen/envgen/runtime/trace"
)

// Result is the verdict of one gate. It has at least one check, and passes only if all are ok.
type Result struct {
	Gate   string  `json:"gate"`
	Passed bool    `json:"passed"`
	Checks []Check `json:"checks"`
	// NotChecked says that the gate failed because it could not run, which is not the agent's fault.
	NotChecked bool `json:"not_checked,omitempty"`
	// Suites are the test runs that the verdict rests on.
	Suites []trace.Suite `json:"suites,omitempty"`
}

// Report is the evidence of one check: a result for each gate in order, and the violations and
// warnings by path.
type Report struct {
	Gates    []Result    `json:"gates"`
	Boundary []Violation `json:"boundary"`
	Warnings []Warning   `json:"warnings"`

	unfinished bool
	inspection worktree.Inspection
	// mask hides secrets in all that a gate returns, before the report takes it.
	mask *secret.Mask
	// advice says what to do about each built-in gate, by its name in Gates.
	advice map[string]string
	// obstacles are the errors of the gates that could not run.
	obstacles []error
}

func unfinished() *Report {
	return &Report{
		Gates: []Result{}, Boundary: []Violation{}, Warnings: []Warning{},
		unfinished: true, advice: map[string]string{},
	}
}

// Passed reports whether every gate passed and the boundary held.
func (r *Report) Passed() bool {
	if r == nil || r.unfinished || len(r.Boundary) > 0 {
		return false
	}
	return !slices.ContainsFunc(r.Gates, func(result Result) bool { return !result.Passed })
}

// NotChecked returns the errors of the gates that could not run, or nil if all could.
func (r *Report) NotChecked() error { return errors.Join(r.obstacles...) }

// Inspection is for package loop. It has all that was found in the worktree beside the gates' results.
func (r *Report) Inspection() worktree.Inspection { return r.inspection }

// add appends the result of the running gate, which returned these checks and this error.
func (r *Report) add(tree *Worktree, checks []Check, err error) {
	config := tree.config
	name := config.Label()
	result := Result{Gate: name, Passed: true, Suites: r.maskSuites(tree.suites)}
	switch {
	case errors.Is(err, ErrCannotRun):
		checks = append(checks, evidence.Fail(name, err.Error()))
		result.NotChecked = !config.Gate.Warn
	case err != nil:
		checks = append(checks, evidence.Fail(name, "the gate could not finish: "+err.Error()))
	case len(checks) == 0:
		checks = []Check{evidence.Pass(name, "nothing to verify")}
	}
	if result.NotChecked {
		r.obstacles = append(r.obstacles, maskedError{r.mask.Text(fmt.Sprintf("%s: %v", name, err)), err})
	}
	r.Gates = append(r.Gates, result)
	r.advice[name] = tree.advice
	r.overrule(len(r.Gates)-1, config, checks)
}

// overrule adds checks to one gate's result. Each takes the place of an earlier one of the same item that was OK.
func (r *Report) overrule(index int, config gatespec.Config, checks []Check) {
	result := &r.Gates[index]
	added := make([]Check, len(checks))
	items := make(map[string]bool, len(checks))
	for i, check := range checks {
		r.mask.InPlace(&check.Item, &check.Note)
		if !check.OK {
			check.OK = config.Gate.Warn
			check.Warning = config.Gate.Warn
		}
		result.Passed = result.Passed && check.OK
		added[i] = check
		items[check.Item] = true
	}
	result.Checks = slices.DeleteFunc(result.Checks, func(c Check) bool { return c.OK && items[c.Item] })
	result.Checks = append(result.Checks, added...)
}

func (r *Report) maskSuites(suites []trace.Suite) []trace.Suite {
	for i := range suites {
		r.mask.InPlace(&suites[i].Diff)
		for _, tests := range [][]trace.Test{suites[i].Failures, suites[i].Declared} {
			for j := range tests {
				r.mask.InPlace(&tests[j].Name, &tests[j].Note)
			}
		}
	}
	return suites
}

// maskedError is an error whose text has been masked, and which can still be compared by value.
type maskedError struct {
	text  string
	cause error
}

func (e maskedError) Error() string { return e.text }

func (e maskedError) Unwrap() error { return e.cause }
