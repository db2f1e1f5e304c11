package restore

import (
	"github.com/envgen/envgen/internal/worktree/change"
	"github.com/envgen/envgen/internal/worktree/disk"
	"github.com/envgen/envgen/internal/worktree/pattern"
	"github.com/envgen/envgen/internal/worktree/scan"
	"github.com/envgen/envgen/internal/worktree/slash"
)

// A snapshot has no copy of most ignored files, of a nested .git or of a huge file. When the agent has
// moved one, it is not lost, and a revert has to find it and move it back.

// moves is what a diff shows of the files and folders that were moved.
type moves struct {
	diff *scan.Diff
	// folders says where each folder went.
	folders map[string]destination
	// files says where each deleted file went, and explained has those places.
	files     map[string]string
	explained map[string]bool
}

type destination struct {
	path string
	// sure is false if only an inode shows the move. The system may have given a freed inode to a new folder.
	sure bool
}

func findMoves(diff *scan.Diff) *moves {
	m := &moves{diff: diff, folders: map[string]destination{}, files: map[string]string{}, explained: map[string]bool{}}
	m.matchFolders()
	m.matchFiles()
	return m
}

// matchFolders knows a moved folder by its inode.
func (m *moves) matchFolders() {
	then := m.diff.Then.Folders
	byInode := map[uint64]string{}
	for path, now := range m.diff.Now.Folders() {
		if _, was := then[path]; !was && now.Inode != 0 {
			byInode[now.Inode] = path
		}
	}
	for path, was := range then {
		if to, moved := byInode[was.Inode]; moved {
			m.folders[path] = destination{path: to}
		}
	}
}

// matchFiles knows a moved file by its size and time, which a move keeps, and by its inode or its name.
func (m *moves) matchFiles() {
	type likeness struct {
		size, time int64
		inode      uint64
		name       string
	}
	changes := m.diff.Changes()
	added := map[likeness]string{}
	for _, changed := range changes {
		if now := changed.Now; changed.How == change.Added && now.HasContent() {
			added[likeness{now.Size, now.MTime, now.Inode, ""}] = changed.Path
			added[likeness{now.Size, now.MTime, 0, slash.Base(changed.Path)}] = changed.Path
		}
	}
	for _, changed := range changes {
		if changed.How != change.Deleted || changed.Then == nil {
			continue
		}
		was := changed.Then.Stamp
		to, moved := added[likeness{was.Size, was.MTime, was.Inode, ""}]
		if !moved || was.Inode == 0 {
			to, moved = added[likeness{was.Size, was.MTime, 0, slash.Base(changed.Path)}]
		}
		if moved {
			m.noteMove(changed.Path, to)
		}
	}
}

// noteMove notes that a file has moved, and that those of its folders have which it still seems to lie in.
func (m *moves) noteMove(from, to string) {
	m.files[from] = to
	m.explained[to] = true
	for slash.Base(from) == slash.Base(to) && slash.Parent(from) != "" && slash.Parent(to) != "" {
		from = slash.Parent(from)
		to = slash.Parent(to)
		if known, ok := m.folders[from]; !ok || known.path == to {
			m.folders[from] = destination{to, true}
		}
	}
}

// whereIs returns where a path lies if it went along with the nearest of its folders that moved.
func (m *moves) whereIs(path string) (found destination, moved bool) {
	for top := path; top != ""; top = slash.Parent(top) {
		went, ok := m.folders[top]
		if !ok {
			continue
		}
		went.path += path[len(top):]
		if !moved || went.sure && went.path == found.path {
			found = went
			moved = true
		}
	}
	return found, moved
}

// find returns where a file that is gone lies now.
func (m *moves) find(from string) (string, bool) {
	if to, moved := m.files[from]; moved {
		return to, true
	}
	went, moved := m.whereIs(from)
	if !moved || m.diff.Then.Ignored.Has(went.path) || m.diff.Then.Find(went.path) != nil {
		return "", false
	}
	now := m.diff.Now.File(went.path)
	m.explained[went.path] = true
	return went.path, now.Exists && (went.sure || m.predatesPhase(now) || slash.IsGitMarker(from))
}

func (m *moves) predatesPhase(stamp disk.Stamp) bool { return stamp.MTime < m.diff.Then.Ended }

// topmostGone returns the highest of a folder and its parents that no longer exists, or "".
func topmostGone(diff *scan.Diff, folder string) (gone string) {
	for ; folder != ""; folder = slash.Parent(folder) {
		if !diff.Now.HasFolder(folder) {
			gone = folder
		}
	}
	return gone
}

// movePlan is what a revert has to move back.
type movePlan struct {
	*moves
	// back has the place to which each file is to be moved back, by where it is now.
	back map[string]string
	// emptied has the same for the folders that those files are in, empty ones included.
	emptied map[string]string
	// lostSight is set if an ignored file is gone, and could not be found.
	lostSight bool
	// missing are those of such files that lay in a folder which the revert makes again.
	missing []string
}

// planMoves finds what has to be moved back along with the changes. A file stays where the agent
// put it if the boundary forbids neither of its two places.
func planMoves(diff *scan.Diff, changes []*scan.Change, forbids func(path string) bool) *movePlan {
	plan := &movePlan{moves: findMoves(diff), back: map[string]string{}, emptied: map[string]string{}}
	reverting := map[string]bool{}
	for _, changed := range changes {
		for path := changed.Path; path != "" && !reverting[path]; path = slash.Parent(path) {
			reverting[path] = true
		}
	}
	wanted := func(from, to string) bool {
		for top := from; top != ""; top = slash.Parent(top) {
			if went, moved := plan.folders[top]; moved && (reverting[top] || reverting[went.path]) {
				return forbids(from) || forbids(to)
			}
		}
		return reverting[from] || reverting[to]
	}
	for _, from := range irreplaceable(diff) {
		to, found := plan.find(from)
		switch {
		case found && wanted(from, to):
			plan.back[to] = from
		case !found && pattern.CacheIn(from) == "":
			plan.lostSight = true
			if diff.IgnoredGone.Has(from) && reverting[topmostGone(diff, slash.Parent(from))] {
				plan.missing = append(plan.missing, from)
			}
		}
	}
	for from := range diff.Then.Folders {
		went, moved := plan.whereIs(from)
		_, was := diff.Then.Folders[went.path]
		isNew := !was && diff.Now.HasFolder(went.path)
		if moved && isNew && went.sure && wanted(slash.InFolder(from), slash.InFolder(went.path)) {
			plan.emptied[went.path] = from
		}
	}
	return plan
}

// irreplaceable returns the files that are gone, and that a revert will not write again.
func irreplaceable(diff *scan.Diff) []string {
	paths := diff.IgnoredGone.Matching(func(string) bool { return true })
	for _, changed := range diff.Changes() {
		if changed.How != change.Deleted || changed.Then == nil {
			continue
		}
		if changed.OnlyWatched || diff.Then.IDOf(changed.Then) == "" {
			paths = append(paths, changed.Path)
		}
	}
	return paths
}

// mayBeMoved reports whether a new file may be an ignored file of a person's under another name.
func (p *movePlan) mayBeMoved(changed *scan.Change) bool {
	return p.lostSight && changed.Now.HasContent() && p.predatesPhase(changed.Now) && !p.explained[changed.Path]
}
