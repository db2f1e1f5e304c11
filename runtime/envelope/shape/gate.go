package shape

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/envgen/envgen/runtime/envelope/jsontree"
)

// The built-in gates of revision 1.
const (
	ArtifactsExist    = "artifacts_exist"
	FilesNonEmpty     = "files_non_empty"
	JSONParses        = "json_parses"
	DiffMatchesClaims = "diff_matches_claims"
	VerdictConsistent = "verdict_consistent"
	CommandPasses     = "command_passes"
)

// GatesRevision2 is named by generated code whose contract uses a gate or an option past revision 1,
// so that it fails to compile with a runtime that would ignore them.
const GatesRevision2 = true

// DefaultCommandTimeout is that of a gate's command or a test suite that sets none.
const DefaultCommandTimeout = 10 * time.Minute

// BuiltinGates returns the names of the gates of revision 1, which no gate of a consumer's may take.
func BuiltinGates() []string {
	return []string{ArtifactsExist, FilesNonEmpty, JSONParses, DiffMatchesClaims, VerdictConsistent, CommandPasses}
}

// Gate is one entry of a kind's list of gates. Options that are not set take their defaults.
type Gate struct {
	Name string `json:"name"`
	// Field points a gate that reads file paths at another field than its usual one.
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
	// Options has all other options, by their names in the spec. A value is a bool, a string, a
	// []string or a map[string]string, or what encoding/json makes of those.
	Options map[string]any `json:"options,omitempty"`
}

// ClaimPath returns where a gate of revision 1 finds its file paths: strings, or lists of them. It is nil for
// a gate that reads none.
func (g Gate) ClaimPath() Path {
	usual := map[string]string{
		ArtifactsExist: "artifacts", FilesNonEmpty: "artifacts", JSONParses: "artifacts", DiffMatchesClaims: "changed_files",
	}[g.Name]
	switch {
	case usual == "":
		return nil
	case g.Field != nil:
		return g.Field
	}
	return Path{{Key: usual}}
}

// VerdictTests returns the three tests of verdict_consistent.
func (g Gate) VerdictTests() (approved, blocking, unmet *Test) {
	approved, blocking, unmet = g.Approved, g.Blocking, g.Unmet
	if approved == nil {
		approved = &Test{Op: Equal, Path: Path{{Key: "approved"}}, Values: Values{jsontree.NewBool(true)}}
	}
	if blocking == nil {
		blocking = &Test{Op: Empty, Not: true, Path: Path{{Key: "blocking"}}}
	}
	if unmet == nil {
		met := Path{{Key: "findings"}, {Each: true}, {Key: "met"}}
		unmet = &Test{Op: Equal, Quantifier: Some, Path: met, Values: Values{jsontree.NewBool(false)}}
	}
	return approved, blocking, unmet
}

// Check reports why a gate of revision 1 cannot run on envelopes of type root. A field that is missing
// gives a *PathError. Checker.Validate, in package gates, does this for every gate.
func (g Gate) Check(root *Type) error {
	switch {
	case g.Name == CommandPasses && (len(g.Argv) == 0 || g.Argv[0] == ""):
		return errors.New("command_passes needs argv, the command and its arguments")
	case g.Timeout < 0:
		return fmt.Errorf("%s has a negative timeout", g.Name)
	case g.Name == VerdictConsistent:
		approved, blocking, unmet := g.VerdictTests()
		for _, leaf := range slices.Concat(approved.Leaves(), blocking.Leaves(), unmet.Leaves()) {
			if err := g.checkField(root, leaf.Path, "of a type that suits "+leaf.String(), leaf.suits); err != nil {
				return err
			}
		}
	case g.ClaimPath() != nil:
		return g.checkField(root, g.ClaimPath(), "a string or a list of strings", func(t *Type) bool {
			if t = t.Resolve(); t.Form == List {
				t = t.Elem.Resolve()
			}
			return t.Form == String || t.Form == Enum
		})
	}
	return nil
}

func (g Gate) checkField(root *Type, path Path, want string, suits func(*Type) bool) error {
	types, err := path.Types(root)
	if err != nil {
		return fmt.Errorf("%s reads %s, but %w", g.Name, path, err)
	}
	if slices.ContainsFunc(types, func(t *Type) bool { return !suits(t) }) {
		return fmt.Errorf("%s reads %s, which is not %s", g.Name, path, want)
	}
	return nil
}

// suits catches a default test on a field that merely has the usual name.
func (test *Test) suits(t *Type) bool {
	switch {
	case test.Op == Empty:
		return t.AdmitsNull() || t.Admits(jsontree.Array) || t.Admits(jsontree.String) || t.Admits(jsontree.Object)
	case test.Op == Equal && !test.Length:
		return slices.ContainsFunc(test.Values, func(v *jsontree.Value) bool { return t.Admits(v.Type) })
	}
	return true
}
