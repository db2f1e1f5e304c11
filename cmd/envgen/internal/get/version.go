package get

import (
	"fmt"
	"slices"
	"strings"

	"golang.org/x/mod/semver"

	"github.com/envgen/envgen/internal/release"
	"github.com/envgen/envgen/internal/release/frozen"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

func (r Request) chooseVersion(index release.Index, old *frozen.Lock) (string, error) {
	wanted := strings.TrimPrefix(r.Version, "v")
	switch {
	case wanted != "":
	case r.Update && old != nil:
		// An update never goes back, as from a pre-release to an earlier release.
		wanted = newest(index, shape.Series(old.Version))
		if frozen.Compare(wanted, old.Version) < 0 {
			wanted = old.Version
		}
	case r.Source == "":
		wanted = old.Version
	}
	if version := newest(index, wanted); version != "" {
		return version, nil
	}
	if len(index.Versions) == 0 {
		return "", fmt.Errorf("%s has no release yet", index.Contract)
	}
	const mostListed = 20
	var versions []string
	for _, entry := range index.Versions[max(len(index.Versions)-mostListed, 0):] {
		versions = append(versions, entry.Version)
	}
	return "", fmt.Errorf("%s has no version %s; its newest releases are %s", index.Contract, wanted, strings.Join(versions, ", "))
}

// newest returns the highest release that is a version, or starts with its numbers, or "". An empty
// version stands for any. A pre-release counts only where there is no other.
func newest(index release.Index, version string) string {
	found := ""
	for _, entry := range slices.Backward(index.Versions) {
		if version != "" && entry.Version != version && !strings.HasPrefix(entry.Version, version+".") {
			continue
		}
		if entry.Version == version || semver.Prerelease("v"+entry.Version) == "" {
			return entry.Version
		}
		if found == "" {
			found = entry.Version
		}
	}
	return found
}
