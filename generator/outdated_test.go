package generator_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/envgen/envgen/spec"
)

func TestGeneratedCodeRefusesAnOutdatedStamp(t *testing.T) {
	s, err := spec.Load("testdata/outdated.yaml")
	must(t, err)
	stamps := []string{"0.9.0", "0.0.1", "0.10.0", "0.11.0", "0.12.0"}
	const outdated = 3 // No release is at hand to vouch for 0.10.
	var trials []trial
	for _, stamp := range stamps {
		trials = append(trials, trial{Package: "p0", Kind: "review", Text: fmt.Sprintf(`{"stamp": %q, "findings": ["data loss"]}`, stamp)})
	}
	for i, got := range runGenerated(t, []*spec.Spec{s}, trials) {
		for _, refusal := range []string{got.ParseError, got.DecodeError} {
			if i < outdated != strings.Contains(refusal, "envgen migrate") || i >= outdated && refusal != "" {
				t.Errorf("the stamp %s gives %q", stamps[i], refusal)
			}
		}
	}
}
