package bench

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// BenchmarkGenerateFromFiftyFiles runs the whole program on one contract, in one file and in fifty.
func BenchmarkGenerateFromFiftyFiles(b *testing.B) {
	const kinds, files = 500, 50
	dir, whole := b.TempDir(), string(wideSpec(kinds))
	header, body, _ := strings.Cut(whole, "kinds:\n")
	texts := map[string]string{"one.yaml": whole, "fifty.yaml": header + "include: [part*.yaml]\n"}
	for i, kind := range strings.Split(body, "  kind")[1:] {
		name := fmt.Sprintf("part%02d.yaml", i/(kinds/files))
		if texts[name] == "" {
			texts[name] = "kinds:\n"
		}
		texts[name] += "  kind" + kind
	}
	err := command("..", "go", "build", "-o", dir, "./cmd/envgen")
	for name, text := range texts {
		err = errors.Join(err, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666))
	}
	if err != nil {
		b.Fatal(err)
	}
	generate := func(spec string) func() error {
		return func() error {
			return command(dir, filepath.Join(dir, "envgen"), "generate", "--spec", spec, "--out", b.TempDir())
		}
	}
	compare(b, contender{"one file", generate("one.yaml")}, contender{"50 files", generate("fifty.yaml")})
}
