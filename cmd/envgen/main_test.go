package main

import (
	"errors"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

var update = flag.Bool("update", false, "refresh the expected output in the scripts")

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"envgen": main}) }

// TestScripts runs testdata/script. There, $REPO is the checkout, and "exits N ARGV..." is exec with
// an exact exit status. After "nogit", only envgen and sh are on PATH.
func TestScripts(t *testing.T) {
	repo, err := filepath.Abs("../..")
	if err != nil {
		t.Fatal(err)
	}
	goEnv, err := exec.Command("go", "env", "GOCACHE", "GOMODCACHE", "GOPROXY", "GOFLAGS").Output()
	if err != nil {
		t.Fatal(err)
	}
	values := strings.Split(string(goEnv), "\n")
	testscript.Run(t, testscript.Params{
		Dir:           "testdata/script",
		UpdateScripts: *update,
		Cmds:          map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "nogit": noGit},
		Setup: func(env *testscript.Env) error {
			env.Vars = append(env.Vars, "REPO="+repo, "HOME="+filepath.Join(env.WorkDir, ".home"),
				"GOCACHE="+values[0], "GOMODCACHE="+values[1], "GOPROXY="+values[2], "GOFLAGS="+values[3],
				"GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1",
				"GIT_AUTHOR_NAME=test", "GIT_AUTHOR_EMAIL=test@example.com",
				"GIT_COMMITTER_NAME=test", "GIT_COMMITTER_EMAIL=test@example.com")
			return nil
		},
	})
}

func exits(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) < 2 {
		ts.Fatalf("usage: exits STATUS COMMAND [ARG...]")
	}
	status := 0
	err := ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		status = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(status) != args[0] {
		ts.Fatalf("the exit status is %d, want %s", status, args[0])
	}
}

func noGit(ts *testscript.TestScript, _ bool, _ []string) {
	dir := ts.MkAbs(filepath.Join(ts.Getenv("WORK"), ".bin"))
	ts.Check(os.Mkdir(dir, 0o777))
	for _, name := range []string{"envgen", "sh"} {
		program, err := exec.LookPath(name)
		if err == nil {
			ts.Check(os.Symlink(program, filepath.Join(dir, filepath.Base(program))))
		}
	}
	ts.Setenv("PATH", dir)
}
