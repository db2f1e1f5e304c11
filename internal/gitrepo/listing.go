package gitrepo

import (
	"fmt"
	"strconv"
	"strings"
)

// The bits of an entry's flags that matter here.
const (
	flagIntentToAdd  = 1 << 29
	flagSkipWorktree = 1 << 30
)

// parseIndexListing reads what git ls-files -z --stage --debug prints for each entry:
//
//	100644 <id> 0<TAB><path><NUL>  ctime: 1:2
//	  mtime: 3:4
//	  dev: 5<TAB>ino: 6
//	  uid: 7<TAB>gid: 8
//	  size: 9<TAB>flags: 0
func parseIndexListing(text string) ([]Entry, error) {
	entries := make([]Entry, 0, strings.Count(text, "\x00"))
	for r := (listingReader{rest: text}); r.rest != ""; {
		start := r.rest
		var entry Entry
		entry.Mode = uint32(r.number("", ' ', 8))
		entry.ID = r.until(' ')
		stage := r.number("", '\t', 10)
		entry.Path = r.until(0)
		entry.CTime = r.number("  ctime: ", ':', 10)*1e9 + r.number("", '\n', 10)
		entry.MTime = r.number("  mtime: ", ':', 10)*1e9 + r.number("", '\n', 10)
		r.until('\t')
		entry.Inode = uint32(r.number("ino: ", '\n', 10))
		r.until('\n')
		entry.Size = uint32(r.number("  size: ", '\t', 10))
		flags := r.number("flags: ", '\n', 16)
		if r.failed {
			return nil, fmt.Errorf("git ls-files printed %.200q", start)
		}
		entry.SkipWorktree = flags&flagSkipWorktree != 0
		if flags&flagIntentToAdd != 0 {
			entry.Version = Version{}
		}
		entries = AppendEntry(entries, entry, int(stage))
	}
	return entries, nil
}

type listingReader struct {
	rest   string
	failed bool
}

func (r *listingReader) until(end byte) string {
	i := strings.IndexByte(r.rest, end)
	if i < 0 {
		r.failed = true
		return ""
	}
	text := r.rest[:i]
	r.rest = r.rest[i+1:]
	return text
}

func (r *listingReader) number(label string, end byte, base int) int64 {
	var labelled bool
	r.rest, labelled = strings.CutPrefix(r.rest, label)
	n, err := strconv.ParseInt(r.until(end), base, 64)
	r.failed = r.failed || !labelled || err != nil
	return n
}
