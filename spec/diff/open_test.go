package diff_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/envgen/envgen/spec"
	"github.com/envgen/envgen/spec/diff"
)

func TestOpenEnums(t *testing.T) {
	for _, c := range []struct {
		before, after string
		bump          diff.Bump
		olderRefuse   bool
	}{
		{"[a, b], open: true", "[a, b, c], open: true", diff.Minor, false},
		{"[a, b], open: true", "[a], open: true", diff.Major, false},
		{"[a, b]", "[a, b], open: true", diff.Minor, true},
		{"[a, b], open: true", "[a, b]", diff.Major, false},
		{"[a, b], open: true", "[b, a], open: true", diff.None, false},
	} {
		for _, use := range []string{"State", "map(State, int)"} {
			load := func(enum string) *spec.Spec {
				const layout = "{envgen: 1, contract: c, version: 1.0.0, kinds: {k: {fields: {s: %q}}}, types: {State: {enum: %s}}}"
				s, err := spec.Parse("envgen.yaml", fmt.Appendf(nil, layout, use, enum))
				if err != nil {
					t.Fatal(err)
				}
				return s
			}
			report := diff.Compare(load(c.before), load(c.after), diff.Options{})
			olderRefuse := strings.Contains(fmt.Sprint(report.Changes), "older reader")
			if report.Bump != c.bump || olderRefuse != c.olderRefuse {
				t.Errorf("%s from %s to %s:\n%s", use, c.before, c.after, summarize(report))
			}
		}
	}
}
