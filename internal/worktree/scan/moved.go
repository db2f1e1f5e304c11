package scan

import (
	"maps"
	"slices"

	"github.com/envgen/envgen/internal/worktree/change"
	"github.com/envgen/envgen/internal/worktree/pattern"
)

// A snapshot has no copy of an ignored file, a nested .git or a huge file. When the agent has moved
// one, a revert has to find it and move it back.

// moves is what a revert knows of the files and folders that the agent moved.
type moves struct {
	*Diff
	// folders says where each folder went.
	folders map[string]destination
	// files says where each deleted file went, and explained has those places.
	files     map[string]string
	explained map[string]bool
	// back has the place to which each file is to be moved back, by where it is now.
	back map[string]string
	// emptied has the same for the folders that those files are in, empty ones included.
	emptied map[string]string
	// lostSight is set if an ignored file is gone, and could not be found.
	lostSight bool
	// missing are those of such files that lay in a folder which the revert makes again.
	missing []string
}

type destination struct {
	path string
	// sure is false if only an inode shows the move. The system may have given a freed inode to a new folder.
	sure bool
}

// planMoves finds what has to be moved back along with the changes. A file stays where the agent
// put it if the boundary forbids neither of its two places.
func (d *Diff) planMoves(changes []Change, forbids func(path string) bool) *moves {
	m := &moves{
		Diff: d, folders: map[string]destination{}, files: map[string]string{}, explained: map[string]bool{},
		back: map[string]string{}, emptied: map[string]string{},
	}
	m.matchFolders()
	m.matchFiles()
	reverting := map[string]bool{}
	for _, changed := range changes {
		for path := changed.Path; path != "" && !reverting[path]; path = parent(path) {
			reverting[path] = true
		}
	}
	wanted := func(from, to string) bool {
		for top := from; top != ""; top = parent(top) {
			if went, moved := m.folders[top]; moved && (reverting[top] || reverting[went.path]) {
				return forbids(from) || forbids(to)
			}
		}
		return reverting[from] || reverting[to]
	}
	for _, from := range m.irreplaceable() {
		to, found := m.find(from)
		switch {
		case found && wanted(from, to):
			m.back[to] = from
		case !found && pattern.CacheIn(from) == "":
			if m.lostSight = true; m.ignoredGone.has(from) && reverting[m.topmostGone(parent(from))] {
				m.missing = append(m.missing, from)
			}
		}
	}
	for from := range d.snapshot.manifest.folders {
		went, moved := m.whereIs(from)
		_, was := d.snapshot.manifest.folders[went.path]
		if _, is := d.found.folders[went.path]; moved && is && !was && went.sure && wanted(InFolder(from), InFolder(went.path)) {
			m.emptied[went.path] = from
		}
	}
	return m
}

// topmostGone returns the highest of a folder and its parents that no longer exists, or "".
func (m *moves) topmostGone(folder string) (gone string) {
	for ; folder != ""; folder = parent(folder) {
		if _, exists := m.found.folders[folder]; !exists {
			gone = folder
		}
	}
	return gone
}

// irreplaceable returns the files that are gone, and that the revert will not write again.
func (m *moves) irreplaceable() []string {
	paths := m.ignoredGone.matching(func(string) bool { return true })
	for _, changed := range m.Changes {
		if changed.How == change.Deleted && changed.then != nil && (changed.OnlyWatched || m.snapshot.manifest.idOf(changed.then) == "") {
			paths = append(paths, changed.Path)
		}
	}
	return paths
}

// matchFolders knows a moved folder by its inode.
func (m *moves) matchFolders() {
	then := m.snapshot.manifest.folders
	byInode := map[uint64]string{}
	for path, now := range m.found.folders {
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

// matchFiles knows a moved file by its size and time, which a move keeps. Its folders have moved with it.
func (m *moves) matchFiles() {
	type likeness struct {
		size, time int64
		inode      uint64
		name       string
	}
	added := map[likeness]string{}
	for _, changed := range m.Changes {
		if now := changed.now; changed.How == change.Added && now.hasContent() {
			added[likeness{now.Size, now.MTime, now.Inode, ""}] = changed.Path
			added[likeness{now.Size, now.MTime, 0, base(changed.Path)}] = changed.Path
		}
	}
	for _, changed := range m.Changes {
		if changed.How != change.Deleted || changed.then == nil {
			continue
		}
		was := changed.then.Stamp
		to, moved := added[likeness{was.Size, was.MTime, was.Inode, ""}]
		if !moved || was.Inode == 0 {
			if to, moved = added[likeness{was.Size, was.MTime, 0, base(changed.Path)}]; !moved {
				continue
			}
		}
		m.files[changed.Path], m.explained[to] = to, true
		for from := changed.Path; base(from) == base(to) && parent(from) != "" && parent(to) != ""; {
			from, to = parent(from), parent(to)
			if known, ok := m.folders[from]; !ok || known.path == to {
				m.folders[from] = destination{to, true}
			}
		}
	}
}

// whereIs returns where a path lies if it went along with the nearest of its folders that moved.
func (m *moves) whereIs(path string) (found destination, moved bool) {
	for top := path; top != ""; top = parent(top) {
		went, ok := m.folders[top]
		if !ok {
			continue
		}
		if went.path += path[len(top):]; !moved || went.sure && went.path == found.path {
			found, moved = went, true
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
	if !moved || m.ignoredThen.has(went.path) || m.watched.find(went.path) >= 0 {
		return "", false
	}
	now, _ := m.snapshot.stamp(m.found, went.path)
	m.explained[went.path] = true
	return went.path, now.Exists && (went.sure || m.predatesPhase(now) || isGitMarker(from))
}

func (m *moves) predatesPhase(st stamp) bool { return st.MTime < m.snapshot.manifest.Ended }

// mayBeMoved reports whether a new file may be an ignored file of a person's under another name.
func (m *moves) mayBeMoved(changed Change) bool {
	return m.lostSight && changed.now.hasContent() && m.predatesPhase(changed.now) && !m.explained[changed.Path]
}

// moveBack carries out the plan. It returns an outcome for both places of each file.
func (r *reverter) moveBack(plan *moves) map[string]Outcome {
	outcomes := map[string]Outcome{}
	for _, from := range plan.missing {
		r.stranded = append(r.stranded, Stranded{From: from, Err: errNoCopy})
	}
	for _, from := range slices.Sorted(maps.Keys(plan.back)) {
		to := plan.back[from]
		_, err := r.makeFolders(parent(to), r.nearestFolder(parent(to)))
		if _, free := lstat(r.abs(to)); err == nil && !isGone(free) {
			err = errPlaceTaken
		}
		if err == nil {
			err = r.root.Rename(from, to)
		}
		outcomes[from], outcomes[to] = Outcome{MovedTo: to, Err: err}, Outcome{Err: err}
		if err != nil {
			r.stranded = append(r.stranded, Stranded{Path: from, From: to, Err: err})
			continue
		}
		r.removeEmptyFolders(parent(from))
	}
	// A folder sorts before those in it, so going backwards empties each before it is removed.
	for _, folder := range slices.Backward(slices.Sorted(maps.Keys(plan.emptied))) {
		if was := plan.emptied[folder]; r.nearestFolder(folder) == folder && r.root.Remove(folder) == nil {
			if _, err := lstat(r.abs(was)); isGone(err) {
				_, _ = r.makeFolders(was, r.nearestFolder(was)) // An empty folder holds no work.
			}
			r.removeEmptyFolders(parent(folder))
		}
	}
	return outcomes
}
