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

	"golang.org/x/mod/semver"

	"github.com/envgen/envgen/internal/system/textfile"
	"github.com/envgen/envgen/runtime/envelope/shape"
	"github.com/envgen/envgen/spec"
)

// Format is the version of the folder's layout.
const Format = 1

// The names in the folder of releases, and in each release.
const (
	IndexFile     = "index.json"
	ChangelogFile = "CHANGELOG.md"
	LatestDir     = "latest"
	SpecFile      = "envgen.yaml"
	SumsFile      = "SHA256SUMS"
	MemoFile      = "MIGRATION.md"
	FixturesDir   = "fixtures"
)

const maxIndexBytes = 16 << 20

// ErrNone reports a contract that has no release.
var ErrNone = errors.New("no release yet")

// Index is the content of index.json.
type Index struct {
	Format   int    `json:"format"`
	Contract string `json:"contract"`
	Latest   string `json:"latest"`
	// Versions lists the releases, oldest first.
	Versions []Entry `json:"versions"`
}

// Entry is one release.
type Entry struct {
	Version string `json:"version"`
	Date    string `json:"date"`
	// SHA256 is the checksum of the release's SHA256SUMS.
	SHA256 string `json:"sha256"`
}

// Folder is a contract's releases. It need not exist on disk.
type Folder struct {
	Dir string
	Index
	loaded map[string]*spec.Spec
}

// Dir returns the folder that holds a spec's releases.
func Dir(s *spec.Spec) string {
	return filepath.Join(filepath.Dir(s.Path), filepath.FromSlash(cmp.Or(s.Release.Dir, "releases")))
}

// Open reads the index of a spec's releases.
func Open(s *spec.Spec) (*Folder, error) {
	f := &Folder{Dir: Dir(s), Index: Index{Format: Format, Contract: s.Name}, loaded: map[string]*spec.Spec{}}
	name := f.Path(IndexFile)
	text, err := textfile.ReadFile(name, maxIndexBytes)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return f, nil
	} else if err != nil {
		return nil, err
	}
	f.Index = Index{}
	err = json.Unmarshal(text, &f.Index)
	const apart = `give this spec a folder of its own with "release: {dir: NAME}"`
	switch {
	case f.Format > Format:
		return nil, fmt.Errorf("%s has format %d, and this envgen reads format %d; upgrade envgen", name, f.Format, Format)
	case err != nil:
		return nil, fmt.Errorf("%s is damaged (%w); restore it from version control", name, err)
	case f.Format != Format:
		return nil, fmt.Errorf("%s is not envgen's index of releases; %s", name, apart)
	case f.Contract != s.Name:
		return nil, fmt.Errorf("%s holds the releases of %q, not of %q; %s", f.Dir, f.Contract, s.Name, apart)
	}
	for i, entry := range f.Versions {
		if _, ok := shape.StampMajor(entry.Version); !ok || i > 0 && Compare(f.Versions[i-1].Version, entry.Version) >= 0 {
			return nil, fmt.Errorf("%s is damaged (%q is out of order or not a version); restore it from version control", name, entry.Version)
		}
	}
	return f, nil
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
	return slices.ContainsFunc(f.Versions, func(e Entry) bool { return e.Version == version })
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
	name := f.Path(version, SpecFile)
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

// Compare orders two versions as semantic versioning does.
func Compare(a, b string) int { return semver.Compare("v"+a, "v"+b) }
