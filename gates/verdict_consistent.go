package gates

import (
	"context"

	"github.com/envgen/envgen/internal/evidence"
	"github.com/envgen/envgen/runtime/envelope"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

// verdictConsistent passes if an approval has no objection, and a rejection has one.
func verdictConsistent(_ context.Context, tree *Worktree, document *envelope.Document) ([]Check, error) {
	approval, blocking, unmet := tree.config.VerdictTests()
	holds := func(test *shape.Test) bool { return test.Holds(tree.config.Kind.Type, document) }
	approved := holds(approval)

	without := func(item, what string, test *shape.Test) Check {
		switch {
		case !approved:
			return evidence.Pass(item, "not an approval")
		case holds(test):
			return evidence.Fail(item, "approved in spite of "+what+": "+test.String())
		}
		return evidence.Pass(item, "approved, with none")
	}
	withReason := func(item string) Check {
		switch {
		case approved:
			return evidence.Pass(item, "not a rejection")
		case holds(blocking):
			return evidence.Pass(item, "rejected for a blocking item: "+blocking.String())
		case holds(unmet):
			return evidence.Pass(item, "rejected for an unmet finding: "+unmet.String())
		}
		return evidence.Fail(item, "not approved, but it names no blocking item and no unmet finding")
	}
	return []Check{
		without("an approval has no blocking item", "a blocking item", blocking),
		without("an approval has no unmet finding", "an unmet finding", unmet),
		withReason("a rejection names a reason"),
	}, nil
}
