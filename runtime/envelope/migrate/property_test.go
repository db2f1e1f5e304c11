package migrate_test

import (
	"flag"
	"testing"

	"github.com/envgen/envgen/internal/release"
	"github.com/envgen/envgen/internal/testing/effort"
	"github.com/envgen/envgen/internal/testing/spectest"
	"github.com/envgen/envgen/runtime/envelope"
	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/envelope/migrate"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

var seeds = flag.Uint64("seeds", 60, "how many random specs to try")

// A hop writes out defaults, picks union members and settles every value, even where no step applies.
func TestAHopWithoutStepsChangesNoMeaning(t *testing.T) {
	migrated := 0
	for seed := range effort.Rounds(*seeds) {
		old, next := spectest.Spec(t, seed), spectest.Spec(t, seed)
		next.Version = "999.0.0"
		history, err := release.NewHistory([]*shape.Era{{Contract: old.Contract}}, next.Contract)
		if err != nil {
			t.Fatal(err)
		}
		for _, kind := range old.Kinds {
			if hasStamp(kind) {
				continue
			}
			reader := envelope.FromShape(kind, "")
			for _, text := range spectest.Documents(kind, seed, 40) {
				want, err := reader.Decode([]byte(text))
				if err != nil {
					continue
				}
				output, err := history.Document(kind.Name, []byte(text), migrate.From(old.Version))
				// A key that no version declares is rightly refused. What the reader kept has none.
				if err != nil {
					if _, err = reader.Decode([]byte(want.String())); err != nil {
						continue // Unique items differed only in such keys.
					}
					output, err = history.Document(kind.Name, []byte(want.String()), migrate.From(old.Version))
				}
				if err != nil {
					t.Fatalf("seed %d, %s: %v\non %s", seed, kind.Name, err, want)
				}
				if got, err := reader.Decode(output); err != nil || !jsontree.Equal(got, want) {
					t.Fatalf("seed %d, %s: %s became %s, %v", seed, kind.Name, text, output, err)
				}
				migrated++
			}
		}
	}
	if migrated < 10*int(effort.Rounds(*seeds)) {
		t.Errorf("only %d documents were valid, which tests too little", migrated)
	}
}

func hasStamp(kind *shape.Kind) (has bool) {
	kind.Type.Walk(func(t *shape.Type) { has = has || t.Form == shape.Version })
	return has
}
