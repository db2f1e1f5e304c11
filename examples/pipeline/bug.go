package main

import (
	"context"
	"os"
	"path/filepath"

	"github.com/envgen/envgen/examples/internal/scratch"
	"github.com/envgen/envgen/gen/code"
	"github.com/envgen/envgen/runtime/agent"
	"github.com/envgen/envgen/runtime/loop"
)

const buggyPrice = `package shop

func Discount(cents, percent int) int { return cents - cents*percent/10 }
`

const priceTest = `package shop

import "testing"

func TestDiscount(t *testing.T) {
	if got := Discount(200, 5); got != 190 {
		t.Errorf("5%% off 200 is %d, want 190", got)
	}
}
`

// fixBug commits a bug with a test that shows it, and gives the fixer that task. The gates of the
// contract run go test.
func fixBug(ctx context.Context, fixer agent.Session, phase loop.Phase) error {
	for name, content := range map[string]string{"go.mod": "module shop\n", "price.go": buggyPrice, "price_test.go": priceTest} {
		if err := os.WriteFile(filepath.Join(phase.Dir, name), []byte(content), 0o666); err != nil {
			return err
		}
	}
	if err := scratch.Commit(phase.Dir, "Add discounts"); err != nil {
		return err
	}
	phase.Session, phase.Request = fixer, "TestDiscount fails. Fix it."
	_, err := loop.Run(ctx, code.TaskKind, phase)
	return err
}
