// Package spectest makes random specs and documents for property tests. The same seed always gives
// the same result, and the specs use the whole language, with hostile docs, keys and enum members.
package spectest

import (
	"strings"
	"testing"

	"github.com/envgen/envgen/spec"
)

// Spec returns a random spec of the contract "random". Its Source is YAML, or now and then JSON.
func Spec(t testing.TB, seed uint64) *spec.Spec {
	t.Helper()
	// Random rules can contradict each other, and then there is no example. Any other diagnostic is a bug.
	const attempts = 50
	for attempt := range uint64(attempts) {
		text := source(newDice(seed, attempt))
		s, err := spec.Parse("random.yaml", text)
		if err == nil {
			return s
		}
		if !strings.Contains(err.Error(), "found no valid") {
			t.Fatalf("the spec of seed %d does not load:\n%v\n%s", seed, err, text)
		}
	}
	t.Fatalf("none of %d specs of seed %d has an example", attempts, seed)
	return nil
}
