package shape

import "time"

// Suite is a test command of the contract, which the tests gates run.
type Suite struct {
	Name string `json:"name"`
	// Argv is the command. In it and in Env, {report} stands for a file to write the report to.
	Argv []string `json:"argv"`
	// Dir is a folder of the worktree, with slashes. Empty means the top.
	Dir string            `json:"dir,omitempty"`
	Env map[string]string `json:"env,omitempty"`
	// Timeout bounds one run. Zero means DefaultCommandTimeout.
	Timeout time.Duration `json:"timeout,omitempty"`
	// Report is a glob for the report files, from Dir, or else NoReport.
	Report string `json:"report,omitempty"`
	// Baseline excuses every test that failed before the agent's work.
	Baseline bool `json:"baseline,omitempty"`
	// Inputs has the globs of the files that the suite depends on, besides its test files. Nil means all files.
	Inputs []string `json:"inputs,omitzero"`
	// Files has the globs of the test files. Nil means the usual ones.
	Files []string `json:"files,omitzero"`
	// Link has the globs of the ignored paths that a copy of the worktree links to, and does not copy.
	Link []string `json:"link,omitzero"`
}

// NoReport is the Report of a suite whose exit status is its one result.
const NoReport = "none"
