package envelope

import (
	"errors"
	"fmt"
	"strings"
)

// The classes of refusal, for errors.Is.
var (
	ErrNoJSON = errors.New("no JSON envelope")
	ErrCutOff = errors.New("cut off")
	ErrSyntax = errors.New("not valid JSON")
	ErrShape  = errors.New("wrong shape")
	ErrLimit  = errors.New("past a limit")
	// ErrVersion comes with a *VersionError.
	ErrVersion = errors.New("from a newer contract")
)

// maxProblems is how many problems an Error lists. It counts the rest.
const maxProblems = 100

// Problem is one reason for a refusal.
type Problem struct {
	// Path is the place in the document, such as findings[2].met. It is empty for the whole.
	Path string `json:"path"`
	// Code is stable, and Message is for people and agents.
	Code    string `json:"code"`
	Message string `json:"message"`
}

func (p Problem) String() string {
	if p.Path == "" {
		return p.Message
	}
	return p.Path + ": " + p.Message
}

// Error is the refusal of a reply, a document or a Go value.
type Error struct {
	// Kind is the name of what was to be read.
	Kind string
	// Class is one of the Err variables, or a *VersionError.
	Class    error
	Problems []Problem
	// Omitted counts the problems past the first hundred.
	Omitted int
}

func (e *Error) Error() string {
	texts := make([]string, len(e.Problems))
	for i, p := range e.Problems {
		texts[i] = p.String()
	}
	if e.Omitted > 0 {
		texts = append(texts, fmt.Sprintf("and %d more", e.Omitted))
	}
	if len(texts) == 1 {
		return e.Kind + " refused: " + texts[0]
	}
	return e.Kind + " refused:\n  " + strings.Join(texts, "\n  ")
}

// Unwrap returns the class.
func (e *Error) Unwrap() error { return e.Class }

// VersionError says that a document is stamped with a higher major version than the reader's.
type VersionError struct {
	// Stamp is the document's version, and Reader the contract's.
	Stamp, Reader string
}

func (e *VersionError) Error() string {
	return fmt.Sprintf("version %s has a higher major than this reader's %s", e.Stamp, e.Reader)
}

// Unwrap returns ErrVersion.
func (e *VersionError) Unwrap() error { return ErrVersion }

func refusal(kind string, class error, problem Problem) *Error {
	return &Error{Kind: kind, Class: class, Problems: []Problem{problem}}
}
