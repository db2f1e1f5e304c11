// Package scratch makes the throwaway git repositories that the examples work in.
package scratch

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// Repo makes a repository in dir with one commit on main.
func Repo(dir string) error {
	if err := os.MkdirAll(filepath.Join(dir, "src"), 0o777); err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(dir, "src", "greet.go"), []byte("package greet\n"), 0o666); err != nil {
		return err
	}
	if _, err := Git(dir, "init", "-q", "-b", "main"); err != nil {
		return err
	}
	return Commit(dir, "Start")
}

// Commit commits all that has changed in dir.
func Commit(dir, subject string) error {
	if _, err := Git(dir, "add", "-A"); err != nil {
		return err
	}
	_, err := Git(dir, "commit", "-q", "-m", subject)
	return err
}

// Git runs git in dir and returns its output. The user's own settings, hooks and repository are
// kept out of it.
func Git(dir string, args ...string) (string, error) {
	cmd := exec.Command("git", append([]string{"-c", "user.name=example", "-c", "user.email=example@example.com"}, args...)...)
	cmd.Dir = dir
	cmd.Env = []string{"GIT_CONFIG_GLOBAL=" + os.DevNull, "GIT_CONFIG_NOSYSTEM=1"}
	for _, variable := range os.Environ() {
		if !strings.HasPrefix(variable, "GIT_") {
			cmd.Env = append(cmd.Env, variable)
		}
	}
	out, err := cmd.CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("git %s: %w: %s", args[0], err, out)
	}
	return strings.TrimSpace(string(out)), nil
}
