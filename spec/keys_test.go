package spec

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// keysByDefinition holds the keys that the loader does not take from package format, under the
// names that the editors' schema has for their mappings.
var keysByDefinition = map[string][]string{
	"Targets": targetNames, "Target": targetOptions["docs"], "GoTarget": targetOptions["go"],
	"SchemaTarget": targetOptions["schema"],
}

func TestTheSchemaHasTheLoadersKeys(t *testing.T) {
	type definition struct{ Properties map[string]any }
	var root struct {
		Definitions map[string]definition `json:"$defs"`
	}
	text := JSONSchema()
	if err := json.Unmarshal(text, &root); err != nil {
		t.Fatal(err)
	}
	for name, keys := range keysByDefinition {
		if diff := cmp.Diff(slices.Sorted(slices.Values(keys)), slices.Sorted(maps.Keys(root.Definitions[name].Properties))); diff != "" {
			t.Errorf("%s (-loader +schema):\n%s", name, diff)
		}
	}
	for _, dialect := range dialects {
		if !strings.Contains(string(text), `"`+dialect+`"`) {
			t.Errorf("the schema lacks the dialect %s", dialect)
		}
	}
}
