package gates_test

import (
	"fmt"
	"io/fs"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/envgen/envgen/gates"
	"github.com/envgen/envgen/gates/gogit"
	"github.com/envgen/envgen/internal/system/environ"
)

func TestMain(m *testing.M) {
	if job := os.Getenv(childVariable); job != "" {
		if err := childMain(job); err != nil {
			log.Fatal(err)
		}
		return
	}
	scratch, err := os.MkdirTemp("", "gates-home-")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(scratch)
	// The machine's own git settings and caches stay out of the tests.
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

var goGit = gogit.Backend()

// eachBackend runs a test with git and with go-git, in parallel.
func eachBackend(t *testing.T, test func(*testing.T, gates.Backend)) {
	t.Parallel()
	for name, backend := range map[string]gates.Backend{"git": nil, "go-git": goGit} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, backend)
		})
	}
}

type testingT interface {
	Helper()
	Fatalf(string, ...any)
}

func shell(t testingT, dir, script string) string {
	t.Helper()
	if script == "" {
		return ""
	}
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir, cmd.Env = dir, environ.Clean(cmd.Environ())
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", script, err, out)
	}
	return string(out)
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

func needShell(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the scenario is a POSIX shell script")
	}
}

// newRepo returns a small repository that has a folder of its own around it.
func newRepo(t *testing.T, initFlags, before string) string {
	t.Helper()
	needShell(t)
	dir := filepath.Join(t.TempDir(), "café repo")
	must(t, os.Mkdir(dir, 0o777))
	shell(t, dir, "INIT="+initFlags+startScript+before)
	return dir
}

func begin(t *testing.T, dir string, options gates.Options) *gates.Phase {
	t.Helper()
	phase, err := gates.Begin(t.Context(), dir, options)
	must(t, err)
	return phase
}

func must(t testingT, err error) {
	if err != nil {
		t.Helper()
		t.Fatalf("%v", err)
	}
}

// picture describes every file below dir by plain reading, but for git's folders.
func picture(t testingT, dir string) map[string]string {
	t.Helper()
	files := map[string]string{}
	must(t, filepath.WalkDir(dir, func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.IsDir() {
			if entry.Name() == ".git" {
				return fs.SkipDir
			}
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

// gitState is all of a repository's own folder but envgen's.
func gitState(t testingT, repo string) map[string]string {
	t.Helper()
	state := map[string]string{}
	entries, err := os.ReadDir(filepath.Join(repo, ".git"))
	must(t, err)
	for _, entry := range entries {
		for path, content := range picture(t, filepath.Join(repo, ".git", entry.Name())) {
			if path = entry.Name() + "/" + path; !strings.Contains(path, "envgen/") {
				state[path] = content
			}
		}
	}
	return state
}
