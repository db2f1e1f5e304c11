package frozen

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/envgen/envgen/internal/system/textfile"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

// The names in a folder that envgen get has filled.
const (
	LockFile    = "envgen.lock"
	ReleasesDir = "releases"
)

// LockFormat is the version of the lock's layout.
const LockFormat = 1

const maxLockBytes = 16 << 20

// Lock is the content of envgen.lock.
type Lock struct {
	Format int `json:"format"`
	// Source is the owner's folder of releases. A relative path starts at the lock's folder.
	Source   string `json:"source"`
	Contract string `json:"contract"`
	Version  string `json:"version"`
	// Releases lists the pinned release and the earlier ones that its migrations need, oldest first.
	Releases []Entry `json:"releases"`
}

// ReadFunc returns the content of a file, from the disk or from a commit.
type ReadFunc = func(name string) ([]byte, error)

// ReadLock reads the lock in dir. Without one, its error is fs.ErrNotExist.
func ReadLock(dir string, read ReadFunc) (*Lock, error) {
	name := filepath.Join(dir, LockFile)
	text, err := read(name)
	if err != nil {
		return nil, err
	}
	if text, err = textfile.Read(bytes.NewReader(text), maxLockBytes); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	lock := new(Lock)
	err = json.Unmarshal(text, lock)
	if lock.Format > LockFormat {
		return nil, fmt.Errorf("%s has format %d, and this envgen reads format %d; upgrade envgen", name, lock.Format, LockFormat)
	}
	if err == nil {
		err = lock.check()
	}
	if err != nil {
		return nil, fmt.Errorf("%s is damaged (%w); restore it from version control", name, err)
	}
	return lock, nil
}

func (l *Lock) check() error {
	switch {
	case l.Format != LockFormat || l.Source == "" || len(l.Releases) == 0:
		return errors.New("it lacks its format, its source or its releases")
	case l.Version != l.Releases[len(l.Releases)-1].Version:
		return fmt.Errorf("it has no checksum for %q as its newest release, and envgen get --version is the way to another", l.Version)
	}
	return CheckOrder(l.Releases)
}

// CheckOrder returns an error unless the entries are versions, oldest first. A version names a
// folder, so this also keeps a list of releases from leading anywhere else.
func CheckOrder(entries []Entry) error {
	for i, entry := range entries {
		_, isVersion := shape.StampMajor(entry.Version)
		if !isVersion || i > 0 && Compare(entries[i-1].Version, entry.Version) >= 0 {
			return fmt.Errorf("%q is out of order or not a version", entry.Version)
		}
	}
	return nil
}

// Text returns the lock as it is saved.
func (l *Lock) Text() []byte {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	_ = encoder.Encode(l) // Strings and numbers always have a JSON form.
	return text.Bytes()
}

// PinnedSpec returns the path of the spec that the lock in dir pins, once it has checked every release
// against the lock. Its error is fs.ErrNotExist only if there is no lock.
func PinnedSpec(dir string, read ReadFunc) (string, error) {
	lock, err := ReadLock(dir, read)
	if err != nil {
		return "", err
	}
	var faults []string
	for _, entry := range lock.Releases {
		folder := filepath.Join(dir, ReleasesDir, entry.Version)
		files, err := entry.readListed(func(name string) ([]byte, error) {
			return read(filepath.Join(folder, filepath.FromSlash(name)))
		})
		if err != nil {
			return "", err
		}
		for _, fault := range entry.Check(files) {
			faults = append(faults, filepath.Join(folder, filepath.FromSlash(fault.Path))+" "+fault.Message)
		}
	}
	if faults != nil {
		const mostFaults = 10
		return "", fmt.Errorf("%s. That is not what %s pins. Run envgen get in its folder to restore the release",
			strings.Join(faults[:min(len(faults), mostFaults)], "; "), filepath.Join(dir, LockFile))
	}
	return filepath.Join(dir, ReleasesDir, lock.Version, SpecFile), nil
}

// readListed reads a release's list of sums and, if that is the recorded one, the files that it lists.
// read takes slash paths in the release. Files that do not exist are left out, for Check to report.
func (e Entry) readListed(read ReadFunc) (Files, error) {
	sums, err := read(SumsFile)
	if errors.Is(err, fs.ErrNotExist) {
		return Files{}, nil
	} else if err != nil {
		return nil, err
	}
	files := Files{SumsFile: sums}
	if Sum(sums) != e.SHA256 {
		return files, nil
	}
	names := files.Listed()
	if err := e.CheckNames(names); err != nil {
		return nil, err
	}
	for _, name := range names {
		content, err := read(name)
		if err == nil {
			files[name] = content
		} else if !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	return files, nil
}

// CheckNames returns an error if one of the names that a release lists leads out of it.
func (e Entry) CheckNames(names []string) error {
	if i := slices.IndexFunc(names, leadsOut); i >= 0 {
		return fmt.Errorf("%s of %s lists %q, which is not a name inside the release", SumsFile, e.Version, names[i])
	}
	return nil
}

// leadsOut reports a name that on any system is not a file below its folder. A name that starts with
// a dot is refused too, since .git and .gitattributes would give orders to the consumer's git.
func leadsOut(name string) bool {
	isHidden := strings.HasPrefix(name, ".") || strings.Contains(name, "/.")
	return !fs.ValidPath(name) || !filepath.IsLocal(name) || strings.ContainsAny(name, `\:`) || isHidden
}

// PinnedBy returns the folder whose lock holds the release of a frozen spec, if one does.
func PinnedBy(specPath string) (dir string, ok bool) {
	releases := filepath.Join(filepath.Dir(specPath), "..")
	absolute, err := filepath.Abs(releases)
	if err != nil || filepath.Base(absolute) != ReleasesDir {
		return "", false
	}
	dir = filepath.Join(releases, "..")
	_, err = os.Stat(filepath.Join(dir, LockFile))
	return dir, err == nil && IsRelease(filepath.Dir(specPath))
}
