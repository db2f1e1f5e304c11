package gates

import "slices"

// Check is one thing that a gate looked at.
type Check struct {
	Item string `json:"item"`
	OK   bool   `json:"ok"`
	// Note is the evidence. A failed command's has the tail of its output, from the second line on.
	Note string `json:"note"`
}

// Result is the verdict of one gate. It has at least one check, and passes only if all are ok.
type Result struct {
	Gate   string  `json:"gate"`
	Passed bool    `json:"passed"`
	Checks []Check `json:"checks"`
}

func resultOf(gate string, checks []Check) Result {
	if len(checks) == 0 {
		checks = []Check{{Item: gate, OK: true, Note: "nothing to verify"}}
	}
	return Result{Gate: gate, Checks: checks, Passed: !slices.ContainsFunc(checks, func(c Check) bool { return !c.OK })}
}

// Report is the evidence of one check: a result for each gate in order, and the violations by path.
type Report struct {
	Gates    []Result    `json:"gates"`
	Boundary []Violation `json:"boundary"`

	unfinished bool
}

func unfinished() *Report {
	return &Report{Gates: []Result{}, Boundary: []Violation{}, unfinished: true}
}

// Passed reports whether every gate passed and the boundary held.
func (r *Report) Passed() bool {
	return r != nil && !r.unfinished && len(r.Boundary) == 0 &&
		!slices.ContainsFunc(r.Gates, func(result Result) bool { return !result.Passed })
}
