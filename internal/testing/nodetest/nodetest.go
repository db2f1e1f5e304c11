// Package nodetest runs Node.js for tests, with the npm packages that testdata/package.json pins.
package nodetest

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

// Dir returns the folder that holds node_modules, which it installs or updates first. Without
// Node.js or the packages it skips the test, or fails it if ENVGEN_TEST_ALL is 1.
func Dir(t testing.TB) string {
	t.Helper()
	dir, err := installed()
	switch {
	case err == nil:
	case os.Getenv("ENVGEN_TEST_ALL") == "1":
		t.Fatal(err)
	default:
		t.Skip(err)
	}
	return dir
}

// Eval runs an ES module that can import the pinned packages, and returns what it printed.
func Eval(t testing.TB, source string, stdin []byte, args ...string) []byte {
	t.Helper()
	return Run(t, Dir(t), stdin, "node", append([]string{"--input-type=module", "--eval", source, "--"}, args...)...)
}

// Run runs a command in dir and returns what it printed. It fails the test if the command fails.
func Run(t testing.TB, dir string, stdin []byte, name string, args ...string) []byte {
	t.Helper()
	var stderr bytes.Buffer
	cmd := exec.CommandContext(t.Context(), name, args...)
	cmd.Dir, cmd.Stdin, cmd.Stderr = dir, bytes.NewReader(stdin), &stderr
	stdout, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%.4000s%.4000s", name, err, stdout, stderr.Bytes())
	}
	return stdout
}

var installed = sync.OnceValues(func() (string, error) {
	for _, program := range []string{"node", "npm"} {
		if _, err := exec.LookPath(program); err != nil {
			return "", fmt.Errorf("this test needs Node.js: %w", err)
		}
	}
	// The go command is asked, since a build with -trimpath does not know where its source is.
	folder, err := exec.Command("go", "list", "-f", "{{.Dir}}", "github.com/envgen/envgen/internal/testing/nodetest").Output()
	if err != nil {
		return "", fmt.Errorf("find the folder of package nodetest: %w", err)
	}
	dir := filepath.Join(string(bytes.TrimSpace(folder)), "testdata")
	return dir, install(dir)
})

func install(dir string) error {
	// Several packages' tests may get here at once.
	lock := flock.New(filepath.Join(dir, ".install.lock"))
	if err := lock.Lock(); err != nil {
		return err
	}
	defer lock.Close()

	wanted, err := os.ReadFile(filepath.Join(dir, "package-lock.json"))
	if err != nil {
		return err
	}
	stamp := filepath.Join(dir, "node_modules", ".installed.json")
	if got, _ := os.ReadFile(stamp); bytes.Equal(got, wanted) {
		return nil
	}
	cmd := exec.Command("npm", "ci", "--fetch-retries=0")
	cmd.Dir = dir
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("npm ci in %s: %w\n%s", dir, err, output)
	}
	return os.WriteFile(stamp, wanted, 0o666)
}
