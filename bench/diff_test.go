package bench

import (
	"bytes"
	"errors"
	"fmt"
	"testing"

	"github.com/envgen/envgen/spec"
	"github.com/envgen/envgen/spec/diff"
)

// BenchmarkDiff loads and compares two specs that have a break, and so a witness, in every kind.
func BenchmarkDiff(b *testing.B) {
	const kinds = 500
	source := wideSpec(kinds)
	changed := bytes.ReplaceAll(source, []byte("int(0..10)"), []byte("int(0..5)"))
	compare(b,
		contender{"generating one spec", func() error { return generateInMemory(source) }},
		contender{"comparing two", func() error {
			old, errOld := spec.Parse("old.yaml", source)
			current, errNew := spec.Parse("new.yaml", changed)
			if err := errors.Join(errOld, errNew); err != nil {
				return err
			}
			if found := len(diff.Compare(old, current, diff.Options{}).Changes); found != kinds {
				return fmt.Errorf("it found %d changes, not %d", found, kinds)
			}
			return nil
		}},
	)
}
