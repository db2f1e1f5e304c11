package shape

import "strings"

// Era is a run of versions with no break between them, and the way from it to the next such run.
type Era struct {
	// Contract is the era's last version, which reads the documents of all its others.
	Contract *Contract    `json:"contract"`
	Steps    []*Migration `json:"steps,omitempty"`
}

// MigrationOp is what a Migration does.
type MigrationOp string

// The operations, named as in a spec.
const (
	Move        MigrationOp = "move"         // from Path to To
	Fill        MigrationOp = "fill"         // Path with Values[0]
	Replace     MigrationOp = "replace"      // Values[0] at Path with Values[1]
	Drop        MigrationOp = "drop"         // Path
	Rename      MigrationOp = "rename"       // the kind or type to Text
	NoMigration MigrationOp = "no_migration" // for Path, or without one for all, because of Text
)

// Migration is one step from an era to the next. The steps all happen at once, so Path is always
// a place in the old document, but for a Fill. Here [] in a path is also each value of a map.
type Migration struct {
	// The paths start at the envelopes of Kind, or at every value of the old type with the Go name Type.
	Kind   string      `json:"kind,omitempty"`
	Type   string      `json:"type,omitempty"`
	Op     MigrationOp `json:"op"`
	Path   Path        `json:"path,omitempty"`
	To     Path        `json:"to,omitempty"`
	Values Values      `json:"values,omitempty"`
	Text   string      `json:"text,omitempty"`
}

// Successor returns the name that a kind of this era has in the next.
func (e *Era) Successor(kind string) string {
	if step := find(e.Steps, func(m *Migration) bool { return m.Op == Rename && m.Kind == kind }); step != nil {
		return step.Text
	}
	return kind
}

// Series returns the part of a version that a break moves: 2 for 2.1.0, and 0.3 for 0.3.1. The
// versions of one series make an Era. It is empty if version is none.
func Series(version string) string {
	major, ok := StampMajor(version)
	parts := strings.SplitN(version, ".", 3)
	switch {
	case !ok:
		return ""
	case major == 0:
		return "0." + parts[1]
	}
	return parts[0]
}
