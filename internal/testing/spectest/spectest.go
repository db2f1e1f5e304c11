// Package spectest makes random specs and documents for property tests. The same seed always gives
// the same result, and the specs use the whole language, with hostile docs, keys and enum members.
package spectest

import (
	"errors"
	"slices"
	"testing"

	"github.com/envgen/envgen/spec"
)

// Spec returns a random spec of the contract "random". Its Source is YAML, or now and then JSON.
func Spec(t testing.TB, seed uint64) *spec.Spec {
	t.Helper()
	s, _ := drawSpec(t, seed)
	return s
}

func drawSpec(t testing.TB, seed uint64) (*spec.Spec, *mapping) {
	t.Helper()
	// Random rules can contradict each other, and then there is no example. Any other diagnostic is a bug.
	const attempts = 50
	for attempt := range uint64(attempts) {
		text, top := source(newDice(seed, attempt))
		s, err := spec.Parse("random.yaml", text)
		if err == nil {
			s.Outdated = nil // The documents have older stamps too, which a JSON Schema takes.
			return s, top
		}
		diagnostics, _ := errors.AsType[spec.Diagnostics](err)
		if diagnostics == nil ||
			slices.ContainsFunc(diagnostics, func(d spec.Diagnostic) bool { return d.Code != "needs_example" }) {
			t.Fatalf("the spec of seed %d does not load:\n%v\n%s", seed, err, text)
		}
	}
	t.Fatalf("none of %d specs of seed %d has an example", attempts, seed)
	return nil, nil
}
