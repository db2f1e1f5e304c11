package trace

// Suite is the evidence of one run of a test suite.
type Suite struct {
	Name string `json:"name"`
	// Run says which code met which tests, as in "the old tests on the new code".
	Run     string `json:"run"`
	Passed  int    `json:"passed"`
	Failed  int    `json:"failed"`
	Skipped int    `json:"skipped"`
	// Current marks the run of the tests as they are on the code as it is, which a receipt counts.
	Current bool `json:"current,omitempty"`
	// New is how many of the tests that passed are new, where that is known.
	New int `json:"new,omitempty"`
	// Uncounted marks a suite with no report, whose exit status is its one result.
	Uncounted bool `json:"uncounted,omitempty"`
	// NotRun says why the suite did not have to run. It completes "no tests ran, since".
	NotRun string `json:"not_run,omitempty"`
	// Failures are the failed tests, each with its own message.
	Failures []Test `json:"failures,omitempty"`
	// Declared are the tests that the envelope says were changed, each with the reason that it gives.
	Declared []Test `json:"declared,omitempty"`
	// Diff is the unified diff of the test files. It is cut short if it is long.
	Diff string `json:"diff,omitempty"`
}

// Test is a test's name, with a message or a reason.
type Test struct {
	Name string `json:"name"`
	Note string `json:"note,omitempty"`
}
