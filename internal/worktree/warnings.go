package worktree

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/envgen/envgen/internal/worktree/change"
	"github.com/envgen/envgen/internal/worktree/disk"
	"github.com/envgen/envgen/internal/worktree/pattern"
	"github.com/envgen/envgen/internal/worktree/restore"
	"github.com/envgen/envgen/internal/worktree/scan"
	"github.com/envgen/envgen/runtime/trace"
)

// Warning is something that a person should know of, though it fails nothing.
type Warning = trace.Warning

// maxAlike is how many warnings of one cause name their path. A warning with a kept copy always does.
const maxAlike = 200

// warnings gathers the warnings of one inspection.
type warnings struct {
	list []Warning
	// alike counts the warnings of each cause.
	alike map[string]int
}

func (w *warnings) add(warning Warning) {
	if w.alike == nil {
		w.alike = map[string]int{}
	}
	if warning.Kept == "" {
		w.alike[warning.Cause]++
	}
	if warning.Kept != "" || w.alike[warning.Cause] <= maxAlike {
		w.list = append(w.list, warning)
	}
}

func (w *warnings) sorted() []Warning {
	all := append([]Warning{}, w.list...)
	slices.SortStableFunc(all, func(a, b Warning) int { return strings.Compare(a.Path, b.Path) })
	for _, cause := range slices.Sorted(maps.Keys(w.alike)) {
		if more := w.alike[cause] - maxAlike; more > 0 {
			all = append(all, Warning{Path: ".", Note: fmt.Sprintf("%d more files %s", more, cause)})
		}
	}
	return all
}

// byWhom says of a change that is not the agent's who made it.
var byWhom = map[change.Author]string{
	change.OthersCommits: "by other people's commits, which a merge, a pull or a rebase brought in",
	change.GateCommand:   "by a gate's command",
	change.Unknown:       "by the agent or by somebody else",
	change.Other:         "by somebody else",
	change.OtherPhase:    "while another phase that may write it ran in this worktree",
}

// describe says what was done to a file, and by whom unless that was the agent in this turn.
func describe(changed *scan.Change) string {
	words := []string{changed.Describe()}
	if who := byWhom[changed.Author]; who != "" {
		words = append(words, who)
	}
	if changed.Open && changed.InTurn == nil {
		words = append(words, "in an earlier turn")
	}
	return strings.Join(words, " ")
}

const (
	causeOutside = "outside the boundary were changed "
	causeWatched = "that decide how an agent is judged have changed"
	noteWatched  = "; it decides how an agent is judged, so look at the change"
)

// addChanges adds the warnings that follow from an enforcement's latest comparison, apart from its breaches.
func (w *warnings) addChanges(e *enforcement) {
	latest := e.latest
	isUntold := func(path string) bool { return e.found[path] == nil && !latest.Snapshot.Excludes(path) }
	shared := 0
	for _, changed := range latest.Changes() {
		path := changed.Path
		if !isUntold(path) || changed.IsUndone() {
			continue
		}
		ruled := e.rules.onChange(latest, changed)
		note := describe(changed) + "; " + ruled.rule + ", but it was left as it is"
		switch {
		case latest.Guard.Watches(path):
			w.add(Warning{Path: path, Note: describe(changed) + noteWatched, Cause: causeWatched})
		case changed.Author == change.Other:
			// The boundary is the agent's. Only a change to what is protected matters whoever made it.
			if ruled.protection >= pattern.Swept {
				w.add(Warning{Path: path, Note: note, Cause: "that are protected were changed by somebody else"})
			}
		case ruled.rule != "" && changed.Author != change.GateCommand:
			w.add(Warning{Path: path, Note: note, Cause: causeOutside + byWhom[changed.Author]})
		case changed.Disputed:
			shared++
		}
	}
	if shared > 0 {
		const note = "another phase ran in this worktree and may write %d of the changed files too; " +
			"they count as this agent's"
		w.add(Warning{Path: ".", Note: fmt.Sprintf(note, shared)})
	}
	for _, path := range latest.LostRepositories() {
		if isUntold(path) {
			const note = "a nested repository is gone with its history, of which the snapshot has no copy"
			w.add(Warning{Path: path, Note: note, Cause: "held a repository that is gone"})
		}
	}
	for _, path := range latest.Hidden {
		if isUntold(path) && !latest.testimony.OthersChanged(path) {
			const note = "added behind a .gitignore rule from this phase, so no gate has seen it"
			w.add(Warning{Path: path, Note: note, Cause: "are hidden by a new .gitignore rule"})
		}
	}
}

// addOutside adds the watched files that lie outside the worktree, or in a plain folder.
func (w *warnings) addOutside(snapshot *scan.Snapshot) {
	for _, name := range slices.Sorted(maps.Keys(snapshot.Outside)) {
		path, inside := disk.Relative(snapshot.Dir, name)
		if inside && !snapshot.Blind || snapshot.Outside[name] == hashOfFile(name) {
			continue
		}
		if !inside {
			path = name
		}
		w.add(Warning{Path: path, Note: "changed since the phase began" + noteWatched, Cause: causeWatched})
	}
}

func (w *warnings) addOthersOpen(paths []string) {
	if len(paths) == 0 {
		return
	}
	const maxNamed = 20
	names := strings.Join(paths[:min(len(paths), maxNamed)], ", ")
	if more := len(paths) - maxNamed; more > 0 {
		names += fmt.Sprintf(" and %d more", more)
	}
	w.add(Warning{Path: ".", Note: "another session has open work in " + names + "; it has not passed"})
}

func (w *warnings) addLosses(losses []restore.Loss) {
	for _, loss := range losses {
		what, cause := describeLoss(loss)
		when := " from before the phase is gone"
		switch {
		case loss.What == restore.SetAside:
			when = " was reverted by a check that was killed"
		case loss.Earlier:
			when = " went in an earlier phase"
		}
		copyNote := "; a copy is kept in " + loss.Kept
		switch {
		case loss.What == restore.Rewritten:
			copyNote = "; it is rewritten so often that no more copies of it are kept"
		case loss.Kept == "":
			copyNote = "; there is no copy of it"
		}
		w.add(Warning{Path: loss.Path, Kept: loss.Kept, Note: what + when + copyNote, Cause: cause})
	}
}

func describeLoss(loss restore.Loss) (what, cause string) {
	switch loss.What {
	case restore.Staged:
		return "staged work", "lost uncommitted work"
	case restore.Stashed:
		return fmt.Sprintf("work in the stash %.12s (%s)", loss.Stash.To, loss.Stash.Message), "were in a stash that is gone"
	case restore.Ignored:
		return "git-ignored content", "that git ignores are gone or overwritten"
	case restore.TooLarge:
		return fmt.Sprintf("an uncommitted file of over %d MiB", scan.MaxCopy>>20), "that are too large to copy are gone"
	case restore.SetAside:
		return "what was written", "were reverted by a check that was killed"
	}
	return "uncommitted work", "lost uncommitted work"
}
