package gates

import (
	"errors"
	"fmt"
	"slices"

	"github.com/envgen/envgen/internal/judging/gate"
	"github.com/envgen/envgen/runtime/trace"
)

// Check is one thing that a gate looked at.
type Check = trace.Check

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

// overrule adds checks. Each takes the place of an earlier one of the same item that was OK.
func (r *Result) overrule(config gate.Config, checks []gate.Check) {
	items := make(map[string]bool, len(checks))
	for _, check := range checks {
		items[check.Item] = true
	}
	r.Checks = slices.DeleteFunc(r.Checks, func(c Check) bool { return c.OK && items[c.Item] })
	for _, check := range checks {
		if !check.OK {
			check.OK, check.Warning = config.Gate.Warn, config.Gate.Warn
		}
		r.Checks, r.Passed = append(r.Checks, Check(check)), r.Passed && check.OK
	}
}

// Report is the evidence of one check: a result for each gate in order, and the violations and
// warnings by path.
type Report struct {
	Gates    []Result    `json:"gates"`
	Boundary []Violation `json:"boundary"`
	Warnings []Warning   `json:"warnings"`

	unfinished bool
	// advice says what to do about each built-in gate, by its name in Gates.
	advice map[string]string
	// obstacles are the errors of the gates that could not run.
	obstacles []error
}

func unfinished() *Report {
	return &Report{Gates: []Result{}, Boundary: []Violation{}, Warnings: []Warning{}, unfinished: true, advice: map[string]string{}}
}

// add appends the result of a gate that returned these checks and this error.
func (r *Report) add(config gate.Config, checks []gate.Check, err error) *Result {
	result := Result{Gate: config.Label(), Passed: true}
	switch {
	case errors.Is(err, ErrCannotRun):
		checks = append(checks, gate.Fail(result.Gate, err.Error()))
		if result.NotChecked = !config.Gate.Warn; result.NotChecked {
			r.obstacles = append(r.obstacles, fmt.Errorf("%s: %w", result.Gate, err))
		}
	case err != nil:
		checks = append(checks, gate.Fail(result.Gate, "the gate could not finish: "+err.Error()))
	case len(checks) == 0:
		checks = []gate.Check{gate.Pass(result.Gate, "nothing to verify")}
	}
	result.overrule(config, checks)
	r.Gates, r.advice[result.Gate] = append(r.Gates, result), config.Definition.Advice
	return &r.Gates[len(r.Gates)-1]
}

// Passed reports whether every gate passed and the boundary held.
func (r *Report) Passed() bool {
	return r != nil && !r.unfinished && len(r.Boundary) == 0 &&
		!slices.ContainsFunc(r.Gates, func(result Result) bool { return !result.Passed })
}

// NotChecked returns the errors of the gates that could not run, or nil if all could.
func (r *Report) NotChecked() error { return errors.Join(r.obstacles...) }
