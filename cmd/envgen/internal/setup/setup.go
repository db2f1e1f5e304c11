// Package setup gives a repository a checked agent. It finds the test suites and tries them, writes a
// spec, and puts the hook into the agent's settings.
package setup

import (
	"context"
	"fmt"
	"io"
	"path/filepath"

	"github.com/envgen/envgen/cmd/envgen/internal/hostsettings"
	"github.com/envgen/envgen/internal/git/gitrepo"
	"github.com/envgen/envgen/runtime/envelope/shape"
	"github.com/envgen/envgen/spec"
)

// Options say what to set up.
type Options struct {
	// Dir is any folder of the checkout.
	Dir string
	// Agent is one of hostsettings.Agents. For [Remove], it may be empty for all of them.
	Agent string
	// Kind chooses the kind that the hook judges by. KindName is the one that the person asked for, if any.
	KindName string
	Kind     func(s *spec.Spec, name string) (*shape.Kind, error)
	// Command is the shell text that starts envgen. If it is empty, it follows from Executable.
	Command, Executable string
	// Local changes nothing that git sees.
	Local bool
	// DryRun runs no suite and writes no file.
	DryRun bool
	// Git reads the repository.
	Git gitrepo.Backend
}

// job is one run of setup.
type job struct {
	Options
	out      io.Writer
	host     hostsettings.Host
	checkout gitrepo.Location
	// from is Dir as a slash path from the top of the checkout.
	from string
	// index lists the files that git tracks. It is read only for Local.
	index []gitrepo.Entry
	// notes are what the person has yet to do or know.
	notes []string
	// incomplete says that a suite does not work.
	incomplete bool
}

// Run sets the checkout up, and tells out what it did. Complete is false if a suite does not work.
// Nothing is written unless all files can be worked out.
func Run(ctx context.Context, out io.Writer, options Options) (complete bool, err error) {
	j, err := newJob(out, options)
	if err != nil {
		return false, err
	}
	j.host, err = hostsettings.Named(j.Agent)
	if err != nil {
		return false, err
	}
	if err := j.readIndex(ctx); err != nil {
		return false, err
	}
	// Settings that cannot be merged are found out before any suite has run.
	settings, err := j.readSettings()
	if err != nil {
		return false, err
	}
	contract, kind, err := j.planSpec(ctx, settings.earlier)
	if err != nil {
		return false, err
	}
	if err := j.planHook(settings, contract.name, kind); err != nil {
		return false, err
	}
	exclude, err := j.planExclude(contract, settings)
	if err != nil {
		return false, err
	}
	if err := j.write(exclude, contract, settings.target, settings.other); err != nil {
		return false, err
	}
	j.tell(contract, settings)
	return !j.incomplete, nil
}

func newJob(out io.Writer, options Options) (*job, error) {
	dir, err := filepath.Abs(options.Dir)
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	if err != nil {
		return nil, err
	}
	checkout, ok := gitrepo.Find(dir)
	if !ok {
		return nil, fmt.Errorf("%s is not in a git repository, and the hook needs git to see what changed; "+
			"run git init first", dir)
	}
	from, err := filepath.Rel(checkout.Top, dir)
	return &job{Options: options, out: out, checkout: checkout, from: filepath.ToSlash(from)}, err
}
