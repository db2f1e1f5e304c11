package gates

import (
	"context"

	"github.com/envgen/envgen/runtime/envelope/shape"
)

func verdictConsistent(_ context.Context, in input) []Check {
	approval, blocking, unmet := in.VerdictTests()
	holds := func(test *shape.Test) bool { return test.Holds(in.root, in.document) }
	approved := holds(approval)

	without := func(item, what string, test *shape.Test) Check {
		switch {
		case !approved:
			return Check{Item: item, OK: true, Note: "not an approval"}
		case holds(test):
			return Check{Item: item, Note: "approved in spite of " + what + ": " + test.String()}
		}
		return Check{Item: item, OK: true, Note: "approved, with none"}
	}
	reason := Check{Item: "a rejection names a reason", OK: true}
	switch {
	case approved:
		reason.Note = "not a rejection"
	case holds(blocking):
		reason.Note = "rejected for a blocking item: " + blocking.String()
	case holds(unmet):
		reason.Note = "rejected for an unmet finding: " + unmet.String()
	default:
		reason.OK, reason.Note = false, "not approved, but it names no blocking item and no unmet finding"
	}
	return []Check{
		without("an approval has no blocking item", "a blocking item", blocking),
		without("an approval has no unmet finding", "an unmet finding", unmet),
		reason,
	}
}
