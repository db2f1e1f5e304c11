package migrate

import (
	"fmt"
	"strings"

	"github.com/envgen/envgen/runtime/envelope"
	"github.com/envgen/envgen/runtime/envelope/jsontree"
)

// The codes of the problems that only a migration has. The others are those of package envelope.
const (
	// CodeUnknownVersion is for a document with no stamp, or one of no release, or a newer one.
	CodeUnknownVersion = "unknown_version"
	// CodeNowhereToGo is for a value that the new version has no place for.
	CodeNowhereToGo = "nowhere_to_go"
	// CodeOccupied is for a value whose new place holds another.
	CodeOccupied = "occupied"
	// CodeNoMigration is for a break that the spec says has no migration.
	CodeNoMigration = "no_migration"
)

const (
	maxBytes    = envelope.DefaultMaxBytes
	maxProblems = 20
)

// Error says why one document was not migrated.
type Error struct {
	// Line is the document's line in a stream of JSON Lines, from 1, and otherwise 0.
	Line int `json:"line,omitempty"`
	// Version is the version that the document did not reach, or with Invalid the one that it was
	// checked against. It is empty if the document could not be read or dated.
	Version string `json:"version,omitempty"`
	// Invalid is set if the document was not valid to begin with.
	Invalid  bool               `json:"invalid,omitempty"`
	Problems []envelope.Problem `json:"problems"`

	cause error
}

// Unwrap returns an [*envelope.VersionError] for a document of a higher major version, and otherwise nil.
func (e *Error) Unwrap() error { return e.cause }

func (e *Error) Error() string {
	var b strings.Builder
	if e.Line > 0 {
		fmt.Fprintf(&b, "line %d: ", e.Line)
	}
	switch {
	case e.Invalid:
		fmt.Fprintf(&b, "not valid under %s, so not migrated:", e.Version)
	case e.Version != "":
		fmt.Fprintf(&b, "cannot migrate to %s:", e.Version)
	default:
		b.WriteString("cannot migrate:")
	}
	for _, p := range e.Problems {
		if len(e.Problems) > 1 {
			b.WriteString("\n ")
		}
		b.WriteString(" " + p.String())
	}
	return b.String()
}

func refuse(code, message string) *Error {
	return &Error{Problems: []envelope.Problem{{Code: code, Message: message}}}
}

func tooLarge() *Error {
	return refuse("too_large", fmt.Sprintf("the document is longer than the limit of %d bytes", maxBytes))
}

func parse(text string) (*jsontree.Value, *Error) {
	doc, err := new(jsontree.Reader).ReadAll(strings.TrimPrefix(text, "\ufeff"))
	if err != nil {
		return nil, refuse("syntax", err.Error())
	}
	return doc, nil
}
