package author

import (
	"context"
	"maps"
	"slices"

	"github.com/envgen/envgen/internal/git/gitrepo"
)

// Trying to find where a renamed file went costs a merge. These bound the trials for one file among
// those that kept its name, and the trials for all files among the rest.
const (
	maxNamesakeTrials = 4
	maxRenameTrials   = 200
)

// followRenames tries each file that one side added as the new name of a file that it deleted. The
// guess is right if merging under that name gives what the index now has.
func (m *merger) followRenames(
	ctx context.Context, unmatched map[string]*arrival, ours, theirs map[string]gitrepo.Delta,
) {
	addedByUs := m.renameTargets(ours)
	addedByThem := m.renameTargets(theirs)
	trials := 0
	for _, from := range slices.Sorted(maps.Keys(unmatched)) {
		delta := theirs[from]
		added := addedByUs
		if delta.To.Mode == 0 {
			added = addedByThem
		}
		wentTo := func(to string) bool {
			moved := *unmatched[from]
			renamed := gitrepo.Delta{From: delta.From, To: theirs[to].To}
			if delta.To.Mode != 0 {
				moved = *m.asSnapshot(ctx, to)
				renamed = delta
			}
			m.mergeInto(ctx, to, &moved, renamed)
			if moved.conflict || moved.inHead.Version != m.indexVersion(to) {
				return false
			}
			m.arrivals[to] = &moved
			m.arrivals[from] = &arrival{versions: []gitrepo.Version{{}}}
			return true
		}
		if slices.ContainsFunc(added.namesakes(from), wentTo) {
			continue
		}
		for _, to := range added.all {
			trials++
			if trials > maxRenameTrials || wentTo(to) {
				break
			}
		}
	}
}

// targets are the paths that files may have been renamed to.
type targets struct {
	all []string
	// byEnding has the paths under each of their endings: a/b is under a/b and under b.
	byEnding map[string][]string
}

// renameTargets returns the files that one side added, and to which git's merge did more than add them.
func (m *merger) renameTargets(side map[string]gitrepo.Delta) targets {
	t := targets{byEnding: map[string][]string{}}
	for _, path := range slices.Sorted(maps.Keys(side)) {
		if side[path].From.Mode == 0 && side[path].To != m.indexVersion(path) {
			t.all = append(t.all, path)
			for _, ending := range endings(path) {
				t.byEnding[ending] = append(t.byEnding[ending], path)
			}
		}
	}
	return t
}

// namesakes returns the targets that end most like a path, as those of a moved folder do.
func (t targets) namesakes(path string) []string {
	for _, ending := range endings(path) {
		if alike := t.byEnding[ending]; len(alike) > 0 {
			return alike[:min(len(alike), maxNamesakeTrials)]
		}
	}
	return nil
}

// endings returns a path, and then what is left of it without each of its folders in turn.
func endings(path string) []string {
	all := []string{path}
	for i := range len(path) {
		if path[i] == '/' {
			all = append(all, path[i+1:])
		}
	}
	return all
}
