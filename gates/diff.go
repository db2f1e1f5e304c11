package gates

import (
	"context"
	"fmt"
	"io/fs"

	"github.com/envgen/envgen/gates/internal/snapshot"
)

func diffMatchesClaims(_ context.Context, in input) []Check {
	field, diff := in.ClaimPath().String(), in.tree.diff
	if diff == nil {
		return []Check{{Item: field, Note: "nothing verified it: " + ErrNoRepository.Error()}}
	}
	var checks []Check
	claimed := map[string]bool{}
	for _, claim := range in.claims() {
		path, err := in.tree.entry(claim)
		if err != nil {
			checks = append(checks, Check{Item: claim, Note: err.Error()})
		} else if !claimed[path] {
			claimed[path] = true
			ok, note := judgeClaim(in, path)
			checks = append(checks, Check{Item: path, OK: ok, Note: note})
		}
	}
	for _, path := range in.tree.phase.changedIn(diff) {
		if !claimed[path] {
			checks = append(checks, Check{Item: path, Note: fmt.Sprintf("%s, but not in %s", whatChanged(diff.Find(path)), field)})
		}
	}
	if len(checks) == 0 {
		return []Check{{Item: field, OK: true, Note: "git agrees nothing changed"}}
	}
	return checks
}

func judgeClaim(in input, path string) (ok bool, note string) {
	change := in.tree.diff.Find(path)
	switch {
	case change == nil:
	case change.Special:
		return false, noteSpecial
	case change.Author != "gate":
		return true, whatChanged(change)
	}
	how, ignored := in.tree.diff.Ignored(path)
	if how != "" {
		return true, fmt.Sprintf("git-ignored, and %s after the snapshot", how)
	}

	note = "claimed, but unchanged since the phase began"
	if ignored {
		note = "git-ignored, and not written after the snapshot"
	} else if change != nil {
		note = "claimed, but only a gate's own command changed it"
	}
	info, err := in.tree.Root.Lstat(path)
	if err == nil && info.Mode()&fs.ModeSymlink != 0 && !in.AllowUnchanged {
		return false, note
	}
	file, info, err := in.tree.open(path)
	if err != nil {
		return false, fmt.Sprintf("claimed, but no change to it was found, and the path %s", asPredicate(err))
	}
	file.Close()
	switch {
	case info.IsDir():
		return false, "a folder is no claim for the files in it; name each file"
	case in.AllowUnchanged && ignored:
		return true, "git-ignored and unchanged, but it exists"
	case in.AllowUnchanged:
		return true, "unchanged, but it exists"
	}
	return false, note
}

func asPredicate(err error) string {
	if err == errOutside { //nolint:errorlint // It is never wrapped.
		return err.Error()
	}
	return "is " + err.Error()
}

// whatChanged puts a change into a few words.
func whatChanged(change *snapshot.Change) string {
	return change.Describe()
}
