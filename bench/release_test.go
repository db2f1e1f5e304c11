package bench

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"
)

// BenchmarkMajorRelease runs the program on a contract in which every kind has a renamed field. It
// makes a dry run, which audits the migrations and renders every file, so that no disk is timed.
func BenchmarkMajorRelease(b *testing.B) {
	envgen := filepath.Join(b.TempDir(), "envgen")
	if err := command("..", "go", "build", "-o", envgen, "./cmd/envgen"); err != nil {
		b.Fatal(err)
	}
	sized := func(kinds int) contender {
		dir, first := b.TempDir(), wideSpec(kinds)
		second := bytes.ReplaceAll(bytes.Replace(first, []byte("1.0.0"), []byte("2.0.0"), 1), []byte("owner:"), []byte("assignee:"))
		second = append(second, "migrations:\n  2.0.0:\n"...)
		for i := range kinds {
			second = fmt.Appendf(second, "    kind%d:\n      move: {owner: assignee}\n", i)
		}
		if err := errors.Join(
			os.WriteFile(filepath.Join(dir, "envgen.yaml"), first, 0o666),
			command(dir, envgen, "release"),
			os.WriteFile(filepath.Join(dir, "envgen.yaml"), second, 0o666),
		); err != nil {
			b.Fatal(err)
		}
		return contender{fmt.Sprint(kinds, " kinds"), func() error { return command(dir, envgen, "release", "--dry-run") }}
	}
	compare(b, sized(100), sized(1000))
}
