package author

import (
	"context"
	"io"
	"strings"

	"github.com/envgen/envgen/internal/git/gitrepo"
	"github.com/envgen/envgen/internal/worktree/lines"
	"github.com/envgen/envgen/internal/worktree/scan"
)

// blob is a version of a file. Its text is set if git may not have it.
type blob struct {
	gitrepo.Version
	text *string
}

func (b blob) asFile(path string) scan.File {
	f := scan.FileInGit(path, b.Version)
	if b.text != nil {
		f.Source = &scan.Source{ID: b.ID, Write: func(w io.Writer) error {
			_, err := io.WriteString(w, *b.text)
			return err
		}}
	}
	return f
}

// merger merges commits into the snapshot of one repository.
//
// It does not leave that to git merge-tree, which writes objects into the repository, cannot merge
// into uncommitted files, and is missing where there is no git program.
type merger struct {
	diff     *scan.Diff
	arrivals map[string]*arrival
	repo     *scan.Repo
	then     scan.RepoInfo
	// finishedAt is where HEAD stood after the last merge, pull or rebase. It is empty while one is under way.
	finishedAt string
	// hasDriver is made when it is first needed.
	hasDriver func(path string) bool
}

func (m *merger) indexVersion(path string) gitrepo.Version { return m.repo.Entry(path).Version }

// arrivalAt returns a path's arrival. A new one starts as the snapshot has the path.
func (m *merger) arrivalAt(ctx context.Context, path string) *arrival {
	if m.arrivals[path] == nil {
		m.arrivals[path] = m.asSnapshot(ctx, path)
	}
	return m.arrivals[path]
}

func (m *merger) asSnapshot(ctx context.Context, path string) *arrival {
	manifest := m.diff.Then
	then := snapshotFile(manifest, path)
	inIndex := blob{Version: then.Index}
	a := &arrival{inHead: inIndex, inIndex: inIndex, onDisk: inIndex, conflict: then.Index.Mode == gitrepo.ModeUnmerged}
	inHead, staged := manifest.InHead[path]
	switch {
	case staged && m.abortedRebase():
		dropped := blob{Version: inHead}
		return &arrival{inHead: dropped, inIndex: dropped, onDisk: dropped}
	case staged && m.then.Past.Operation.Name != "":
		// Going on with the unfinished merge or rebase commits what it had staged.
		a.versions = []gitrepo.Version{inHead}
	case staged:
		a.inHead = blob{Version: inHead}
	}
	copied := manifest.Copies[path]
	switch {
	case !then.Stamp.Exists && !then.InGit && then.Index.HasContent():
		a.onDisk = blob{}
	case copied.Uncommitted && copied.ID != then.Index.ID && !then.InGit:
		var raw strings.Builder
		a.conflict = a.conflict || copied.Stamp.Size > lines.MaxBytes || manifest.WriteCopy(path, copied, &raw) != nil
		text := raw.String()
		if inGit, _ := m.text(ctx, inIndex); !strings.Contains(inGit, "\r\n") && m.diff.Now.MayConvert(ctx, m.repo) {
			text = strings.ReplaceAll(text, "\r\n", "\n")
		}
		a.onDisk = m.blobOf(copied.Stamp.GitMode(), text)
	}
	return a
}

func (m *merger) abortedRebase() bool {
	tip := m.then.Past.Operation.Replaying
	return tip != "" && m.repo.Head == tip
}

// bring merges what changed between two commits into the arrivals.
func (m *merger) bring(ctx context.Context, base, tip string) error {
	theirs, err := m.repo.Deltas(ctx, base, tip)
	if err != nil {
		return err
	}
	// One side deleted these and the other changed them, which is how a rename looks.
	unmatched := map[string]*arrival{}
	for path, delta := range theirs {
		a := m.arrivalAt(ctx, path)
		before := *a
		m.mergeInto(ctx, path, a, delta)
		oneSideDeleted := delta.From.HasContent() && (delta.To.Mode == 0 || before.inHead.Mode == 0)
		if a.conflict && !before.conflict && oneSideDeleted {
			unmatched[path] = &before
		}
	}
	if len(unmatched) == 0 {
		return ctx.Err()
	}
	ours, err := m.repo.Deltas(ctx, base, m.then.Head)
	m.followRenames(ctx, unmatched, ours, theirs)
	return err
}

func (m *merger) mergeInto(ctx context.Context, path string, a *arrival, delta gitrepo.Delta) {
	merged := map[gitrepo.Version]blob{}
	for _, side := range []*blob{&a.inHead, &a.inIndex, &a.onDisk} {
		result, ok := merged[side.Version]
		if !ok && !a.conflict {
			result, ok = m.merge(ctx, path, blob{Version: delta.From}, *side, blob{Version: delta.To})
			merged[side.Version] = result
			a.versions = append(a.versions, result.Version)
		}
		*side = result
		a.conflict = a.conflict || !ok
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
	switch base.ID {
	case ours.ID:
		theirs.Mode = mode
		return theirs, true
	case theirs.ID:
		ours.Mode = mode
		return ours, true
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
		settings, _ := m.repo.Git.Settings(ctx) // Without the settings, the worktree's attributes are still read.
		m.hasDriver = settings.MergeDrivers(m.repo.Location)
	}
	name := m.repo.ToRepo(path)
	switch {
	case !m.hasDriver(name):
	case m.finishedAt == "":
		result = m.indexVersion(path)
	default:
		result, _ = m.repo.Git.VersionAt(ctx, m.finishedAt, name) // Without it, the path stays a conflict.
	}
	return result
}

func (m *merger) blobOf(mode uint32, text string) blob {
	return blob{gitrepo.Version{Mode: mode, ID: m.then.BlobID([]byte(text))}, &text}
}

// text reads a blob that can be merged by lines.
func (m *merger) text(ctx context.Context, b blob) (string, bool) {
	if b.text != nil {
		return *b.text, true
	}
	content, ok := scan.ReadBlob(ctx, m.repo.Git, b.Version)
	return string(content), ok && b.Mode != gitrepo.ModeLink && lines.IsText(content)
}
