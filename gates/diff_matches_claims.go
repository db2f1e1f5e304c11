package gates

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/envgen/envgen/gates/internal/lookup"
	"github.com/envgen/envgen/internal/evidence"
	"github.com/envgen/envgen/internal/worktree/change"
	"github.com/envgen/envgen/runtime/envelope"
)

// diffMatchesClaims passes if the envelope names exactly the files that the agent changed.
func diffMatchesClaims(_ context.Context, tree *Worktree, _ *envelope.Document) ([]Check, error) {
	var checks []Check
	claimed := map[string]bool{}
	for _, claim := range tree.Claims() {
		path, err := tree.paths().Entry(claim)
		if err != nil {
			checks = append(checks, evidence.Fail(claim, err.Error()))
		} else if !claimed[path] {
			claimed[path] = true
			checks = append(checks, judgeClaim(tree, path))
		}
	}
	checks = append(checks, judgeUnclaimed(tree, claimed)...)

	field := tree.config.Field().String()
	lacksChange := tree.config.Gate.RequireChange && len(tree.agentsWork()) == 0
	switch {
	case lacksChange && len(tree.workOf(change.Unknown)) > 0:
		checks = append(checks, evidence.Warn(field, "this phase requires a change, and none is known to be the agent's"))
	case lacksChange:
		checks = append(checks, evidence.Fail(field, "the agent changed no file, and this phase requires a change"))
	case len(checks) == 0 && len(tree.workOf(change.Other)) > 0:
		checks = append(checks, evidence.Pass(field, "the agent changed nothing; somebody else did"))
	case len(checks) == 0:
		checks = append(checks, evidence.Pass(field, "git agrees nothing changed"))
	}
	return checks, nil
}

// judgeUnclaimed looks at the changes that the envelope leaves out. Open work need not be claimed
// again, and other people's changes need no claim.
func judgeUnclaimed(tree *Worktree, claimed map[string]bool) []Check {
	field := tree.config.Field().String()
	var checks []Check
	var agents, unknown []string
	kind := tree.config.Kind
	claimsSuccess := kind.SelfReport == nil || kind.SelfReport.Holds(kind.Type, tree.document)
	for _, file := range slices.Concat(tree.agentsWork(), tree.workOf(change.Unknown)) {
		switch {
		case claimed[file.Path]:
		case file.Open:
			checks = append(checks, evidence.Pass(file.Path, file.Describe()+"; open work from an earlier turn"))
		case file.Author == change.Unknown:
			unknown = append(unknown, file.Path)
		case tree.config.WarnsOfUnclaimed() && !claimsSuccess:
			// The list of work that is not finished misleads nobody.
			checks = append(checks, evidence.Pass(file.Path, file.Describe()+"; the envelope claims no success"))
		case tree.config.WarnsOfUnclaimed():
			agents = append(agents, file.Path)
		default:
			checks = append(checks, evidence.Fail(file.Path, fmt.Sprintf("%s, but not in %s", file.Describe(), field)))
		}
	}
	if agents != nil {
		checks = append(checks, evidence.Warn(field, leftOut(agents, "that the agent changed")))
	}
	if unknown != nil {
		checks = append(checks, evidence.Warn(field, leftOut(unknown, "that the agent or somebody else changed")))
	}
	return checks
}

// A warning's first line has namedInLine paths, and the lines below it have up to namedInAll.
const (
	namedInLine = 3
	namedInAll  = 200
)

// leftOut words one warning of all the paths that are missing from the list.
func leftOut(paths []string, whose string) string {
	switch {
	case len(paths) == 1:
		return fmt.Sprintf("leaves out a file %s: %s", whose, paths[0])
	case len(paths) <= namedInLine:
		return fmt.Sprintf("leaves out %d files %s: %s", len(paths), whose, strings.Join(paths, ", "))
	}
	return fmt.Sprintf("leaves out %d files %s: %s and %d more\n%s", len(paths), whose,
		strings.Join(paths[:namedInLine], ", "), len(paths)-namedInLine,
		strings.Join(paths[namedInLine:min(len(paths), namedInAll)], "\n"))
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

func judgeClaim(tree *Worktree, path string) Check {
	file, changed := tree.change.Find(path)
	switch {
	case !changed:
	case file.Special:
		return evidence.Fail(path, lookup.ErrSpecial.Error())
	case file.Open && file.How == "" && !file.Staged && !file.Committed:
		return evidence.Pass(path, "put back as it was before the open work")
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
	info, err := tree.Root.Lstat(path)
	isLink := err == nil && info.Mode()&fs.ModeSymlink != 0
	if isLink && !mayBeUnchanged {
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
