package scan

import (
	"context"
	"maps"
	"slices"

	"github.com/envgen/envgen/internal/git/gitrepo"
	"github.com/envgen/envgen/internal/worktree/change"
	"github.com/envgen/envgen/internal/worktree/disk"
	"github.com/envgen/envgen/internal/worktree/pattern"
	"github.com/envgen/envgen/internal/worktree/slash"
)

// extractUnignored leaves among the other files what today's rules ignore, and returns the rest. It
// asks about folders first, which settles all the files of a node_modules at once. A folder with
// watched files is seldom ignored, so its other files go into the first question too.
func (p *Present) extractUnignored(ctx context.Context) ([]string, error) {
	others := p.found.others
	hasWatched := func(folder string) bool { return len(p.found.expected.inFolder[folder]) > 0 }
	ignored, err := p.askIgnored(ctx, slices.AppendSeq(others.In(hasWatched), maps.Keys(others)))
	if err != nil {
		return nil, err
	}
	unasked := others.In(func(folder string) bool { return !hasWatched(folder) && !ignored[folder] })
	ignoredBelow, err := p.askIgnored(ctx, unasked)
	if err != nil {
		return nil, err
	}
	maps.Copy(ignored, ignoredBelow)
	p.found.ignored = ignored
	unignored := others.In(func(folder string) bool { return !ignored[folder] })
	unignored = slices.DeleteFunc(unignored, func(path string) bool { return ignored[path] })
	others.Drop(unignored)
	return unignored, nil
}

// askIgnored sorts the paths, and returns those that the rules match.
func (p *Present) askIgnored(ctx context.Context, paths []string) (map[string]bool, error) {
	slices.Sort(paths) // Git reads a folder's rules again whenever it comes back to it.
	questions := make([][]string, len(p.Repos))
	for _, path := range paths {
		if path == "" || p.found.blocksGit(path, ignoreFile) {
			continue
		}
		// No rule of an outer repository reaches into a nested one, not even to its top folder.
		owner := p.then.Owner(path + "/")
		r := p.Repos[owner]
		if r != nil && path+"/" != r.Mount && (r.Mount == "" || isInPlace(r.Location)) {
			questions[owner] = append(questions[owner], r.ToRepo(path))
		}
	}
	ignored := map[string]bool{}
	for owner, question := range questions {
		if len(question) == 0 {
			continue
		}
		answer, err := p.Repos[owner].Git.Ignored(ctx, question)
		if err != nil {
			return nil, err
		}
		for _, path := range question {
			if answer[path] {
				path, _ = p.Repos[owner].FromRepo(path)
				ignored[path] = true
			}
		}
	}
	return ignored, nil
}

// isInPlace reports whether a checkout still points at its git folder.
func isInPlace(was gitrepo.Location) bool {
	now, ok := gitrepo.At(was.Top)
	return ok && now == was
}

// Ignored reports whether a file is out of sight, and if so what its times say became of it.
func (d *Diff) Ignored(path string) (how change.How, ignored bool) {
	wasThere := d.Then.Ignored.Has(path)
	if !wasThere && !d.IgnoredNew.Has(path) {
		return "", false
	}
	now, err := disk.Lstat(d.Then.Abs(path))
	switch {
	case wasThere && disk.IsGone(err):
		return change.Deleted, true
	case !now.HasContent() || !d.Now.HasFolder(slash.Parent(path)) || d.Then.InGit:
		return "", true
	case !wasThere:
		return change.Added, true
	case now.Written() >= d.Then.Ended:
		return change.Modified, true
	}
	return "", true
}

// WrittenIgnored implements change.Set.
func (d *Diff) WrittenIgnored() []string {
	found := d.Now.found
	candidates := slash.Set{}
	for folder, names := range d.IgnoredNew {
		if !found.ignored[folder] {
			candidates[folder] = names
		}
	}
	// Git was not asked about the folders of the files that were there. One with watched files is not ignored.
	for folder, names := range d.Then.Ignored {
		if len(found.expected.inFolder[folder]) > 0 {
			candidates[folder] = slices.Concat(candidates[folder], names)
		}
	}
	return candidates.Matching(func(path string) bool {
		if pattern.CacheIn(path) != "" || d.Snapshot.Excludes(path) {
			return false
		}
		how, _ := d.Ignored(path)
		return how == change.Added || how == change.Modified
	})
}
