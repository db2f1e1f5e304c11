package gates

import (
	"testing"

	"github.com/envgen/envgen/internal/gatespec"
)

func TestEachDeclaredGateHasItsCode(t *testing.T) {
	for _, definition := range gatespec.All {
		if builtIns[definition].run == nil {
			t.Errorf("%s is declared, but has no row in builtIns", definition.Name)
		}
	}
}
