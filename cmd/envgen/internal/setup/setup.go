// Package setup takes a repository from nothing to a checked agent. It finds the test suites, runs
// them once, writes a spec, and merges the hook into the agent's project settings.
package setup

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/envgen/envgen/cmd/envgen/internal/hostsettings"
	"github.com/envgen/envgen/internal/git/gitrepo"
	"github.com/envgen/envgen/internal/system/atomicfile"
	"github.com/envgen/envgen/internal/system/textfile"
	"github.com/envgen/envgen/runtime/envelope/shape"
	"github.com/envgen/envgen/spec"
)

const specFile = "envgen.yaml"

// Options say what to set up.
type Options struct {
	// Dir is any folder of the checkout.
	Dir string
	// Agent is one of hook.Agents.
	Agent string
	// Kind chooses the kind that the hook judges by.
	Kind func(*spec.Spec) (*shape.Kind, error)
	// Command is the shell text that starts envgen. If it is empty, it follows from Executable.
	Command, Executable string
	// DryRun runs no suite and writes no file.
	DryRun bool
}

// job is one run of setup.
type job struct {
	Options
	out  io.Writer
	host hostsettings.Host
	// top is the checkout, and from is Dir as a slash path from there.
	top, from string
	// summary is the hook's events and its command.
	summary string
	// notes are what the person has yet to do or know.
	notes []string
	// incomplete says that a suite gave no report.
	incomplete bool
}

// file is one of the two files that setup writes.
type file struct {
	// name starts at the top of the checkout, and path has its links resolved.
	name, path    string
	existed       bool
	before, after []byte
}

func (f file) changes() bool { return !bytes.Equal(f.before, f.after) }

// Run sets the checkout up, and tells out what it did. Complete is false if a suite gave no report.
// Nothing is written unless both files can be worked out.
func Run(ctx context.Context, out io.Writer, options Options) (complete bool, err error) {
	j := &job{Options: options, out: out}
	if j.host, err = hostsettings.Named(j.Agent); err != nil {
		return false, err
	}
	if err := j.locate(); err != nil {
		return false, err
	}
	// Settings that cannot be merged are found out before any suite has run.
	if _, err := j.planSettings(nil, &shape.Kind{Contract: new(shape.Contract)}); err != nil {
		return false, err
	}
	contract, err := j.planSpec(ctx)
	if err != nil {
		return false, err
	}
	loaded, err := spec.Parse(contract.name, contract.after)
	if err != nil {
		return false, err
	}
	kind, err := j.Kind(loaded)
	if err != nil {
		return false, err
	}
	args := []string{"hook", "--interactive", "--kind", kind.Name}
	if contract.name != specFile {
		args = append(args, "--spec", contract.name)
	}
	settings, err := j.planSettings(args, kind)
	if err != nil {
		return false, err
	}
	if !j.DryRun {
		if err := write(contract, settings); err != nil {
			return false, err
		}
	}
	j.noteSettings(settings, loaded)
	j.tell(contract, settings)
	return !j.incomplete, nil
}

// locate finds the top of the checkout, and the way to start envgen there.
func (j *job) locate() error {
	dir, err := filepath.Abs(j.Dir)
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	if err != nil {
		return err
	}
	at, ok := gitrepo.Find(dir)
	if !ok {
		return fmt.Errorf("%s is not in a git repository, and the hook needs git to see what changed; run git init first", dir)
	}
	j.top = at.Top
	from, err := filepath.Rel(j.top, dir)
	if err != nil {
		return err
	}
	if j.from = filepath.ToSlash(from); j.from != "." {
		j.say("Setting up the whole checkout, %s", j.top)
	}
	if j.Command != "" {
		return nil
	}
	executable, err := filepath.EvalSymlinks(j.Executable)
	if err != nil {
		return err
	}
	var portable bool
	if j.Command, portable = programFor(j.top, executable); !portable {
		j.note("The hook finds envgen by a path on this machine. For settings that a team can share, install envgen in the project or on PATH, or pass --command.")
	}
	return nil
}

// read returns a file of the checkout with no change planned. A missing file is empty.
func (j *job) read(name string) (file, error) {
	f := file{name: name, path: filepath.Join(j.top, name)}
	for _, path := range []string{filepath.Dir(f.path), f.path} {
		if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) {
			return f, nil
		}
		target, err := filepath.EvalSymlinks(path)
		if relative, noWay := filepath.Rel(j.top, target); err != nil || noWay != nil || !filepath.IsLocal(relative) {
			return f, errors.New("it is behind a link that does not lead to a file of this checkout")
		}
	}
	f.path, _ = filepath.EvalSymlinks(f.path)
	info, err := os.Stat(f.path)
	if err != nil {
		return f, err
	}
	if !info.Mode().IsRegular() || info.Size() > maxFileBytes {
		return f, fmt.Errorf("it is not a file of at most %d MiB", maxFileBytes>>20)
	}
	f.before, err = os.ReadFile(f.path)
	f.existed, f.after = true, f.before
	return f, err
}

// planSpec keeps a spec that is there. The exception is the one that setup wrote when it had no
// suite to offer, as long as nobody has edited it.
func (j *job) planSpec(ctx context.Context) (file, error) {
	name := specFile
	if !exists(j.top, name) && exists(j.top, "envgen.yml") {
		name = "envgen.yml"
	}
	f, err := j.read(name)
	if err != nil {
		return f, fmt.Errorf("%s: %w", name, err)
	}
	bare, err := specText(nil)
	if err != nil {
		return f, err
	}
	source, err := textfile.Read(bytes.NewReader(f.before), maxFileBytes)
	if err != nil {
		return f, err
	}
	if !f.existed || bytes.Equal(bytes.ReplaceAll(source, []byte("\r\n"), []byte("\n")), bare) {
		suites, err := j.workingSuites(ctx)
		if err == nil {
			f.after, err = specText(suites)
		}
		return f, err
	}
	f.before, f.after = source, source
	own, err := spec.Parse(name, source)
	if err == nil {
		_, err = j.Kind(own)
	}
	if err != nil {
		return f, err
	}
	return f, j.tryOwnSuites(ctx, name, own.TestSuites)
}

func (j *job) planSettings(args []string, kind *shape.Kind) (file, error) {
	hook := hostsettings.NewHook(j.Command, args)
	j.summary = "as\n" + hook.String()
	f, err := j.read(j.host.File)
	if err == nil {
		f.after, err = j.host.Install(f.before, hook, kind)
	}
	if err != nil {
		return f, fmt.Errorf("%s was left alone, and nothing was written: %w. Mend the file and run setup again", f.name, err)
	}
	return f, nil
}

// write stages both files before it commits either.
func write(files ...file) error {
	var staged []atomicfile.Staged
	for _, f := range files {
		if !f.changes() {
			continue
		}
		next, err := atomicfile.Stage(f.path, f.after, 0o666)
		if err != nil {
			return err
		}
		defer next.Discard()
		staged = append(staged, next)
	}
	for _, next := range staged {
		if err := next.Commit(); err != nil {
			return err
		}
	}
	return nil
}
