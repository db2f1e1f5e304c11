package markdown

import (
	"github.com/envgen/envgen/internal/judging/builtin"
	"github.com/envgen/envgen/internal/judging/gate"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

// gateRow is a line of the table of a kind's gates.
type gateRow struct{ Name, Meaning string }

func gateRows(kind *shape.Kind) (rows []gateRow) {
	for _, config := range builtin.Configs(kind) {
		rows = append(rows, gateRow{config.Label(), config.Describe(code)})
	}
	return rows
}

func suiteCommand(suite shape.Suite) string { return gate.SuiteCommand(suite).String() }
