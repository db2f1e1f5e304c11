package worktree

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/envgen/envgen/internal/git/gitrepo"
	"github.com/envgen/envgen/internal/worktree/change"
	snapshot "github.com/envgen/envgen/internal/worktree/scan"
	"github.com/envgen/envgen/runtime/trace"
)

// Warning is something that a person should know of, though it fails nothing.
type Warning = trace.Warning

// maxAlike is how many warnings of one kind name their path. A warning with a kept copy always does.
const maxAlike = 200

// warnings gathers the warnings of one inspection.
type warnings struct {
	list []Warning
	// alike counts the warnings of each kind.
	alike map[string]int
}

// add notes a warning. The kind completes "12 more files", for those that are only counted.
func (w *warnings) add(kind, path, note string) {
	if w.alike == nil {
		w.alike = map[string]int{}
	}
	if w.alike[kind]++; w.alike[kind] <= maxAlike {
		w.list = append(w.list, Warning{Path: path, Note: note})
	}
}

func (w *warnings) sorted() []Warning {
	all := append([]Warning{}, w.list...)
	slices.SortStableFunc(all, func(a, b Warning) int { return strings.Compare(a.Path, b.Path) })
	for _, kind := range slices.Sorted(maps.Keys(w.alike)) {
		if more := w.alike[kind] - maxAlike; more > 0 {
			all = append(all, Warning{Path: ".", Note: fmt.Sprintf("%d more files %s", more, kind)})
		}
	}
	return all
}

// byWhom says of a change that is not the agent's who made it.
var byWhom = map[change.Author]string{
	change.OthersCommits: "by other people's commits, which a merge, a pull or a rebase brought in",
	change.GateCommand:   "by a gate's command",
	change.Unknown:       "after an earlier turn began and before this phase did, perhaps by a person",
	change.OtherPhase:    "while another phase that may write it ran in this worktree",
}

// warnOfChanges adds the warnings that follow from a comparison. Paths in dealtWith have been told of already.
func (p *Phase) warnOfChanges(w *warnings, r *rules, diff *snapshot.Diff, dealtWith map[string]*breach) {
	shared := 0
	for i := range diff.Changes {
		changed := &diff.Changes[i]
		if p.snapshot.Excludes(changed.Path) || dealtWith[changed.Path] != nil {
			continue
		}
		what := strings.TrimSpace(changed.Describe() + " " + byWhom[changed.Author])
		ruled := p.ruleOnChange(r, diff, changed)
		switch {
		case p.snapshot.Watches(r.guard, changed.Path):
			w.add("that are watched have changed", changed.Path, what+noteWatched)
		case ruled.rule != "" && changed.Author != change.GateCommand:
			w.add("outside the boundary were changed "+byWhom[changed.Author], changed.Path, what+"; "+ruled.rule+", but it was left as it is")
		case changed.Disputed:
			shared++
		}
	}
	if shared > 0 {
		w.add("", ".", fmt.Sprintf("another phase ran in this worktree and may write %d of the changed files too; they count as this agent's", shared))
	}
	for _, path := range diff.LostRepositories() {
		if dealtWith[path] == nil && !p.snapshot.Excludes(path) {
			w.add("held a repository that is gone", path, "a nested repository is gone with its history, of which the snapshot has no copy")
		}
	}
	for _, path := range diff.Hidden {
		if !p.snapshot.Excludes(path) {
			w.add("are hidden by a new .gitignore rule", path, "added behind a .gitignore rule from this phase, so no gate has seen it")
		}
	}
}

const noteWatched = "; it decides how an agent is judged, so look at the change"

func (w *warnings) addLosses(losses []snapshot.Loss) {
	for _, loss := range losses {
		what, when := "uncommitted work", "from before the phase is gone"
		if loss.Staged {
			what = "staged work"
		}
		if loss.Earlier {
			when = "went in an earlier phase"
		}
		if loss.SetAside {
			what, when = "what was written", "was reverted by a check that was killed"
		}
		w.list = append(w.list, Warning{Path: loss.Path, Kept: loss.Kept, Note: what + " " + when + "; a copy is kept in " + loss.Kept})
	}
}

// warnOfOutside adds the watched files that lie outside the worktree, or in a plain folder.
func (p *Phase) warnOfOutside(w *warnings) {
	for _, name := range slices.Sorted(maps.Keys(p.snapshot.Outside)) {
		path, inside := relativeTo(p.Dir(), name)
		if inside && p.SeesChanges() || p.snapshot.Outside[name] == hashOfFile(name) {
			continue
		} else if !inside {
			path = name
		}
		w.add("that are watched have changed", path, "changed since the phase began"+noteWatched)
	}
}

// hashWatched returns a hash of each watched file that a comparison of the worktree may not see:
// one outside it, and any at all if there is no repository.
func (o Options) hashWatched(dir string) map[string]string {
	names := o.watched()
	top := dir
	at, inRepository := gitrepo.Find(dir)
	if inRepository {
		top = at.Top
	}
	for _, path := range alwaysWatched {
		if !strings.Contains(path, "*") {
			names = append(names, filepath.Join(top, path))
		}
	}
	hashes := map[string]string{}
	for _, name := range names {
		if !filepath.IsAbs(name) {
			name = filepath.Join(dir, name)
		}
		if name, err := resolve(name); err == nil {
			if _, inside := relativeTo(dir, name); !inside || !inRepository {
				hashes[name] = hashOfFile(name)
			}
		}
	}
	return hashes
}

// hashAtBase replaces the hashes of the watched files in the repository with those of the base commit.
func hashAtBase(ctx context.Context, base *snapshot.Snapshot) error {
	reader, err := base.Reader(ctx)
	if err != nil {
		return err
	}
	defer reader.Close()
	for name := range base.Outside {
		if content, err := reader.InBase(ctx, name); err == nil {
			base.Outside[name] = hashOfText(content)
		}
	}
	return nil
}

func hashOfFile(name string) string { return hashOfText(gitrepo.ReadRegular(name, os.Stat)) }

func hashOfText(text []byte) string {
	text = bytes.ReplaceAll(bytes.TrimPrefix(text, []byte("\uFEFF")), []byte("\r\n"), []byte("\n"))
	return fmt.Sprintf("%x", sha256.Sum256(text))
}
