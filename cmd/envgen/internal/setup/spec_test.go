package setup

import (
	"bytes"
	"testing"

	"github.com/envgen/envgen/runtime/envelope/shape"
	"github.com/envgen/envgen/spec"
)

// Without the option, an agent that is asked to fix the failing test could skip it for a mere warning.
func TestABaselineComesWithDeclareFailing(t *testing.T) {
	for _, baseline := range []bool{false, true} {
		text, err := specText([]shape.Suite{{Name: "unit", Argv: []string{"pytest"}, Baseline: baseline}})
		if err == nil {
			_, err = spec.Parse(specFile, text)
		}
		if err != nil || bytes.Contains(text, []byte("declare_failing: true")) != baseline {
			t.Errorf("with baseline %v: %v\n%s", baseline, err, text)
		}
	}
}
