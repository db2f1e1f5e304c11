package scan

import (
	"context"
	"strings"

	"github.com/envgen/envgen/internal/git/gitrepo"
	"github.com/envgen/envgen/internal/worktree/lines"
)

// blob is a version of a file. Its text is set if git may not have it.
type blob struct {
	gitrepo.Version
	text *string
}

func (b blob) asFile(path string) file {
	f := fileInGit(path, b.Version)
	f.merged = b.text
	return f
}

// merger merges commits into the snapshot of one repository.
type merger struct {
	*comparison
	repo *repo
	then repoInfo
	// finishedAt is where HEAD stood after the last merge, pull or rebase. It is empty while one is under way.
	finishedAt string
	// hasDriver is made when it is first needed.
	hasDriver func(path string) bool
}

// deltas compares two commits, by the worktree's paths.
func (m *merger) deltas(ctx context.Context, from, to string) (map[string]gitrepo.Delta, error) {
	all, err := m.repo.Compare(ctx, from, to)
	deltas := make(map[string]gitrepo.Delta, len(all))
	for path, delta := range all {
		if path, inside := m.repo.fromRepo(path); inside {
			deltas[path] = delta
		}
	}
	return deltas, err
}

func (m *merger) indexVersion(path string) gitrepo.Version {
	entry, _ := gitrepo.FindEntry(m.repo.index, path)
	return entry.Version
}

// arrivalAt returns a path's arrival. A new one starts as the snapshot has the path.
func (m *merger) arrivalAt(ctx context.Context, path string) *arrival {
	if m.arrivals[path] == nil {
		m.arrivals[path] = m.asSnapshot(ctx, path)
	}
	return m.arrivals[path]
}

func (m *merger) asSnapshot(ctx context.Context, path string) *arrival {
	then := &file{Path: path}
	if at := m.watched.find(path); at >= 0 {
		then = &m.m.files[at]
	}
	inIndex := blob{Version: then.Index}
	a := &arrival{inHead: inIndex, inIndex: inIndex, onDisk: inIndex, conflict: then.Index.Mode == gitrepo.ModeUnmerged}
	switch inHead, staged := m.m.InHead[path]; {
	case staged && m.abortedRebase():
		dropped := blob{Version: inHead}
		return &arrival{inHead: dropped, inIndex: dropped, onDisk: dropped}
	case staged && m.then.History.Operation.Name != "":
		// Going on with the unfinished merge or rebase commits what it had staged.
		a.versions = []gitrepo.Version{inHead}
	case staged:
		a.inHead = blob{Version: inHead}
	}
	switch c := m.m.Copies[path]; {
	case !then.Stamp.Exists && !then.InGit && then.Index.HasContent():
		a.onDisk = blob{}
	case c.Uncommitted && c.ID != then.Index.ID:
		var raw strings.Builder
		a.conflict = a.conflict || c.Stamp.Size > lines.MaxBytes || m.snapshot.writeCopy(path, &raw) != nil
		text := raw.String()
		if inGit, _ := m.text(ctx, inIndex); !strings.Contains(inGit, "\r\n") && m.repo.mayConvert(ctx, m.found) {
			text = strings.ReplaceAll(text, "\r\n", "\n")
		}
		a.onDisk = m.blobOf(c.Stamp.gitMode(), text)
	}
	return a
}

// bring merges what changed between two commits into the arrivals.
func (m *merger) bring(ctx context.Context, base, tip string) error {
	theirs, err := m.deltas(ctx, base, tip)
	if err != nil {
		return err
	}
	// One side deleted these and the other changed them, which is how a rename looks.
	unmatched := map[string]*arrival{}
	for path, delta := range theirs {
		a := m.arrivalAt(ctx, path)
		before := *a
		if m.mergeInto(ctx, path, a, delta); a.conflict && !before.conflict && delta.From.HasContent() && (delta.To.Mode == 0 || before.inHead.Mode == 0) {
			unmatched[path] = &before
		}
	}
	if len(unmatched) == 0 {
		return ctx.Err()
	}
	ours, err := m.deltas(ctx, base, m.then.Head)
	m.followRenames(ctx, unmatched, ours, theirs)
	return err
}

func (m *merger) mergeInto(ctx context.Context, path string, a *arrival, delta gitrepo.Delta) {
	merged := map[gitrepo.Version]blob{}
	for _, side := range []*blob{&a.inHead, &a.inIndex, &a.onDisk} {
		result, ok := merged[side.Version]
		if !ok && !a.conflict {
			result, ok = m.merge(ctx, path, blob{Version: delta.From}, *side, blob{Version: delta.To})
			merged[side.Version], a.versions = result, append(a.versions, result.Version)
		}
		*side, a.conflict = result, a.conflict || !ok
	}
}

// merge merges three versions of a file as git does.
func (m *merger) merge(ctx context.Context, path string, base, ours, theirs blob) (merged blob, ok bool) {
	switch {
	case ours.Version == base.Version || ours.Version == theirs.Version:
		return theirs, true
	case !base.HasContent() || !ours.HasContent() || !theirs.HasContent():
		return blob{}, false
	}
	mode := ours.Mode
	if mode == base.Mode {
		mode = theirs.Mode
	}
	if ours.ID == base.ID || theirs.ID == base.ID {
		if merged = ours; ours.ID == base.ID {
			merged = theirs
		}
		merged.Mode = mode
		return merged, true
	}
	var texts [3]string
	for i, side := range []blob{base, ours, theirs} {
		if texts[i], ok = m.text(ctx, side); !ok {
			return blob{}, false
		}
	}
	text, ok := lines.Merge(texts[0], texts[1], texts[2])
	if !ok {
		text, ok = m.text(ctx, blob{Version: m.mergedByDriver(ctx, path)})
		ok = ok && lines.KeepsBoth(texts[0], texts[1], texts[2], text)
	}
	return m.blobOf(mode, text), ok
}

// mergedByDriver returns git's result for a path whose conflicts a merge driver settles, as union does
// for many a changelog. The agent may have edited that result, so the caller checks its lines.
func (m *merger) mergedByDriver(ctx context.Context, path string) (result gitrepo.Version) {
	if m.hasDriver == nil {
		settings, _ := m.repo.Settings(ctx) // Without the settings, the worktree's attributes are still read.
		m.hasDriver = settings.MergeDrivers(m.repo.Location)
	}
	switch name := m.repo.toRepo(path); {
	case !m.hasDriver(name):
	case m.finishedAt == "":
		result = m.indexVersion(path)
	default:
		result, _ = m.repo.VersionAt(ctx, m.finishedAt, name) // Without it, the path stays a conflict.
	}
	return result
}

func (m *merger) blobOf(mode uint32, text string) blob {
	return blob{gitrepo.Version{Mode: mode, ID: m.then.blobID([]byte(text))}, &text}
}

// text reads a blob that can be merged by lines.
func (m *merger) text(ctx context.Context, b blob) (string, bool) {
	if b.text != nil {
		return *b.text, true
	}
	content, ok := m.repo.readBlob(ctx, b.Version)
	return string(content), ok && b.Mode != gitrepo.ModeLink && lines.IsText(content)
}

// readBlob reads a version that is small enough to be compared by lines.
func (r *repo) readBlob(ctx context.Context, version gitrepo.Version) ([]byte, bool) {
	read := &measurer{keep: true, limit: lines.MaxBytes}
	if !version.HasContent() || r.Blob(ctx, version.ID, read) != nil || read.size > lines.MaxBytes {
		return nil, false
	}
	return read.content.Bytes(), true
}
