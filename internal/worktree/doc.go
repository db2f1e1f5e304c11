// Package worktree follows a worktree through a phase: what changed, who changed it, and whether
// that was allowed.
//
// [Begin] takes a snapshot. At the end of a turn, [Phase.Scan] compares the worktree with it once, and
// [Scan.Inspect] runs the gates on that change and enforces the boundary.
package worktree
