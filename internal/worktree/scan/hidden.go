package scan

import (
	"bytes"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/envgen/envgen/internal/git/gitrepo"
	"github.com/envgen/envgen/internal/worktree/pattern"
)

const ignoreFile = ".gitignore"

// outerRules are the ignore rules that lie outside the worktree, where no change to them would show.
type outerRules struct {
	gitrepo.OuterRules
	// Above has the text of each .gitignore between the top of the repository and the worktree.
	Above map[string]string
}

func (r *repo) readOuterRules(ctx context.Context) (outerRules, error) {
	settings, err := r.Settings(ctx)
	if err != nil || r.Top == "" {
		return outerRules{}, err
	}
	rules := outerRules{settings.OuterRules(r.Location), map[string]string{}}
	for folder := strings.TrimSuffix(r.Prefix, "/"); folder != ""; {
		folder = parent(folder)
		rules.Above[join(folder, ignoreFile)] = string(r.ReadIgnoreFile(join(folder, ignoreFile)))
	}
	return rules, nil
}

// findHidden looks for new files that are ignored only because of rules from this phase. Those
// behind a rule outside the worktree count as added. Those behind a .gitignore go into c.Hidden.
func (c *comparison) findHidden(ctx context.Context) error {
	if len(c.ignoredNew) == 0 {
		return nil
	}
	rulesChanged := false
	for path := range c.changes {
		rulesChanged = rulesChanged || base(path) == ignoreFile
	}
	for folder := range c.ignoredNew {
		rulesChanged = rulesChanged || c.ignoredNew.has(join(folder, ignoreFile)) && pattern.CacheIn(folder) == ""
	}
	for i, r := range c.repos {
		if r == nil {
			continue
		}
		now, err := r.readOuterRules(ctx)
		if err != nil {
			return err
		}
		then := c.m.Repos[i].Outer
		if c.m.Base != "" {
			then = now
		}
		if rulesChanged || then.OuterRules != now.OuterRules || !maps.Equal(then.Above, now.Above) {
			if err := c.addNew(ctx, c.extractHidden(ctx, i, then, now), false); err != nil {
				return err
			}
		}
	}
	slices.Sort(c.Hidden)
	c.Hidden = slices.Compact(c.Hidden)
	return nil
}

// extractHidden applies three sets of rules to one repository's new ignored files, and returns those
// that only the new outer rules hide.
func (c *comparison) extractHidden(ctx context.Context, owner int, then, now outerRules) []string {
	r := c.repos[owner]
	withOldOuter := func(path string) []byte {
		if text, above := then.Above[path]; above {
			return []byte(text)
		}
		return r.ReadIgnoreFile(path)
	}
	today := gitrepo.NewIgnorer(now.OuterRules, r.ReadIgnoreFile)
	between := gitrepo.NewIgnorer(then.OuterRules, withOldOuter)
	before := gitrepo.NewIgnorer(then.OuterRules, func(path string) []byte {
		inWorktree, inside := r.fromRepo(path)
		if !inside || c.changes[inWorktree] == nil && !c.ignoredNew.has(inWorktree) {
			return withOldOuter(path)
		}
		var text bytes.Buffer
		if changed := c.changes[inWorktree]; changed != nil && changed.then != nil && changed.then.Stamp.hasContent() {
			_, _ = c.snapshot.writeOriginal(ctx, c.repos, changed.then, &text) // Rules that cannot be read hide nothing.
		}
		return text.Bytes()
	})
	var revealed []string
	for _, path := range c.ignoredNew.matching(func(path string) bool { return c.m.owner(path) == owner }) {
		switch name := r.toRepo(path); {
		case !today.Ignores(name, false):
		case !between.Ignores(name, false):
			revealed = append(revealed, path)
		case !before.Ignores(name, false) && pattern.CacheIn(path) == "" && c.found.markedCache(path) == "":
			c.Hidden = append(c.Hidden, path)
		}
	}
	c.ignoredNew.drop(revealed)
	return revealed
}
