package spectest

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/envgen/envgen/spec"
)

const libraryName = "lib"

// SpecOrImporter is Spec, but that for every other seed the spec imports a second random contract
// and draws on its types. Half of those say that its Go package is driver/libSEED. The others name
// none, and so get copies of its types.
func SpecOrImporter(t testing.TB, seed uint64) *spec.Spec {
	t.Helper()
	if seed%2 == 1 {
		return Spec(t, seed)
	}
	dir := t.TempDir()
	imported := entry("spec", text(libraryName))
	if seed%4 == 2 {
		imported.Set("go_package", text(fmt.Sprint("driver/", libraryName, seed)))
	}
	const attempts = 200
	for attempt := range uint64(attempts) {
		a := newAuthor(newDice(seed, attempt))
		library := a.spec(nil)
		for _, named := range a.named {
			named.Name = libraryName + "." + named.Name
		}
		a.usesExtensions = false
		importer := a.spec(entry(libraryName, imported))
		s, err := loadBoth(dir, library, importer)
		if err == nil && len(s.Imports[0].Types) > 0 {
			s.Outdated = nil // As in Spec.
			return s
		}
		if err != nil && !isBadLuck(err) {
			t.Fatalf("the specs of seed %d do not load:\n%v\n%s\n%s", seed, err, library, importer)
		}
	}
	t.Fatalf("none of %d importers of seed %d has an example", attempts, seed)
	return nil
}

// ImporterOfGoMappings returns a spec that has a field for each kind of WithGoMappings, whose Go
// package is driver/mappedSEED, and that maps its own optional fields another way.
func ImporterOfGoMappings(t testing.TB, seed uint64) *spec.Spec {
	t.Helper()
	library := WithGoMappings(t, seed)
	importer := fmt.Appendf(nil, "envgen: 1\ncontract: random\nversion: 1.0.0\ntargets: {go: {optional: pointer}}\n"+
		"imports: {lib: {spec: lib, go_package: driver/mapped%d}}\nkinds:\n  holder:\n    fields:\n", seed)
	for i, kind := range library.Kinds {
		importer = fmt.Appendf(importer, "      field%d?: lib.%s\n", i, kind.Name)
	}
	s, err := loadBoth(t.TempDir(), library.Source, importer)
	if err != nil {
		t.Fatalf("%v\n%s\n%s", err, library.Source, importer)
	}
	return s
}

func loadBoth(dir string, library, importer []byte) (*spec.Spec, error) {
	if err := os.MkdirAll(filepath.Join(dir, libraryName), 0o777); err != nil {
		return nil, err
	}
	var s *spec.Spec
	for i, name := range []string{filepath.Join(dir, libraryName, spec.DefaultName), filepath.Join(dir, "random.yaml")} {
		err := os.WriteFile(name, [][]byte{library, importer}[i], 0o666)
		if err == nil {
			s, err = spec.Load(name)
		}
		if err != nil {
			return nil, err
		}
	}
	return s, nil
}

// isBadLuck reports rules that contradict each other, or that compare an imported stamp with a version
// of another major.
func isBadLuck(err error) bool {
	diagnostics, _ := errors.AsType[spec.Diagnostics](err)
	return diagnostics != nil && !slices.ContainsFunc(diagnostics, func(d spec.Diagnostic) bool {
		comparesStamp := d.Code == "bad_test" && strings.Contains(d.Message, "[-+][0-9A-Za-z.+-]")
		return d.Code != "needs_example" && !comparesStamp
	})
}
