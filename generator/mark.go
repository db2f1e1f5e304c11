package generator

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// listingName is the file that carries the mark for its neighbours that cannot: model providers
// refuse a $comment in a schema.
const listingName = "generated.txt"

func appendToListing(listing []byte, name string) []byte {
	if listing == nil {
		listing = []byte("# " + mark + "\n")
	}
	return append(listing, name+"\n"...)
}

func hasMark(content []byte) bool {
	return bytes.Contains(content[:min(len(content), 300)], []byte(mark))
}

// markReader tells envgen's files from other people's. It remembers each folder's listing.
type markReader map[string][]string

func (m markReader) has(path string, content []byte) bool {
	if hasMark(content) {
		return true
	}
	dir := filepath.Dir(path)
	if _, read := m[dir]; !read {
		if listing, _ := os.ReadFile(filepath.Join(dir, listingName)); hasMark(listing) {
			m[dir] = strings.Split(string(withoutCRLF(listing)), "\n")
		}
	}
	return slices.Contains(m[dir], filepath.Base(path))
}
