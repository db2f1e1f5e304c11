package loop

import (
	"context"

	"github.com/envgen/envgen/gates"
	"github.com/envgen/envgen/internal/judging/phase"
	"github.com/envgen/envgen/runtime/envelope"
)

// Check judges one reply as envgen check does, with the result and the error of [Run]. The worktree
// comes from gates.Begin, gates.Resume or gates.BeginAt, and what its snapshot pinned wins over p.
// Check sends no correction and reverts nothing.
func Check[T any](ctx context.Context, kind *envelope.Kind[T], worktree *gates.Phase, reply string, p Phase, custom ...CustomGate[T]) (*Result[T], error) {
	options := optionsOf(ctx, kind, &p, custom, gates.Passive)
	options.Settings.NoRevert = true
	out, err := phase.Check(ctx, options, worktree, reply)
	if err != nil {
		return notBegun[T](ctx, &p, err)
	}
	return resultOf(out)
}
