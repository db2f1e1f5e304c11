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
	// Report is a glob for the report files, from Dir.
	Report string `json:"report,omitempty"`
	// Baseline runs the suite when the phase begins too.
	Baseline bool `json:"baseline,omitempty"`
	// Files has the globs of the test files, and Link the ignored folders that a copy of the worktree
	// links to. Nil means the usual ones.
	Files []string `json:"files,omitzero"`
	Link  []string `json:"link,omitzero"`
}
