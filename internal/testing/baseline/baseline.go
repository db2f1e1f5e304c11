// Package baseline lets a test hold a list of features that may grow but never shrink.
package baseline

import (
	"os"
	"slices"
	"strings"
	"testing"
)

// Hold fails the test for each line of the file that is not among the features, and for each feature
// that the file lacks. With update it adds those to the file. It never removes a line.
func Hold(t testing.TB, file string, features []string, update bool) {
	t.Helper()
	HoldSome(t, file, features, features, update)
}

// HoldSome is Hold for a file that need have only the promised ones among the features.
func HoldSome(t testing.TB, file string, features, promised []string, update bool) {
	t.Helper()
	data, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	released := strings.FieldsFunc(string(data), func(r rune) bool { return r == '\n' || r == '\r' })
	for _, feature := range without(released, features) {
		t.Errorf("this was released, and is gone or has changed: %s", feature)
	}
	added := without(promised, released)
	if !update {
		for _, feature := range added {
			t.Errorf("this is new; if it is to be kept for good, run with -update: %s", feature)
		}
		return
	}
	all := slices.Sorted(slices.Values(slices.Concat(released, added)))
	if err := os.WriteFile(file, []byte(strings.Join(all, "\n")+"\n"), 0o666); err != nil {
		t.Fatal(err)
	}
}

func without(lines, others []string) []string {
	sorted := slices.Sorted(slices.Values(others))
	return slices.DeleteFunc(slices.Clone(lines), func(line string) bool {
		_, found := slices.BinarySearch(sorted, line)
		return found
	})
}
