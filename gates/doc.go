// Package gates checks what an envelope claims against the worktree, and keeps an agent's writes
// inside a boundary.
//
// [Begin] takes a snapshot before the agent starts. Afterwards a [Checker] runs the gates of a kind
// on its envelope and enforces the boundary:
//
//	checker := gates.For(phases.BuildKind)
//	phase, err := gates.Begin(ctx, dir, gates.Options{Protected: checker.Boundary.Protected})
//	defer phase.Release()
//	// The agent works, and its reply is parsed into build.
//	report, err := checker.Run(ctx, phase, build)
//	if !report.Passed() {
//		send(report.Correction())
//	}
//
// A gate is a [Func]. Each built-in gate is one too, in the file that has its name.
//
// Snapshots need git on PATH, or the backend of package gates/gogit. All this is a check on
// careless and lying agents, not a sandbox against hostile ones.
package gates
