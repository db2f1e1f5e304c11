// Package pythontest runs Python for tests, with the packages that testdata/requirements.txt pins.
package pythontest

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"

	"github.com/gofrs/flock"
)

// Program returns the path of python, or of a pinned tool such as ruff or uv, in the repository's
// virtual environment, which it installs or updates first. Without Python or the packages it skips
// the test, or fails it if ENVGEN_TEST_ALL is 1.
func Program(t testing.TB, name string) string {
	t.Helper()
	dir, err := installed()
	switch {
	case err == nil:
	case os.Getenv("ENVGEN_TEST_ALL") == "1":
		t.Fatal(err)
	default:
		t.Skip(err)
	}
	return filepath.Join(dir, "bin", name)
}

// Run runs Program in dir and returns what it printed. It fails the test if the command fails.
func Run(t testing.TB, dir string, stdin []byte, name string, args ...string) []byte {
	t.Helper()
	var stderr bytes.Buffer
	cmd := exec.CommandContext(t.Context(), Program(t, name), args...)
	cmd.Dir, cmd.Stdin, cmd.Stderr = dir, bytes.NewReader(stdin), &stderr
	stdout, err := cmd.Output()
	if err != nil {
		// A traceback ends with its cause.
		t.Fatalf("%s: %v\n%.6000s%s", name, err, stdout, stderr.Bytes()[max(0, stderr.Len()-3000):])
	}
	return stdout
}

var installed = sync.OnceValues(func() (string, error) {
	// The go command is asked, since a build with -trimpath does not know where its source is.
	printed, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}", "github.com/envgen/envgen").Output()
	if err != nil {
		return "", fmt.Errorf("find the repository: %w", err)
	}
	root := string(bytes.TrimSpace(printed))
	// Several packages' tests may get here at once.
	lock := flock.New(filepath.Join(root, "internal", "testing", "pythontest", "testdata", ".install.lock"))
	if err := lock.Lock(); err != nil {
		return "", err
	}
	defer lock.Close()
	if output, err := exec.Command("make", "-C", root, "python-install").CombinedOutput(); err != nil {
		return "", fmt.Errorf("this test needs Python 3.11 and make python-install: %w\n%s", err, output)
	}
	return filepath.Join(root, "bin", "python"), nil
})
