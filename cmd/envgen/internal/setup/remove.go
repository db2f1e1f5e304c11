package setup

import (
	"context"
	"io"

	"github.com/envgen/envgen/cmd/envgen/internal/hostsettings"
)

// Remove takes the hook out of the agent's settings, and tells out what it did. With Local, it leaves
// a hook that is there for everyone. The spec stays, since a person may have edited it.
func Remove(ctx context.Context, out io.Writer, options Options) error {
	j, err := newJob(out, options)
	if err != nil {
		return err
	}
	hosts := hostsettings.Hosts()
	if j.Agent != "" {
		host, err := hostsettings.Named(j.Agent)
		if err != nil {
			return err
		}
		hosts = []hostsettings.Host{host}
	}
	if err := j.readIndex(ctx); err != nil {
		return err
	}
	var changed []*file
	for _, host := range hosts {
		j.host = host
		files, err := j.planRemovals()
		if err != nil {
			return err
		}
		changed = append(changed, files...)
	}
	exclude, err := j.readExclude()
	if err != nil {
		return err
	}
	for _, f := range changed {
		if f.deleted {
			show(exclude, f.name)
		}
	}
	if err := j.write(append(changed, exclude)...); err != nil {
		return err
	}
	j.tellRemoval(changed)
	return nil
}

// planRemovals returns those of the host's files that lose the hook.
func (j *job) planRemovals() (changed []*file, err error) {
	for _, name := range j.host.HookFiles() {
		if j.Local && (name != j.host.LocalFile || j.isTracked(name)) {
			continue
		}
		f, err := j.read(name)
		if err != nil {
			return nil, leftAlone(name, err)
		}
		if err := j.planRemoval(f); err != nil {
			return nil, err
		}
		if f.changes() {
			changed = append(changed, f)
		}
	}
	return changed, nil
}
