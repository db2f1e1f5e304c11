package typescript_test

import (
	"fmt"
	"testing"

	"github.com/envgen/envgen/internal/testing/nodetest"
)

func TestSameAsGoOnOutdatedStamps(t *testing.T) {
	nodetest.Dir(t)
	kind := load(t, "../../testdata/outdated.yaml").Kinds[0]
	var calls []call
	for _, stamp := range []string{"0.0.1", "0.9.0", "0.9.9-rc.1", "0.10.0", "0.11.0", "0.12.0", "1.0.0", "0.9"} {
		text := fmt.Sprintf(`{"stamp": %q, "findings": ["data loss"]}`, stamp)
		calls = append(calls, call{kind: kind, Method: "parse", Text: text}, call{kind: kind, Method: "decode", Text: text})
	}
	compare(t, calls)
}
