// Package ids stands for the program that a generated package joins.
package ids

// RunID is a string of the program's own.
type RunID string

// Level is narrower than the int that it stands for.
type Level int8

// Tags is a list of the program's own.
type Tags []string

// Span is a struct of the program's own.
type Span struct {
	From int
	To   *int
}
