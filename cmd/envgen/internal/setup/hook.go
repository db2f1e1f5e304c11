package setup

import (
	"bytes"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/envgen/envgen/cmd/envgen/internal/hostsettings"
	"github.com/envgen/envgen/cmd/envgen/internal/shellwords"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

// settings are the host's files that can hold the hook.
type settings struct {
	// target gets the hook. Other is the host's second file, if that has the hook now.
	target, other *file
	// earlier is the hook that is there, if there is one.
	earlier *hostsettings.Hook
	// isShared says that git tracks the earlier hook, so that Local cannot change it.
	isShared bool
}

func leftAlone(name string, err error) error {
	return fmt.Errorf("%s was left alone, and nothing was written: %w. Mend the file and run setup again", name, err)
}

func (j *job) readSettings() (*settings, error) {
	name := j.host.File
	if j.Local {
		name = j.host.LocalFile
	}
	target, err := j.read(name)
	if err == nil {
		trial := hostsettings.NewHook("envgen", []string{"hook", "--interactive"})
		_, err = j.host.Install(target.before, trial, &shape.Kind{Contract: new(shape.Contract)})
	}
	if err != nil {
		return nil, leftAlone(name, err)
	}
	s := &settings{target: target}
	for _, candidate := range j.host.HookFiles() {
		f, err := j.read(candidate)
		if err != nil {
			continue // It is not the file to write, and holds no hook that could be moved.
		}
		hook, found := j.host.HookIn(f.before)
		if found && s.earlier == nil {
			s.earlier = &hook
			s.isShared = j.Local && (candidate != name || j.isTracked(name))
		}
		if found && candidate != name {
			s.other = f
		}
	}
	if j.Local && !s.isShared && j.isTracked(name) {
		return nil, fmt.Errorf("git tracks %s, and %s reads a project's hooks from no other file, so --local cannot add one",
			name, j.host.Title)
	}
	return s, nil
}

// planHook puts the hook into the target, and takes it out of the other file so that it runs once.
func (j *job) planHook(s *settings, specName string, kind *shape.Kind) error {
	if s.isShared {
		j.note("%s has the hook for everyone, so none was added. Without --local, setup brings it up to date.", j.host.File)
		return nil
	}
	hook, err := j.hookFor(s.earlier, specName, kind.Name)
	if err != nil {
		return err
	}
	if !hook.IsInteractive() {
		j.note("The hook that was there is not --interactive, so it reverts files. " +
			"To replace it, run setup --remove and then setup.")
	}
	s.target.after, err = j.host.Install(s.target.before, hook, kind)
	if err != nil {
		return leftAlone(s.target.name, err)
	}
	if s.other != nil {
		return j.planRemoval(s.other)
	}
	return nil
}

// hookFor keeps the flags of an earlier hook. It keeps its program too if that is installed, so that
// teammates who have envgen in different places do not rewrite each other's settings.
func (j *job) hookFor(earlier *hostsettings.Hook, specName, kind string) (hostsettings.Hook, error) {
	args := []string{"hook", "--interactive", "--kind", kind}
	if specName != specFile {
		args = append(args, "--spec", specName)
	}
	hook := hostsettings.NewHook(j.Command, args)
	if earlier != nil {
		hook = earlier.With("--kind", kind)
		if j.Command == "" && j.isInstalled(hook.Program) {
			return hook, nil
		}
	}
	if j.Command != "" {
		return hook.StartedBy(j.Command), nil
	}
	executable, err := filepath.EvalSymlinks(j.Executable)
	if err != nil {
		return hook, err
	}
	program, portable := programFor(j.checkout.Top, executable)
	if !portable && !j.Local {
		j.note("The hook finds envgen by a path on this machine. " +
			"For settings that a team can share, install envgen in the project or on PATH, or pass --command.")
	}
	return hook.StartedBy(program), nil
}

// isInstalled reports whether shell text starts a program that exists. It takes a person's own script on trust.
func (j *job) isInstalled(program string) bool {
	calls := shellwords.Calls(program)
	if len(calls) != 1 || len(calls[0].Env) > 0 || strings.ContainsAny(program, "$~") {
		return true
	}
	name := calls[0].Words[0].Text
	if strings.Contains(name, "/") && !filepath.IsAbs(name) {
		name = filepath.Join(j.checkout.Top, name)
	}
	_, err := exec.LookPath(name)
	return err == nil
}

// planRemoval takes the hook out of a file, and deletes a file that had nothing else.
func (j *job) planRemoval(f *file) (err error) {
	f.after, err = j.host.Remove(f.before)
	if err != nil {
		return leftAlone(f.name, err)
	}
	isLink := f.path != filepath.Join(j.checkout.Top, f.name)
	f.deleted = f.changes() && !isLink && slices.Equal(bytes.TrimSpace(f.after), []byte("{}"))
	return nil
}
