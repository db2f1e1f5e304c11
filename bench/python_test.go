package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/envgen/envgen/generator"
	"github.com/envgen/envgen/internal/testing/pythontest"
	"github.com/envgen/envgen/spec"
)

// BenchmarkPython compares decode_* with plain pydantic models. testdata/decode.py does the timing.
func BenchmarkPython(b *testing.B) {
	dir := b.TempDir()
	for _, contract := range []string{"phases", "workflow"} {
		s, err := spec.Load(filepath.Join("..", "gen", contract, "envgen.yaml"))
		if err != nil {
			b.Fatal(err)
		}
		output, err := generator.Generate(s, generator.Options{Out: b.TempDir(), Targets: []string{"python"}})
		if err == nil {
			_, err = output.Write(b.Context())
		}
		if err == nil {
			err = os.Rename(filepath.Join(output.Dir, "python", "src", contract), filepath.Join(dir, contract))
		}
		if err != nil {
			b.Fatal(err)
		}
	}
	b.Setenv("PYTHONPATH", dir)
	rounds := 0
	for b.Loop() {
		rounds++
	}
	fmt.Printf("%s", pythontest.Run(b, "testdata", nil, "python", "decode.py", strconv.Itoa(rounds)))
	b.ReportMetric(0, "ns/op")
}
