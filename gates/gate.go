package gates

import (
	"context"

	"github.com/envgen/envgen/internal/command"
	"github.com/envgen/envgen/runtime/envelope/shape"
	"github.com/envgen/envgen/runtime/trace"
)

// Func is a gate. It returns one check for each thing that it looked at. If it returns an error or
// panics, the gate fails. It must not call the methods of the Phase.
type Func[T any] func(ctx context.Context, tree *Worktree, envelope *T) ([]Check, error)

// Check is one thing that a gate looked at.
type Check = trace.Check

// Gate is one entry of a list of gates: a name, and the options that a spec can give it.
type Gate = shape.Gate

// ErrCannotRun marks a gate that could not do its job, for a cause that is not the agent's. A
// [Func] wraps it to say so. The loop then ends as not_checked, and spends no correction.
var ErrCannotRun = command.ErrCannotRun
