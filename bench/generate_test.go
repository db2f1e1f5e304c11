package bench

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/envgen/envgen/generator"
	"github.com/envgen/envgen/spec"
)

// wideSpec returns a spec whose kinds have twelve fields each.
func wideSpec(kinds int) []byte {
	var b strings.Builder
	b.WriteString("envgen: 1\ncontract: wide\nversion: 1.0.0\nkinds:\n")
	for i := range kinds {
		fmt.Fprintf(&b, `  kind%d:
    fields:
      status: enum(success, fail) -- How it went.
      summary: string(1..200) -- What happened.
      files: string[] = [] -- A file that changed.
      attempts: int(0..10)
      score: number
      approved: bool
      branch: string | null
      note?: string
      issue?: int
      labels: string[1..]
      owner: string -- Who takes it from here.
      message: string = ""
`, i)
	}
	return []byte(b.String())
}

func generateInMemory(source []byte) error {
	s, err := spec.Parse("wide/envgen.yaml", source)
	if err == nil {
		_, err = generator.Generate(s, generator.Options{})
	}
	return err
}

// BenchmarkGenerate runs both programs whole, each into a new folder.
func BenchmarkGenerate(b *testing.B) {
	dir, source := b.TempDir(), wideSpec(500)
	s, err := spec.Parse("envgen.yaml", source)
	if err != nil {
		b.Fatal(err)
	}
	definitions := map[string]json.RawMessage{}
	for _, kind := range s.Kinds {
		if definitions[kind.Name], err = generator.Schema(kind, "", ""); err != nil {
			b.Fatal(err)
		}
	}
	schema, err := json.Marshal(map[string]any{"type": "object", "$defs": definitions})
	err = errors.Join(err,
		os.WriteFile(filepath.Join(dir, "envgen.yaml"), source, 0o666),
		os.WriteFile(filepath.Join(dir, "schema.json"), schema, 0o666),
		command("..", "go", "build", "-o", dir, "./cmd/envgen"),
		command(".", "go", "build", "-o", dir, "github.com/atombender/go-jsonschema"))
	if err != nil {
		b.Fatal(err)
	}
	compare(b,
		contender{"envgen: Go, schemas and prompts", func() error {
			return command(dir, filepath.Join(dir, "envgen"), "generate", "--out", b.TempDir())
		}},
		contender{"atombender/go-jsonschema: Go", func() error {
			return command(dir, filepath.Join(dir, "go-jsonschema"), "-p", "wide", "-o", filepath.Join(b.TempDir(), "wide.go"), "schema.json")
		}},
	)
}

func command(dir, name string, args ...string) error {
	cmd := exec.Command(name, args...)
	cmd.Dir = dir
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, output)
	}
	return nil
}

func BenchmarkGenerateTenTimesTheKinds(b *testing.B) {
	var allocated [2]uint64
	sized := func(slot, kinds int) contender {
		source := wideSpec(kinds)
		return contender{fmt.Sprint(kinds, " kinds"), func() error {
			var before, after runtime.MemStats
			runtime.GC()
			runtime.ReadMemStats(&before)
			err := generateInMemory(source)
			runtime.ReadMemStats(&after)
			allocated[slot] = after.TotalAlloc - before.TotalAlloc
			return err
		}}
	}
	compare(b, sized(0, 500), sized(1, 5000))
	fmt.Printf("| bytes allocated | | %.2f |\n", float64(allocated[1])/float64(allocated[0]))
}
