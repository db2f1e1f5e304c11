package gates

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/envgen/envgen/gates/internal/lookup"
	"github.com/envgen/envgen/internal/evidence"
	"github.com/envgen/envgen/internal/worktree/change"
	"github.com/envgen/envgen/runtime/envelope"
)

// diffMatchesClaims passes if the envelope names exactly the files that the agent changed.
func diffMatchesClaims(_ context.Context, tree *Worktree, _ *envelope.Document) ([]Check, error) {
	field := tree.config.Field().String()
	var checks []Check
	claimed := map[string]bool{}
	didWork := false
	for _, claim := range tree.Claims() {
		path, err := tree.paths().Entry(claim)
		if err != nil {
			checks = append(checks, evidence.Fail(claim, err.Error()))
		} else if !claimed[path] {
			claimed[path] = true
			checks = append(checks, judgeClaim(tree, path))
			// What an interrupted turn changed may be the agent's, and the agent says that it is.
			file, changed := tree.change.Find(path)
			didWork = didWork || changed && file.Author == change.Unknown
		}
	}
	for _, file := range tree.agentsWork() {
		didWork = true
		if !claimed[file.Path] {
			checks = append(checks, evidence.Fail(file.Path, fmt.Sprintf("%s, but not in %s", file.Describe(), field)))
		}
	}
	switch {
	case !didWork && tree.config.Gate.RequireChange:
		checks = append(checks, evidence.Fail(field, "the agent changed no file, and this phase requires a change"))
	case len(checks) == 0:
		checks = append(checks, evidence.Pass(field, "git agrees nothing changed"))
	}
	return checks, nil
}

// undoneClaims fails the claimed changes that a gate's command has undone.
func undoneClaims(tree *Worktree, undone []string) (checks []Check) {
	const note = "claimed, but a gate's command undid the change; if the file is generated, change its source"
	for _, path := range tree.claimedPaths() {
		if slices.Contains(undone, path) {
			checks = append(checks, evidence.Fail(path, note))
		}
	}
	return checks
}

// byAuthor ends the note on a claimed change that may not be the agent's own.
var byAuthor = map[change.Author]string{
	change.OthersCommits: " by other people's commits",
	change.Unknown:       " before the last prompt, by the agent or a person",
	change.OtherPhase:    " while another phase was running",
}

func judgeClaim(tree *Worktree, path string) Check {
	file, changed := tree.change.Find(path)
	switch {
	case !changed:
	case file.Special:
		return evidence.Fail(path, lookup.ErrSpecial.Error())
	case file.Author != change.GateCommand:
		return evidence.Pass(path, file.Describe()+byAuthor[file.Author])
	}
	how, ignored := tree.change.Ignored(path)
	if how != "" && !changed {
		return evidence.Pass(path, fmt.Sprintf("git-ignored, and %s after the snapshot", how))
	}

	note := "claimed, but unchanged since the phase began"
	if changed {
		note = "claimed, but only a gate's own command changed it"
	} else if ignored {
		note = "git-ignored, and not written after the snapshot"
	}
	mayBeUnchanged := tree.config.Gate.AllowUnchanged
	if info, err := tree.Root.Lstat(path); err == nil && info.Mode()&fs.ModeSymlink != 0 && !mayBeUnchanged {
		return evidence.Fail(path, note)
	}
	opened, info, err := tree.Open(path)
	if err != nil {
		return evidence.Fail(path, "claimed, but no change to it was found, and the path "+asPredicate(err))
	}
	opened.Close()
	switch {
	case info.IsDir():
		return evidence.Fail(path, "a folder is no claim for the files in it; name each file")
	case mayBeUnchanged && ignored:
		return evidence.Pass(path, "git-ignored and unchanged, but it exists")
	case mayBeUnchanged:
		return evidence.Pass(path, "unchanged, but it exists")
	}
	return evidence.Fail(path, note)
}

func asPredicate(err error) string {
	if errors.Is(err, lookup.ErrOutside) {
		return err.Error()
	}
	return "is " + err.Error()
}
