package activity

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/envgen/envgen/internal/state"
	"github.com/envgen/envgen/internal/system/atomicfile"
)

// A deleted file has no time of its own, and its folder's time is that of the folder's last change
// only. So each tool event also lists those of a few hundred folders that have changed since the
// event before. The first listing that lacks a file dates its deletion.

const (
	// maxWatched keeps a tool event quick, however large the worktree is.
	maxWatched = 200
	// maxListed is how many names one event lists.
	maxListed = 2000

	watchedName = "folders"
)

// Listing is what a folder held at an event.
type Listing struct {
	Folder string `json:"folder"`
	// Changed is when the folder had last changed.
	Changed time.Time `json:"changed"`
	Names   []string  `json:"names"`
}

var (
	// The deletion of a test matters most, so folders that may hold tests are watched first.
	testFolder = regexp.MustCompile(`(?i)test|spec|e2e`)
	// The folders of tools and dependencies are large, and hold nothing that a gate judges.
	toolFolder = regexp.MustCompile(`^(\..*|node_modules|__pycache__|venv|vendor|target|build|dist)$`)
)

// watchFolders chooses the folders to watch, from the top down.
func watchFolders(entry state.Entry, dir string) error {
	var watched, ofTests []string
	others := []string{dir}
	for len(watched) < maxWatched && len(ofTests)+len(others) > 0 {
		queue := &others
		if len(ofTests) > 0 {
			queue = &ofTests
		}
		folder := (*queue)[0]
		*queue = (*queue)[1:]
		watched = append(watched, folder)
		listed, _ := os.ReadDir(folder) // A folder that cannot be read has nothing to watch.
		for _, item := range listed {
			path := filepath.Join(folder, item.Name())
			switch {
			case !item.IsDir() || toolFolder.MatchString(item.Name()):
			case testFolder.MatchString(path[len(dir):]):
				ofTests = append(ofTests, path)
			default:
				others = append(others, path)
			}
		}
	}
	if err := entry.Create(); err != nil {
		return err
	}
	return atomicfile.Write(entry.Path(watchedName), []byte(strings.Join(watched, "\x00")), 0o600)
}

// listChanged lists the watched folders that have changed since a time.
func listChanged(entry state.Entry, since time.Time) (listings []Listing) {
	watched, err := os.ReadFile(entry.Path(watchedName))
	if err != nil {
		return nil
	}
	if chosen, err := os.Stat(entry.Path(watchedName)); err == nil && chosen.ModTime().After(since) {
		since = chosen.ModTime() // What changed before the turn is of no account.
	}
	room := maxListed
	for folder := range strings.SplitSeq(string(watched), "\x00") {
		info, err := os.Stat(folder)
		if err != nil || info.ModTime().Before(since) {
			continue
		}
		// A listing that lacks names would call them deleted, so a folder is listed whole or not at all.
		listed, err := os.ReadDir(folder)
		if err != nil || len(listed) > room {
			continue
		}
		listing := Listing{Folder: folder, Changed: info.ModTime()}
		for _, item := range listed {
			listing.Names = append(listing.Names, strings.ToValidUTF8(item.Name(), "\uFFFD"))
		}
		listings = append(listings, listing)
		room -= len(listed)
	}
	return listings
}

// listingsByFolder has each folder's listings since a time, oldest first.
type listingsByFolder map[string][]Listing

func (h History) listingsSince(since time.Time) listingsByFolder {
	all := listingsByFolder{}
	for _, event := range h {
		for _, listing := range event.Listings {
			if !event.At.Before(since) {
				all[listing.Folder] = append(all[listing.Folder], listing)
			}
		}
	}
	return all
}

// deletion returns the time by which a path was gone for good, if a listing shows it. Between the
// deletion and that time the agent neither started nor ended a tool call.
func (all listingsByFolder) deletion(path string) (gone time.Time, isKnown bool) {
	// The file may have gone with a folder above it.
	for ; filepath.Dir(path) != path; path = filepath.Dir(path) {
		name := strings.ToValidUTF8(filepath.Base(path), "\uFFFD")
		for _, listing := range slices.Backward(all[filepath.Dir(path)]) {
			if slices.Contains(listing.Names, name) {
				break
			}
			if !isKnown || listing.Changed.Before(gone) {
				gone = listing.Changed
				isKnown = true
			}
		}
	}
	return gone, isKnown
}
