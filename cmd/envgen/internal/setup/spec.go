package setup

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/envgen/envgen/cmd/envgen/internal/hostsettings"
	"github.com/envgen/envgen/internal/gatespec"
	"github.com/envgen/envgen/internal/release/frozen"
	"github.com/envgen/envgen/internal/system/textfile"
	"github.com/envgen/envgen/runtime/envelope/shape"
	"github.com/envgen/envgen/spec"
)

const specFile = "envgen.yaml"

// planSpec returns the spec and the kind to judge by. It keeps a spec that is there. The exception is
// the one that setup wrote when it had no suite to offer, as long as nobody has edited it.
func (j *job) planSpec(ctx context.Context, earlier *hostsettings.Hook) (*file, *shape.Kind, error) {
	f, err := j.readSpec(earlier)
	if err != nil {
		return nil, nil, err
	}
	kindName := j.KindName
	if earlier != nil && f.existed {
		kindName = cmp.Or(kindName, earlier.Flag("--kind"))
	}
	if f.existed && (!isBare(f.before) || j.isTracked(f.name)) {
		kind, err := j.keepSpec(ctx, f, kindName)
		return f, kind, err
	}
	suites, err := j.workingSuites(ctx)
	if err != nil {
		return nil, nil, err
	}
	f.after = specText(suites)
	written, err := spec.Parse(f.name, f.after)
	if err != nil {
		return nil, nil, err
	}
	kind, err := j.Kind(written, kindName)
	return f, kind, err
}

// readSpec returns the spec that an earlier hook names, or else the one at the top of the checkout.
func (j *job) readSpec(earlier *hostsettings.Hook) (f *file, err error) {
	name := specFile
	// A new envgen.yaml would hide any of the others.
	for _, candidate := range []string{specFile, "envgen.yml", "envgen.json", frozen.LockFile} {
		if exists(j.checkout.Top, candidate) {
			name = candidate
			break
		}
	}
	if earlier != nil {
		name = cmp.Or(earlier.Flag("--spec"), name)
	}
	if filepath.IsAbs(name) {
		f, err = readAt(name, name)
	} else {
		f, err = j.read(name)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return f, nil
}

// isBare reports whether a spec is the one without suites, however an editor or git has saved it.
func isBare(text []byte) bool {
	text, err := textfile.Read(bytes.NewReader(text), hostsettings.MaxFileBytes)
	return err == nil && bytes.Equal(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")), specText(nil))
}

// keepSpec tries the suites of a spec that was there, and notes what it lacks for everyday use.
func (j *job) keepSpec(ctx context.Context, f *file, kindName string) (*shape.Kind, error) {
	path := f.path
	isPinned := filepath.Base(path) == frozen.LockFile
	if isPinned {
		path = filepath.Join(filepath.Dir(path), specFile) // Load then reads the release that the lock pins.
	}
	own, err := spec.Load(path)
	if err != nil {
		return nil, err
	}
	kind, err := j.Kind(own, kindName)
	if err != nil {
		return nil, err
	}
	if len(own.Protected) == 0 && !isPinned {
		j.note("%s protects nothing. Add it and %s under protected, so that the agent cannot change its own checks.",
			f.name, j.host.File)
	}
	if slices.ContainsFunc(kind.Gates, blamesUnclaimedFiles) && !isPinned {
		j.note("%s blocks a turn for a file that the agent left off its list. A new spec only warns, and lets the agent "+
			"stop halfway: to get one, move this one away and run setup again.", f.name)
	}
	return kind, j.tryOwnSuites(ctx, f.name, own.TestSuites)
}

func blamesUnclaimedFiles(gate shape.Gate) bool {
	return gate.Name == gatespec.DiffMatchesClaims.Name && gate.Unclaimed == ""
}
