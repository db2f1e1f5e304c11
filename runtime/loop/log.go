package loop

import (
	"context"
	"log/slog"

	"github.com/envgen/envgen/runtime/trace"
)

// logRow logs what a row says, without the prompts, replies and envelopes that it holds.
func logRow(ctx context.Context, logger *slog.Logger, row trace.Row) {
	level := slog.LevelDebug
	attrs := []any{"phase", row.Phase, "turn", row.Turn}
	switch row.Type {
	case trace.Text:
		return
	case trace.ToolCall, trace.PermissionRefused:
		attrs = append(attrs, "tool", row.Tool)
	case trace.GateStart:
		attrs = append(attrs, "gate", row.Gate)
	case trace.Warnings:
		level, attrs = slog.LevelWarn, append(attrs, "paths", len(row.Warnings))
	case trace.PhaseStart:
		level, attrs = slog.LevelInfo, append(attrs, "name", row.Name, "kind", row.Kind, "dir", row.Dir)
	case trace.GateResult:
		attrs = append(attrs, "gate", row.Gate, "passed", row.Passed)
	case trace.GateFailure:
		level, attrs = slog.LevelWarn, append(attrs, "gates", row.Gates)
	case trace.BoundaryViolation:
		level, attrs = slog.LevelWarn, append(attrs, "paths", len(row.Violations))
	case trace.Correction:
		level, attrs = slog.LevelInfo, append(attrs, "budget", row.Budget, "spent", row.Spent, "limit", row.Limit, "reason", row.Reason)
	case trace.AgentError:
		level, attrs = slog.LevelError, append(attrs, "error", row.Message)
	case trace.PhaseEnd:
		if level = slog.LevelWarn; row.OK {
			level = slog.LevelInfo
		}
		attrs = append(attrs, "ok", row.OK, "reason", row.Reason,
			"input_tokens", row.Usage.InputTokens, "output_tokens", row.Usage.OutputTokens, "cost_usd", row.Usage.CostUSD)
	}
	logger.Log(ctx, level, string(row.Type), attrs...)
}
