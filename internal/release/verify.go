package release

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/envgen/envgen/spec"
)

// Files maps slash paths in a release to their content.
type Files map[string][]byte

// Sum returns the SHA-256 of a file with its line ends as LF, so that a checkout's CRLF is no change.
func Sum(content []byte) string {
	sum := sha256.Sum256(UnixLines(content))
	return hex.EncodeToString(sum[:])
}

// UnixLines returns text with LF for each CRLF.
func UnixLines(text []byte) []byte { return bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")) }

// Sums returns the SHA256SUMS of the other files, as sha256sum writes and checks it.
func (files Files) Sums() []byte {
	var sums []byte
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if name != SumsFile {
			sums = fmt.Appendf(sums, "%s  %s\n", Sum(files[name]), name)
		}
	}
	return sums
}

// Listed returns the names in the files' SHA256SUMS.
func (files Files) Listed() (names []string) {
	for line := range strings.Lines(string(files[SumsFile])) {
		_, name, _ := strings.Cut(strings.TrimRight(line, "\r\n"), "  ")
		names = append(names, name)
	}
	return names
}

// Advice goes with a list of faults.
const Advice = "A released version is never rewritten. Restore these files from version control, and release the change as a new version."

// Fault is a released file that is not as it was released.
type Fault struct {
	Path    string `json:"path"`
	Message string `json:"message"`
}

func (f Fault) String() string { return f.Path + " " + f.Message }

// Verify checks every release of a spec against its checksums.
func Verify(s *spec.Spec) ([]Fault, error) {
	f, err := Open(s)
	if err != nil {
		return nil, err
	}
	return f.Verify()
}

// Verify checks each release and the copy of the newest against the index, and the index against the folder.
func (f *Folder) Verify() (faults []Fault, err error) {
	check := func(dir string, entry Entry) {
		files, readErr := f.Read(dir)
		err = errors.Join(err, readErr)
		for _, fault := range entry.Check(files) {
			faults = append(faults, Fault{f.Path(dir, fault.Path), fault.Message})
		}
	}
	for _, entry := range f.Versions {
		if check(entry.Version, entry); entry.Version == f.Newest() {
			check(LatestDir, entry)
		}
	}
	if f.Latest != f.Newest() {
		faults = append(faults, Fault{f.Path(IndexFile), fmt.Sprintf("gives %q as the latest release, but its newest is %q", f.Latest, f.Newest())})
	}
	// A folder of the same name may hold other things, so only what looks like a release counts.
	entries, _ := os.ReadDir(f.Dir)
	for _, entry := range entries {
		name := entry.Name()
		if !f.Has(name) && name != LatestDir && !isLitter(name) && exists(f.Path(name, SumsFile)) && exists(f.Path(name, SpecFile)) {
			faults = append(faults, Fault{f.Path(name), "is a release that " + IndexFile + " does not list"})
		}
	}
	return faults, err
}

// Check compares the files of a release with what was released. The faults' paths are within the release.
func (e Entry) Check(files Files) (faults []Fault) {
	sums, ok := files[SumsFile]
	switch {
	case len(files) == 0:
		return []Fault{{"", "is missing, though " + e.Version + " was released"}}
	case !ok:
		return []Fault{{SumsFile, "was deleted after " + e.Version + " was released"}}
	case Sum(sums) != e.SHA256:
		return []Fault{{SumsFile, "is not the one that " + IndexFile + " records for " + e.Version}}
	}
	listed := map[string]bool{SumsFile: true}
	for line := range strings.Lines(string(UnixLines(sums))) {
		sum, name, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "  ")
		listed[name] = true
		if content, ok := files[name]; !ok {
			faults = append(faults, Fault{name, "was deleted after " + e.Version + " was released"})
		} else if Sum(content) != sum {
			faults = append(faults, Fault{name, "was changed after " + e.Version + " was released"})
		}
	}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if !listed[name] && !isLitter(name[strings.LastIndex(name, "/")+1:]) {
			faults = append(faults, Fault{name, "was added after " + e.Version + " was released"})
		}
	}
	return faults
}

// Read returns the files below a slash path in the folder, and none if it is not there.
func (f *Folder) Read(dir string) (Files, error) {
	files, root := Files{}, os.DirFS(f.Path(dir))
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

// isLitter recognises what file managers and editors leave behind.
func isLitter(name string) bool {
	return strings.HasPrefix(name, ".") || name == "Thumbs.db" || name == "desktop.ini"
}

func exists(name string) bool {
	_, err := os.Lstat(name)
	return err == nil
}
