package generator

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/envgen/envgen/internal/release/frozen"
	"github.com/envgen/envgen/internal/system/atomicfile"
	"github.com/envgen/envgen/spec"
)

// Output is a spec's generated files.
type Output struct {
	Dir string
	// Files has each file's content by its slash-separated path from Dir.
	Files map[string][]byte
	// Warnings says which kinds were left out of a provider's dialect, and why.
	Warnings []string

	spec  *spec.Spec
	owned []ownedFiles
}

type ownedFiles struct{ folder, glob string }

// Change is one way in which the disk differs from an Output.
type Change struct {
	// Path is slash-separated, from the Output's Dir.
	Path  string `json:"path"`
	State State  `json:"state"`
}

// State says how a file on disk differs.
type State string

// The states.
const (
	Missing  State = "missing"
	Outdated State = "outdated"
	// Stale is a file that envgen wrote and would no longer write.
	Stale State = "stale"
	// Foreign is a file without envgen's mark in the place of a generated one.
	Foreign State = "foreign"
)

// Check compares the files with the disk and writes nothing. Line ends do not count, so a CRLF
// checkout is current.
func (o *Output) Check() ([]Change, error) {
	var changes []Change
	marks := markReader{}
	for _, name := range slices.Sorted(maps.Keys(o.Files)) {
		content, err := os.ReadFile(o.path(name))
		switch {
		case errors.Is(err, fs.ErrNotExist):
			changes = append(changes, Change{name, Missing})
		case err != nil:
			return nil, err
		case bytes.Equal(withoutCRLF(content), withoutCRLF(o.Files[name])):
		case marks.has(o.path(name), content):
			changes = append(changes, Change{name, Outdated})
		default:
			changes = append(changes, Change{name, Foreign})
		}
	}
	for _, owned := range o.owned {
		matches, _ := fs.Glob(os.DirFS(o.path(owned.folder)), owned.glob)
		for _, match := range matches {
			name := path.Join(owned.folder, match)
			if _, current := o.Files[name]; current || slices.Contains(changes, Change{name, Stale}) {
				continue
			}
			if content, err := os.ReadFile(o.path(name)); err == nil && marks.has(o.path(name), content) {
				changes = append(changes, Change{name, Stale})
			}
		}
	}
	return changes, nil
}

// Write makes the disk match the files, and returns what it changed. It leaves current files
// untouched. It changes nothing if a Foreign file is in the way, if a file belongs to a frozen release,
// if hand-written Go declares a name that the generated code needs (the error is then a
// [spec.Diagnostics]), or if a new file cannot be written.
func (o *Output) Write(ctx context.Context) ([]Change, error) {
	changes, err := o.Check()
	if err != nil {
		return nil, err
	}
	if err := o.guardReleases(changes); err != nil {
		return nil, err
	}
	var foreign []error
	for _, change := range changes {
		if change.State == Foreign {
			foreign = append(foreign, fmt.Errorf("%s was not written by envgen and is in the way; move it, or generate elsewhere", o.path(change.Path)))
		}
	}
	if foreign != nil {
		return nil, errors.Join(foreign...)
	}
	if err := o.checkNames(ctx); err != nil {
		return nil, err
	}
	if err := o.checkOwnTypes(ctx); err != nil {
		return nil, err
	}
	toWrite := slices.DeleteFunc(slices.Clone(changes), func(change Change) bool { return change.State == Stale })
	if err := o.replace(ctx, toWrite); err != nil {
		return nil, err
	}
	return changes, o.removeStale(changes)
}

func (o *Output) guardReleases(changes []Change) error {
	checked := map[string]bool{}
	for _, change := range changes {
		dir := o.path(path.Dir(change.Path))
		if checked[dir] {
			continue
		}
		checked[dir] = true
		if err := frozen.Guard(dir); err != nil {
			return fmt.Errorf("%w; generate into another folder, with --out", err)
		}
	}
	return nil
}

// replace stages every file before it commits any.
func (o *Output) replace(ctx context.Context, changes []Change) error {
	staged := make([]atomicfile.Staged, len(changes))
	defer func() {
		for _, file := range staged {
			if file != (atomicfile.Staged{}) {
				file.Discard()
			}
		}
	}()
	err := byFolder(changes, func(i int) (err error) {
		if err = ctx.Err(); err == nil {
			staged[i], err = atomicfile.Stage(o.path(changes[i].Path), o.Files[changes[i].Path], 0o666)
		}
		return err
	})
	if err := cmp.Or(err, ctx.Err()); err != nil {
		return err
	}
	return byFolder(changes, func(i int) error {
		file := staged[i]
		staged[i] = atomicfile.Staged{}
		return file.Commit()
	})
}

// byFolder calls do with the index of each change, and works on the folders side by side. Within one
// folder that would gain nothing, because the system locks a folder to add a file to it.
func byFolder(changes []Change, do func(i int) error) error {
	folders := map[string][]int{}
	for i, change := range changes {
		folders[path.Dir(change.Path)] = append(folders[path.Dir(change.Path)], i)
	}
	var group errgroup.Group
	for _, indexes := range folders {
		group.Go(func() error {
			for _, i := range indexes {
				if err := do(i); err != nil {
					return err
				}
			}
			return nil
		})
	}
	return group.Wait()
}

func (o *Output) removeStale(changes []Change) error {
	for _, change := range changes {
		if change.State != Stale || o.isCurrentUnderAnotherName(change.Path) {
			continue
		}
		if err := os.Remove(o.path(change.Path)); err != nil {
			return err
		}
	}
	return nil
}

// isCurrentUnderAnotherName is for disks that ignore case, after a kind's name changed only in case.
func (o *Output) isCurrentUnderAnotherName(stale string) bool {
	for name := range o.Files {
		if strings.EqualFold(name, stale) {
			a, _ := os.Stat(o.path(name))
			b, _ := os.Stat(o.path(stale))
			return os.SameFile(a, b)
		}
	}
	return false
}

func (o *Output) path(name string) string { return filepath.Join(o.Dir, filepath.FromSlash(name)) }

func withoutCRLF(content []byte) []byte {
	return bytes.ReplaceAll(content, []byte("\r\n"), []byte("\n"))
}
