package bench

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"testing"

	"github.com/envgen/envgen/generator"
	"github.com/envgen/envgen/runtime/envelope/shape"
	"github.com/envgen/envgen/spec"
)

// BenchmarkMappedDecode runs BenchmarkDecode again, on contracts in which every field that is no object
// and cannot be null is optional and has the given go_optional.
func BenchmarkMappedDecode(b *testing.B) {
	for _, way := range []shape.GoOptional{shape.GoZero, shape.GoPointer} {
		b.Run(string(way), func(b *testing.B) {
			overlay := overlayWith(b, way)
			rounds := 0
			for b.Loop() {
				rounds++
			}
			fmt.Printf("\nWith go_optional: %s\n", way)
			cmd := exec.Command("go", "test", "-overlay", overlay, "-bench", "Decode$", "-benchtime", fmt.Sprint(min(rounds, 999), "x"),
				"decode_test.go", "compare_test.go", "plain_test.go")
			cmd.Stdout = os.Stdout
			cmd.Stderr = os.Stderr
			if err := cmd.Run(); err != nil {
				b.Fatal(err)
			}
		})
	}
}

// overlayWith returns a file that makes the go command build mapped packages in place of the bundled ones.
func overlayWith(b *testing.B, way shape.GoOptional) string {
	replace := map[string]string{}
	for _, name := range []string{"phases", "workflow"} {
		s, err := spec.Load("../gen/" + name + "/envgen.yaml")
		if err != nil {
			b.Fatal(err)
		}
		for _, t := range s.Types {
			for _, f := range t.Fields {
				if !f.Type.AdmitsNull() && f.Type.Objects() == nil {
					f.Optional = true
					f.Default = nil
					f.GoOptional = way
				}
			}
		}
		output, err := generator.Generate(s, generator.Options{})
		if err != nil {
			b.Fatal(err)
		}
		dir := b.TempDir()
		for file, source := range output.Files {
			if path.Ext(file) == ".go" {
				replace[filepath.Join(output.Dir, file)] = filepath.Join(dir, file)
				err = errors.Join(err, os.WriteFile(filepath.Join(dir, file), source, 0o666))
			}
		}
		if err != nil {
			b.Fatal(err)
		}
	}
	overlay := filepath.Join(b.TempDir(), "overlay.json")
	text, _ := json.Marshal(map[string]any{"Replace": replace})
	if err := os.WriteFile(overlay, text, 0o666); err != nil {
		b.Fatal(err)
	}
	return overlay
}
