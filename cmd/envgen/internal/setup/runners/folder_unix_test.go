//go:build unix

package runners

import (
	"path/filepath"
	"syscall"
	"testing"
)

func TestAFIFOIsNoManifest(t *testing.T) {
	top := t.TempDir()
	for _, name := range []string{"package.json", "pyproject.toml", "go.work", "Makefile", "test_a.py"} {
		if err := syscall.Mkfifo(filepath.Join(top, name), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if suites := Find(top, "."); len(suites) != 1 || suites[0].Ways[0].Name != "pytest" {
		t.Errorf("got %+v", suites)
	}
}
