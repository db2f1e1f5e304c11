// Package phase is the one judge. It reads a turn's envelope, runs the gates, enforces the boundary,
// applies self_report and the budgets, and shapes the result. It sends nothing to an agent.
//
// A phase goes a step at a time: [Begin], then [Judge.Turn] until it has a verdict. Each step is
// saved, so [Resume] can go on in another process. The loop, the phase commands and the hook take
// these steps, and [Check] is one turn with nothing saved.
package phase
