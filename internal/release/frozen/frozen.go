// Package frozen knows a release as files: its checksums, the lock that pins it in a consumer's folder,
// and whether a path lies in one. It reads no spec, so the spec loader can use it.
package frozen

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"
	"strings"

	"golang.org/x/mod/semver"
)

// The files that every release has.
const (
	SpecFile = "envgen.yaml"
	SumsFile = "SHA256SUMS"
)

// Entry is one release.
type Entry struct {
	Version string `json:"version"`
	Date    string `json:"date"`
	// SHA256 is the checksum of the release's SHA256SUMS.
	SHA256 string `json:"sha256"`
}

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

// Fault is a released file that is not as it was released.
type Fault struct {
	Path    string `json:"path"`
	Message string `json:"message"`
}

func (f Fault) String() string { return f.Path + " " + f.Message }

// Check compares the files of a release with what was released. The faults' paths are within the release.
func (e Entry) Check(files Files) (faults []Fault) {
	sums, ok := files[SumsFile]
	switch {
	case len(files) == 0:
		return []Fault{{"", "is missing, though " + e.Version + " was released"}}
	case !ok:
		return []Fault{{SumsFile, "was deleted after " + e.Version + " was released"}}
	case Sum(sums) != e.SHA256:
		return []Fault{{SumsFile, "is not the one that is recorded for " + e.Version}}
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
		if !listed[name] && !IsLitter(name[strings.LastIndex(name, "/")+1:]) {
			faults = append(faults, Fault{name, "was added after " + e.Version + " was released"})
		}
	}
	return faults
}

// IsLitter recognises what file managers and editors leave behind.
func IsLitter(name string) bool {
	return strings.HasPrefix(name, ".") || name == "Thumbs.db" || name == "desktop.ini"
}

// Compare orders two versions as semantic versioning does.
func Compare(a, b string) int { return semver.Compare("v"+a, "v"+b) }
