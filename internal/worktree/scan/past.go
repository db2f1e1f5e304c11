package scan

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/envgen/envgen/internal/git/gitrepo"
)

// Past is the state of a repository's history at the snapshot.
type Past struct {
	// RefsPart lists what all the refs pointed at.
	RefsPart  string
	Mark      LogMark
	Operation gitrepo.Operation
	Stashes   []gitrepo.Move
}

// lastFetch stands in the list of refs for each commit that the last fetch brought.
const lastFetch = "FETCH_HEAD"

// readPast notes what a later comparison needs to tell which commits were there.
func readPast(ctx context.Context, r *Repo, store parts) (past Past, err error) {
	refs, err := r.Git.Refs(ctx)
	if err != nil {
		return past, err
	}
	moves, err := r.Git.HeadLog(ctx)
	if err != nil {
		return past, err
	}
	past.Mark = MarkOf(moves)
	past.Operation = r.Unfinished()
	if refs[gitrepo.StashRef] != "" {
		if past.Stashes, err = r.Git.Stashes(ctx); err != nil {
			return past, err
		}
	}
	for i, id := range r.Fetched() {
		refs[lastFetch+strconv.Itoa(i)] = id
	}
	var text []byte
	for _, name := range slices.Sorted(maps.Keys(refs)) {
		text = fmt.Appendf(text, "%s %s\n", refs[name], name)
	}
	past.RefsPart, err = store.write(text)
	return past, err
}

// Refs returns what each ref of a repository pointed at, and what its last fetch had brought.
func (m *Manifest) Refs(past Past) (map[string]string, error) {
	text, err := m.parts.read(past.RefsPart)
	refs := map[string]string{}
	for line := range strings.Lines(text) {
		id, name, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		refs[name] = id
	}
	return refs, err
}

// LogMark is the end of HEAD's reflog at the snapshot. It is not a position, because a gc drops old entries.
type LogMark struct {
	Last gitrepo.Move
	// Count is how often the log had that very entry.
	Count int
}

// MarkOf returns the mark of a reflog's end.
func MarkOf(moves []gitrepo.Move) (mark LogMark) {
	for _, move := range moves {
		if move == moves[len(moves)-1] {
			mark = LogMark{move, mark.Count + 1}
		}
	}
	return mark
}

// After returns the entries of a reflog that follow the mark.
func (m LogMark) After(moves []gitrepo.Move) []gitrepo.Move {
	var from, seen int
	for i, move := range moves {
		if move == m.Last && seen < m.Count {
			from = i + 1
			seen++
		}
	}
	return moves[from:]
}

// reflogRetention is for how long a gc keeps every entry of a reflog, unless git's settings say otherwise.
const reflogRetention = 30 * 24 * time.Hour

// WasErased reports whether a reflog has lost the marked entry sooner than a gc would drop it.
func (m LogMark) WasErased(moves []gitrepo.Move) bool {
	return time.Since(m.Last.Time()) < reflogRetention && !slices.Contains(moves, m.Last)
}
