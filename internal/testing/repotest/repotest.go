// Package repotest gives tests small git repositories, and a shell to work on them.
package repotest

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/envgen/envgen/internal/git/gitrepo"
	"github.com/envgen/envgen/internal/git/gogit"
	"github.com/envgen/envgen/internal/system/environ"
)

// Main runs a package's tests with the machine's own git settings and caches kept out of them.
func Main(m *testing.M) {
	scratch, err := os.MkdirTemp("", "envgen-home-")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(scratch)
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "GIT_") || name == "ENVGEN_STATE_DIR" {
			os.Unsetenv(name)
		}
	}
	// Without this, every commit starts a second git to look for garbage.
	settings := filepath.Join(scratch, "settings")
	if err := os.WriteFile(settings, []byte("[maintenance]\nauto = false\n"), 0o666); err != nil {
		panic(err)
	}
	for name, value := range map[string]string{
		"HOME": scratch, "XDG_CONFIG_HOME": scratch, "XDG_CACHE_HOME": scratch, "LocalAppData": scratch,
		"GIT_CONFIG_GLOBAL": settings, "GIT_CONFIG_NOSYSTEM": "1", "GIT_CEILING_DIRECTORIES": filepath.Dir(scratch),
		"GIT_AUTHOR_NAME": "test", "GIT_AUTHOR_EMAIL": "test@example.com",
		"GIT_COMMITTER_NAME": "test", "GIT_COMMITTER_EMAIL": "test@example.com",
	} {
		os.Setenv(name, value)
	}
	m.Run()
}

// EachBackend runs a test with git and with go-git, in parallel.
func EachBackend(t *testing.T, test func(*testing.T, gitrepo.Backend)) {
	t.Parallel()
	for name, backend := range map[string]gitrepo.Backend{"git": gitrepo.Program{}, "go-git": gogit.Backend{}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, backend)
		})
	}
}

// Must ends the test if there is an error.
func Must(t testing.TB, err error) {
	if err != nil {
		t.Helper()
		t.Fatal(err)
	}
}

// Want fails the test if two texts differ, and then shows the evidence.
func Want(t testing.TB, what, got, wanted string, evidence ...any) {
	t.Helper()
	if got != wanted {
		t.Errorf("%s: %q, want %q\n%+v", what, got, wanted, evidence)
	}
}

// functions are there for every script. top puts a word before a file's first line.
const functions = `
commit() { git add -A; git commit -qm work; }
has() { grep -q "$2" "$1"; }
lacks() { ! grep -q "$2" "$1"; }
top() { sed "1s/^/$2 /" "$1" > ../edited; cat ../edited > "$1"; }
`

// Shell runs a script in dir, and returns what it printed. The test ends if the script fails.
func Shell(t testing.TB, dir, script string) string {
	t.Helper()
	if script == "" {
		return ""
	}
	cmd := exec.Command("sh", "-ec", functions+script)
	cmd.Dir = dir
	cmd.Env = environ.Clean(cmd.Environ())
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", script, err, out)
	}
	return string(out)
}

// NeedShell skips the test where there is no POSIX shell.
func NeedShell(t testing.TB) {
	if runtime.GOOS == "windows" {
		t.Skip("the scenario is a POSIX shell script")
	}
}

// The files are older than the index, as in a real checkout, so that a snapshot trusts git for them.
const startScript = `
git init -q --template= -b main $INIT .
mkdir src docs
for f in main.go src/main.go src/util.go docs/guide.md; do echo "first $f" > $f; done
printf 'build/\n.env\n' > .gitignore
touch -t 202001010000 main.go src/* docs/* .gitignore
git add -A; git commit -qm start
`

// New returns a small repository that has a folder of its own around it, after running a script in it.
func New(t testing.TB, initFlags, script string) string {
	t.Helper()
	NeedShell(t)
	around, err := filepath.EvalSymlinks(t.TempDir())
	Must(t, err)
	dir := filepath.Join(around, "café repo")
	Must(t, os.Mkdir(dir, 0o777))
	Shell(t, dir, "INIT="+initFlags+startScript+script)
	return dir
}

// Picture describes every file below dir by plain reading, but for git's folders.
func Picture(t testing.TB, dir string) map[string]string {
	t.Helper()
	files := map[string]string{}
	Must(t, filepath.WalkDir(dir, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && entry.Name() == ".git":
			return fs.SkipDir
		case entry.IsDir():
			return nil
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		content, _ := os.Readlink(name)
		if info.Mode().IsRegular() {
			data, err := os.ReadFile(name)
			if err != nil {
				return err
			}
			content = string(data)
		}
		path, err := filepath.Rel(dir, name)
		files[filepath.ToSlash(path)] = fmt.Sprintf("%v %q", info.Mode(), content)
		return err
	}))
	return files
}
