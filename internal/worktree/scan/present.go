package scan

import (
	"context"
	"fmt"
	"sync"

	"github.com/envgen/envgen/internal/worktree/change"
	"github.com/envgen/envgen/internal/worktree/disk"
	"github.com/envgen/envgen/internal/worktree/lines"
	"github.com/envgen/envgen/internal/worktree/slash"
)

// Present is the worktree as one scan found it, with its repositories open. It is safe for concurrent use.
type Present struct {
	Repos Repos

	then  *Manifest
	found *listing
	// ids has the blob id of each version of a file that has been read.
	ids sync.Map
}

// Repo returns the innermost repository that a path is in, or nil if that has been deleted.
func (p *Present) Repo(path string) *Repo { return p.Repos[p.then.Owner(path)] }

// Tracks reports whether an index has a path.
func (p *Present) Tracks(path string) bool {
	r := p.Repo(path)
	return r != nil && r.Tracks(path)
}

// Folders returns the folders that were listed.
func (p *Present) Folders() map[string]Folder { return p.found.folders }

// HasFolder reports whether a path is one of the folders that were listed.
func (p *Present) HasFolder(path string) bool {
	_, listed := p.found.folders[path]
	return listed
}

// EnvFiles returns the absolute names of the .env files, apart from those of dependencies.
func (p *Present) EnvFiles() []string { return p.found.envFileNames() }

// File looks at a path. A folder is no file, and neither is what a link leads to.
func (p *Present) File(path string) disk.Stamp {
	now, _ := p.found.stamp(path)
	if p.found.isFolder(path, now) {
		return disk.Stamp{}
	}
	return now
}

// ID returns the blob id of the raw content that a file has with the given stamp. It is empty if that
// cannot be read, or if the file has been written again since.
func (p *Present) ID(ctx context.Context, path string, stamp disk.Stamp) string {
	type version struct {
		path  string
		stamp disk.Stamp
	}
	if id, known := p.ids.Load(version{path, stamp}); known {
		return id.(string)
	}
	id := p.then.ContentID(ctx, path, stamp)
	if after, _ := disk.Lstat(p.then.Abs(path)); id == "" || after != stamp {
		return ""
	}
	p.ids.Store(version{path, stamp}, id)
	return id
}

// Identity is ID for a caller that only asks whether a file is still the same. It knows a file that is
// too large to be copied, or that has no content, by its stamp.
func (p *Present) Identity(ctx context.Context, path string, stamp disk.Stamp) string {
	switch {
	case !stamp.HasContent():
		return fmt.Sprint(stamp.Exists, stamp.Mode.Type())
	case stamp.Size > MaxCopy:
		return fmt.Sprint(stamp.Size, stamp.MTime)
	}
	return p.ID(ctx, path, stamp)
}

// ReadText returns the content of a file or a link, if it is text that can be compared by lines.
func (p *Present) ReadText(path string) ([]byte, bool) {
	content, ok := disk.ReadContent(p.then.Abs(path), p.File(path), lines.MaxBytes)
	return content, ok && lines.IsText(content)
}

// Differs says how a file differs from what it was. It returns "" if it does not.
func (p *Present) Differs(ctx context.Context, then *File, now disk.Stamp) change.How {
	was := then.Stamp
	switch {
	case was == now && (p.then.Settled(was) || !was.HasContent() || p.then.IDOf(then) == ""):
		return ""
	case !now.Exists && was.Size == unknownSize && p.isLeftOut(then.Path):
		return ""
	case !now.Exists:
		return change.Deleted
	case !was.Exists:
		if wasUnreadable(p.then, then.Path) || then.InGit && p.IsCheckoutOf(ctx, then.Path, then.Index.ID, now) {
			return ""
		}
		return change.Added
	case was.Size == unknownSize:
		return p.differsFromGit(ctx, then, now)
	case was.Mode.Type() != now.Mode.Type():
		return change.Modified
	case !was.HasContent():
		return ""
	case was.Size != now.Size || !p.sameContent(ctx, then, now):
		return change.Modified
	case was.GitMode() != now.GitMode():
		return change.ModeChanged
	}
	return ""
}

// isLeftOut reports whether a sparse checkout leaves a tracked file out of the worktree.
func (p *Present) isLeftOut(path string) bool {
	r := p.Repo(path)
	return r != nil && r.Entry(path).SkipWorktree
}

// sameContent compares files of equal size.
func (p *Present) sameContent(ctx context.Context, then *File, now disk.Stamp) bool {
	want := p.then.IDOf(then)
	if want == "" {
		return false
	}
	return p.ID(ctx, then.Path, now) == want || then.InGit && p.IsCheckoutOf(ctx, then.Path, want, now)
}

// differsFromGit compares a file that exists with a version that only git knows, as git status would.
func (p *Present) differsFromGit(ctx context.Context, then *File, now disk.Stamp) change.How {
	r := p.Repo(then.Path)
	if r == nil || !now.HasContent() {
		return change.Modified
	}
	entry := r.Entry(then.Path)
	same := entry.ID == then.Index.ID
	if !r.vouchesFor(&entry, now) || entry.ID == "" {
		same = p.ID(ctx, then.Path, now) == then.Index.ID ||
			p.MayConvert(ctx, r) && p.IsCheckoutOf(ctx, then.Path, then.Index.ID, now)
	}
	if !same {
		return change.Modified
	}
	if now.GitMode() == then.Index.Mode {
		return ""
	}
	// Some file systems have no links or no executable bit, and git's settings say so.
	settings, _ := r.Git.Settings(ctx)
	excusedBy := func(setting string) bool { return !settings.Enabled(setting, true) && entry.Mode == then.Index.Mode }
	switch sameType := now.Mode.Type() == then.Stamp.Mode.Type(); {
	case sameType && !excusedBy("core.filemode"):
		return change.ModeChanged
	case !sameType && !excusedBy("core.symlinks"):
		return change.Modified
	}
	return ""
}

// wasUnreadable reports whether path is in a folder that could not be listed, where nothing can be called new.
func wasUnreadable(m *Manifest, path string) bool {
	for folder := slash.Parent(path); folder != "" && len(m.Unreadable) > 0; folder = slash.Parent(folder) {
		if m.Unreadable[folder] {
			return true
		}
	}
	return false
}
