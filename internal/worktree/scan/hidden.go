package scan

import (
	"bytes"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/envgen/envgen/internal/git/gitrepo"
	"github.com/envgen/envgen/internal/worktree/pattern"
	"github.com/envgen/envgen/internal/worktree/slash"
)

const ignoreFile = ".gitignore"

// outerRules are the ignore rules that lie outside the worktree, where no change to them would show.
type outerRules struct {
	gitrepo.OuterRules
	// Above has the text of each .gitignore between the top of the repository and the worktree.
	Above map[string]string
}

func (r outerRules) equal(other outerRules) bool {
	return r.OuterRules == other.OuterRules && maps.Equal(r.Above, other.Above)
}

func readOuterRules(ctx context.Context, r *Repo) (outerRules, error) {
	settings, err := r.Git.Settings(ctx)
	if err != nil || r.Top == "" {
		return outerRules{}, err
	}
	rules := outerRules{settings.OuterRules(r.Location), map[string]string{}}
	for folder := strings.TrimSuffix(r.Prefix, "/"); folder != ""; {
		folder = slash.Parent(folder)
		path := slash.Join(folder, ignoreFile)
		rules.Above[path] = string(r.ReadIgnoreFile(path))
	}
	return rules, nil
}

// ignoreFilesChanged reports whether a .gitignore in the worktree may say something other than it did.
func (d *Diff) ignoreFilesChanged() bool {
	for path := range d.changes {
		if slash.Base(path) == ignoreFile {
			return true
		}
	}
	for folder := range d.IgnoredNew {
		if d.IgnoredNew.Has(slash.Join(folder, ignoreFile)) && pattern.CacheIn(folder) == "" {
			return true
		}
	}
	return false
}

// findHidden looks for new files that are ignored only because of rules from this phase. Those
// behind a rule outside the worktree count as added. Those behind a .gitignore go into c.Hidden.
func (c *comparison) findHidden(ctx context.Context) error {
	if len(c.IgnoredNew) == 0 {
		return nil
	}
	rulesChanged := c.ignoreFilesChanged()
	for i, r := range c.Now.Repos {
		if r == nil {
			continue
		}
		now, err := readOuterRules(ctx, r)
		if err != nil {
			return err
		}
		then := c.Then.Repos[i].Outer
		if c.Then.InGit {
			then = now
		}
		if !rulesChanged && then.equal(now) {
			continue
		}
		if err := c.addNew(ctx, c.extractHidden(ctx, i, then, now), false); err != nil {
			return err
		}
	}
	slices.Sort(c.Hidden)
	c.Hidden = slices.Compact(c.Hidden)
	return nil
}

// extractHidden applies three sets of rules to one repository's new ignored files, and returns those
// that only the new outer rules hide.
func (c *comparison) extractHidden(ctx context.Context, owner int, then, now outerRules) []string {
	r := c.Now.Repos[owner]
	withOldOuter := func(path string) []byte {
		if text, above := then.Above[path]; above {
			return []byte(text)
		}
		return r.ReadIgnoreFile(path)
	}
	today := gitrepo.NewIgnorer(now.OuterRules, r.ReadIgnoreFile)
	between := gitrepo.NewIgnorer(then.OuterRules, withOldOuter)
	before := gitrepo.NewIgnorer(then.OuterRules, func(path string) []byte {
		inWorktree, inside := r.FromRepo(path)
		changed := c.Find(inWorktree)
		if !inside || changed == nil && !c.IgnoredNew.Has(inWorktree) {
			return withOldOuter(path)
		}
		var text bytes.Buffer
		if changed != nil && changed.Then != nil && changed.Then.Stamp.HasContent() {
			_, _ = c.Then.WriteOriginal(ctx, c.Now.Repos, changed.Then, &text) // Rules that cannot be read hide nothing.
		}
		return text.Bytes()
	})
	var revealed []string
	for _, path := range c.IgnoredNew.Matching(func(path string) bool { return c.Then.Owner(path) == owner }) {
		name := r.ToRepo(path)
		switch {
		case !today.Ignores(name, false):
		case !between.Ignores(name, false):
			revealed = append(revealed, path)
		case !before.Ignores(name, false) && pattern.CacheIn(path) == "" && markedCache(c.found.caches, path) == "":
			c.Hidden = append(c.Hidden, path)
		}
	}
	c.IgnoredNew.Drop(revealed)
	return revealed
}
