// Package release reads a contract's folder of releases, which package cut writes:
//
//	releases/index.json      the versions, with a checksum of each one's SHA256SUMS
//	releases/CHANGELOG.md
//	releases/1.0.0/          envgen.yaml, schema/, docs/, SHA256SUMS
//	releases/2.0.0/          the same, and for a major release MIGRATION.md and fixtures/
//	releases/latest/         a copy of the newest
package release

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/envgen/envgen/internal/release/frozen"
	"github.com/envgen/envgen/internal/system/textfile"
	"github.com/envgen/envgen/spec"
)

// Format is the version of the folder's layout.
const Format = 1

// The names in the folder of releases, and in each release.
const (
	IndexFile     = "index.json"
	ChangelogFile = "CHANGELOG.md"
	LatestDir     = "latest"
	MemoFile      = "MIGRATION.md"
	FixturesDir   = "fixtures"
)

// MaxIndexBytes is the size of the largest index that is read.
const MaxIndexBytes = 16 << 20

// ErrNone reports a contract that has no release.
var ErrNone = errors.New("no release yet")

// Index is the content of index.json.
type Index struct {
	Format   int    `json:"format"`
	Contract string `json:"contract"`
	Latest   string `json:"latest"`
	// Versions lists the releases, oldest first.
	Versions []frozen.Entry `json:"versions"`
}

// Folder is a contract's releases. It need not exist on disk.
type Folder struct {
	Dir string
	Index
	// pinned is set for a folder that envgen get has filled, which has no copy of the newest.
	pinned bool
	loaded map[string]*spec.Spec
}

// IsFrozen reports whether a spec is the copy in a release.
func IsFrozen(s *spec.Spec) bool {
	return filepath.Base(s.Path) == frozen.SpecFile && frozen.IsRelease(filepath.Dir(s.Path))
}

// Dir returns the folder that holds a spec's releases. Those of a frozen spec are its siblings.
func Dir(s *spec.Spec) string {
	if IsFrozen(s) {
		return filepath.Join(filepath.Dir(s.Path), "..")
	}
	return filepath.Join(filepath.Dir(s.Path), filepath.FromSlash(cmp.Or(s.Release.Dir, "releases")))
}

// Open reads the index of a spec's releases. In a consumer's folder, the lock stands in for the index.
func Open(s *spec.Spec) (*Folder, error) {
	f := &Folder{Dir: Dir(s), Index: Index{Format: Format, Contract: s.Name}, loaded: map[string]*spec.Spec{}}
	if s.Path == "" {
		return f, nil // A spec that is in no file has no releases beside it.
	}
	if dir, ok := frozen.PinnedBy(s.Path); ok {
		lock, err := frozen.ReadLock(dir, os.ReadFile)
		if err != nil {
			return nil, err
		}
		f.Versions = lock.Releases
		f.Latest = lock.Version
		f.pinned = true
		return f, nil
	}
	name := f.Path(IndexFile)
	text, err := textfile.ReadFile(name, MaxIndexBytes)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return f, nil
	} else if err != nil {
		return nil, err
	}
	const apart = `give this spec a folder of its own with "release: {dir: NAME}"`
	f.Index, err = ParseIndex(text)
	switch {
	case errors.Is(err, errNoIndex):
		return nil, fmt.Errorf("%s %w; %s", name, err, apart)
	case errors.Is(err, errDamaged):
		return nil, fmt.Errorf("%s %w; restore it from version control", name, err)
	case err != nil:
		return nil, fmt.Errorf("%s %w", name, err)
	case f.Contract != s.Name:
		return nil, fmt.Errorf("%s holds the releases of %q, not of %q; %s", f.Dir, f.Contract, s.Name, apart)
	}
	return f, nil
}

var (
	errNoIndex = errors.New("is not envgen's index of releases")
	errDamaged = errors.New("is damaged")
)

// ParseIndex reads an index. Its error goes behind the name of the file.
func ParseIndex(text []byte) (Index, error) {
	var index Index
	err := json.Unmarshal(text, &index)
	switch {
	case index.Format > Format:
		return index, fmt.Errorf("has format %d, and this envgen reads format %d; upgrade envgen", index.Format, Format)
	case err == nil && index.Format != Format:
		return index, errNoIndex
	case err == nil:
		err = frozen.CheckOrder(index.Versions)
	}
	if err != nil {
		return index, fmt.Errorf("%w (%w)", errDamaged, err)
	}
	return index, nil
}

// Newest loads the newest release of a spec. Without one, its error is ErrNone.
func Newest(s *spec.Spec) (*spec.Spec, error) {
	f, err := Open(s)
	if err != nil {
		return nil, err
	}
	if len(f.Versions) == 0 {
		return nil, fmt.Errorf("%s has %w in %s", s.Name, ErrNone, f.Dir)
	}
	return f.Load(f.Newest())
}

// Newest returns the highest released version, or "".
func (f *Folder) Newest() string {
	if len(f.Versions) == 0 {
		return ""
	}
	return f.Versions[len(f.Versions)-1].Version
}

// Has reports whether a version was released.
func (f *Folder) Has(version string) bool {
	return slices.ContainsFunc(f.Versions, func(e frozen.Entry) bool { return e.Version == version })
}

// Path returns the file's path for a slash path in the folder.
func (f *Folder) Path(elem ...string) string {
	return filepath.Join(f.Dir, filepath.FromSlash(filepath.Join(elem...)))
}

// Load reads a release's spec.
func (f *Folder) Load(version string) (*spec.Spec, error) {
	if s := f.loaded[version]; s != nil {
		return s, nil
	}
	name := f.Path(version, frozen.SpecFile)
	if _, err := os.Stat(name); err != nil {
		return nil, fmt.Errorf("release %s is damaged; restore it from version control: %w", version, err)
	}
	s, err := spec.Load(name)
	if err != nil {
		return nil, err
	}
	if s.Version != version {
		return nil, fmt.Errorf("%s says version %s; restore it from version control", name, s.Version)
	}
	f.loaded[version] = s
	return s, nil
}
