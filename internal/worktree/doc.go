// Package worktree follows a worktree through a phase: what changed, who changed it, and whether
// that was allowed.
//
// [Begin] takes a snapshot. At the end of a turn, [Phase.Scan] compares the worktree with it once, and
// [Scan.Inspect] runs the gates on that change and enforces the boundary.
//
// The packages below it each do one job. Package scan takes snapshots and compares, author says who made
// each change, openwork lays a session's earlier turns over that, and restore reverts and keeps copies.
package worktree
