package loop

import (
	"context"
	"errors"

	"github.com/envgen/envgen/gates"
	"github.com/envgen/envgen/internal/system/environ"
	"github.com/envgen/envgen/internal/worktree"
	"github.com/envgen/envgen/runtime/agent"
	"github.com/envgen/envgen/runtime/envelope"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

// Check judges one reply as envgen check does, with the result and the error of [Run]. The snapshot
// comes from gates.Begin, gates.Resume or gates.BeginAt, and what it pinned wins over p. Check saves
// nothing, sends no correction, and reverts nothing unless p.Revert is set.
func Check[T any](
	ctx context.Context, kind *envelope.Kind[T], snapshot *gates.Phase, reply string, p Phase, custom ...CustomGate[T],
) (*Result[T], error) {
	tree := (*worktree.Phase)(snapshot)
	p.ID = ""
	p.Dir = tree.Dir()
	r := newRecord(kind.Shape(), &p)
	r.Settings.Retries = shape.Retries{}
	r.Settings.KeepSnapshot = true
	earlier, err := recordOn(tree, newestPhase)
	if earlier != nil {
		r.Sent = earlier.Sent
		r.Settings.SecretEnv = earlier.Settings.SecretEnv
	}
	j := newJudge(ctx, kind, &p, custom, r)
	j.setTree(ctx, tree)
	err = errors.Join(err, environ.CheckNames(p.SecretEnv), adoptTerms(r, tree))
	if err == nil {
		err = j.setChecker()
	}
	if err != nil {
		return notBegun[T](ctx, &p, j.couldNotBegin(ctx, err))
	}
	j.checker.Boundary.Revert = p.Revert
	if err := j.commit(j.startRow()); err != nil {
		return notBegun[T](ctx, &p, err)
	}
	return j.judgeReply(ctx, agent.Reply{Text: reply}, nil).withError()
}
