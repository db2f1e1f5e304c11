package gates_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/envgen/envgen/gates"
	"github.com/envgen/envgen/runtime/envelope"
)

func TestNoGateLeaksASecret(t *testing.T) {
	t.Parallel()
	const madeUp = "k7Qx9Lm2Vb4Nc6Zk8Hj1Gf3Ds5Ap0Wr7"
	dir := newRepo(t, "", "echo API_TOKEN="+madeUp+" > .env")
	// Only the last 4,000 bytes of a command's output are kept, and the second command puts the cut into the secret.
	checker := checkerFor(t, `[
      command_passes: {argv: [sh, -c, "cat .env >&2; exit 1"]},
      command_passes: {argv: [sh, -c, "cat .env; printf %3980s x; exit 1"]},
      command_checks: {argv: [sh, -c, 'cat .e*v']}]`)
	checker.Add("mine", func(context.Context, *gates.Worktree, *envelope.Document) ([]gates.Check, error) {
		return []gates.Check{{Item: madeUp, Note: madeUp}}, fmt.Errorf("%w: %s", gates.ErrCannotRun, madeUp)
	})
	report := run(t, checker, begin(t, dir, gates.Options{}), `{}`)
	encoded, err := json.Marshal(report)
	must(t, err)
	if !errors.Is(report.NotChecked(), gates.ErrCannotRun) {
		t.Fatalf("the gate that could not run gave %v", report.NotChecked())
	}
	all := string(encoded) + report.Correction() + report.NotChecked().Error()
	for i := range len(madeUp) - 7 {
		if strings.Contains(all, madeUp[i:i+8]) {
			t.Fatalf("the secret shows in %s", all)
		}
	}
	for _, result := range report.Gates {
		if !strings.Contains(result.Checks[0].Note, "***") {
			t.Errorf("%s has no mask in %q", result.Gate, result.Checks[0].Note)
		}
	}
}
