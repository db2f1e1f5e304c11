package markdown

import (
	"github.com/envgen/envgen/internal/gatespec"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

// gateRow is a line of the table of a kind's gates.
type gateRow struct{ Name, Meaning string }

func gateRows(kind *shape.Kind) (rows []gateRow) {
	for _, config := range gatespec.Configs(kind) {
		rows = append(rows, gateRow{config.Label(), config.Describe(code)})
	}
	return rows
}

func suiteCommand(suite shape.Suite) string { return gatespec.SuiteCommand(suite).String() }
