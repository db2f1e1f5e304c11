package shape

import "time"

// Generated code names the newest of these that its contract's gates need, so that it fails to compile
// with a runtime that would ignore a gate or an option.
const (
	GatesRevision2 = true
	GatesRevision3 = true
)

// DefaultCommandTimeout is that of a gate's command or a test suite that sets none.
const DefaultCommandTimeout = 10 * time.Minute

// Gate is one entry of a kind's list of gates. Each option of the spec is a field, and one that is
// not set takes its default. A gate reads only the options that the spec can give it.
type Gate struct {
	Name string `json:"name"`
	// Field is the field of the envelope that the gate reads, in place of its usual one.
	Field Path `json:"field,omitempty"`
	// AllowUnchanged lets diff_matches_claims pass a claimed file that merely exists.
	AllowUnchanged bool `json:"allowUnchanged,omitempty"`
	// Argv and Timeout are those of a gate that runs a command.
	Argv    []string      `json:"argv,omitempty"`
	Timeout time.Duration `json:"timeout,omitempty"`
	// Approved, Blocking and Unmet stand in for the fields of verdict_consistent. An Or of no tests
	// never holds, which suits a kind that has no such field.
	Approved *Test `json:"approved,omitempty"`
	Blocking *Test `json:"blocking,omitempty"`
	Unmet    *Test `json:"unmet,omitempty"`

	// When, if set, must hold for the envelope, or the gate does not run.
	When *Test `json:"when,omitempty"`
	// Warn makes warnings of the gate's failed checks.
	Warn bool `json:"warn,omitempty"`

	GateOptions `json:"options,omitzero"`
}

// GateOptions are the fields of a [Gate] that generated code nests under "options".
type GateOptions struct {
	// These belong to head_matches_claims.
	AllowRewrite bool `json:"allow_rewrite,omitempty"`
	Branch       Path `json:"branch,omitempty"`
	Commit       Path `json:"commit,omitempty"`
	Committed    bool `json:"committed,omitempty"`
	Pushed       bool `json:"pushed,omitempty"`

	// These belong to the gates that run a command. Label names command_checks in results.
	Dir   string            `json:"dir,omitempty"`
	Env   map[string]string `json:"env,omitempty"`
	Label string            `json:"name,omitempty"`

	// These belong to citations_exist.
	Line  Path `json:"line,omitempty"`
	Path  Path `json:"path,omitempty"`
	Quote Path `json:"quote,omitempty"`

	// These belong to diff_matches_claims. Unclaimed is "fail" or "warn".
	RequireChange bool   `json:"require_change,omitempty"`
	Unclaimed     string `json:"unclaimed,omitempty"`

	// These belong to the tests gates. A nil DeclareFailing means true.
	DeclareFailing *bool  `json:"declare_failing,omitempty"`
	Failing        Path   `json:"failing,omitempty"`
	Suite          string `json:"suite,omitempty"`

	// Patterns belongs to no_placeholders, and Strict to no_shortcuts.
	Patterns []string `json:"patterns,omitempty"`
	Strict   bool     `json:"strict,omitempty"`
}
