package gates

import (
	"context"

	"github.com/envgen/envgen/internal/gatespec"
	"github.com/envgen/envgen/runtime/envelope"
)

// builtIn is the code of a built-in gate. What a spec may say of it is in package gatespec.
type builtIn struct {
	// run is a gate like any user's. It takes the envelope untyped, since it serves every kind.
	run Func[envelope.Document]
	// begin, if set, runs once when a phase begins, and returns lines for the agent's instructions. It
	// sees no change. A check of a pull request has no beginning, so run must not count on it.
	begin func(context.Context, *Worktree) (instructions []string, err error)
	// undone, if set, returns further checks once all gates have run, for the agent's changes that
	// their commands have undone.
	undone func(tree *Worktree, paths []string) []Check
}

var builtIns = map[*gatespec.Definition]builtIn{
	gatespec.ArtifactsExist:    {run: artifactsExist},
	gatespec.FilesNonEmpty:     {run: filesNonEmpty},
	gatespec.JSONParses:        {run: jsonParses},
	gatespec.DiffMatchesClaims: {run: diffMatchesClaims, undone: undoneClaims},
	gatespec.VerdictConsistent: {run: verdictConsistent},
	gatespec.CommandPasses:     {run: commandPasses},
	gatespec.CommandChecks:     {run: commandChecks},
	gatespec.TestsPass:         {run: testsPass, begin: beginTestsPass},
	gatespec.TestsIntact:       {run: testsIntact},
	gatespec.TestsProveChange:  {run: testsProveChange},
	gatespec.HeadMatchesClaims: {run: headMatchesClaims},
	gatespec.CitationsExist:    {run: citationsExist},
	gatespec.NoPlaceholders:    {run: noPlaceholders},
	gatespec.NoShortcuts:       {run: noShortcuts},
}
