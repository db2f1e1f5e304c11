package release

import (
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/envgen/envgen/internal/release/frozen"
	"github.com/envgen/envgen/spec"
)

// Advice goes with a list of faults.
const Advice = "A released version is never rewritten. Restore these files from version control, and release the change as a new version."

// Verify checks every release of a spec against its checksums.
func Verify(s *spec.Spec) ([]frozen.Fault, error) {
	f, err := Open(s)
	if err != nil {
		return nil, err
	}
	return f.Verify()
}

// Verify checks each release and the copy of the newest against the index, and the index against the folder.
func (f *Folder) Verify() (faults []frozen.Fault, err error) {
	check := func(dir string, entry frozen.Entry) {
		files, readErr := f.Read(dir)
		err = errors.Join(err, readErr)
		for _, fault := range entry.Check(files) {
			faults = append(faults, frozen.Fault{Path: f.Path(dir, fault.Path), Message: fault.Message})
		}
	}
	for _, entry := range f.Versions {
		check(entry.Version, entry)
		if entry.Version == f.Newest() && !f.pinned {
			check(LatestDir, entry)
		}
	}
	if f.Latest != f.Newest() {
		message := fmt.Sprintf("gives %q as the latest release, but its newest is %q", f.Latest, f.Newest())
		faults = append(faults, frozen.Fault{Path: f.Path(IndexFile), Message: message})
	}
	list := IndexFile
	if f.pinned {
		list = frozen.LockFile
	}
	// A folder of the same name may hold other things, so only what looks like a release counts.
	entries, _ := os.ReadDir(f.Dir)
	for _, entry := range entries {
		name := entry.Name()
		if !f.Has(name) && name != LatestDir && !frozen.IsLitter(name) && exists(f.Path(name, frozen.SumsFile)) && exists(f.Path(name, frozen.SpecFile)) {
			faults = append(faults, frozen.Fault{Path: f.Path(name), Message: "is a release that " + list + " does not list"})
		}
	}
	return faults, err
}

// Read returns the files below a slash path in the folder, and none if it is not there.
func (f *Folder) Read(dir string) (frozen.Files, error) {
	files, root := frozen.Files{}, os.DirFS(f.Path(dir))
	err := fs.WalkDir(root, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[name], err = fs.ReadFile(root, name)
		}
		if errors.Is(err, fs.ErrNotExist) {
			delete(files, name)
			return nil
		}
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("read %s: %w", f.Path(dir), err)
	}
	return files, nil
}

func exists(name string) bool {
	_, err := os.Lstat(name)
	return err == nil
}
