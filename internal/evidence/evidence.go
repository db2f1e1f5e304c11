// Package evidence makes the checks that gates return.
package evidence

import "github.com/envgen/envgen/runtime/trace"

// Pass returns a check that holds.
func Pass(item, note string) trace.Check { return trace.Check{Item: item, OK: true, Note: note} }

// Fail returns a check that fails its gate.
func Fail(item, note string) trace.Check { return trace.Check{Item: item, Note: note} }

// Warn returns a check that fails nothing, but is shown in every view.
func Warn(item, note string) trace.Check {
	return trace.Check{Item: item, OK: true, Note: note, Warning: true}
}
