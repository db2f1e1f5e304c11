package scan

import (
	"bytes"
	"context"
	"io"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/envgen/envgen/internal/git/gitrepo"
	"github.com/envgen/envgen/internal/worktree/change"
	"github.com/envgen/envgen/internal/worktree/lines"
)

// work is uncommitted content from before the phase that its file no longer holds as it was.
type work struct {
	path, id string
	size     int64
	inHead   gitrepo.Version
	// staged is set for content that only the index had.
	staged bool
	writer change.Author
	write  func(io.Writer) error
	// missing are the uncommitted lines that the file has lost. It is nil if that is not known by lines.
	missing []string
}

// touchedWork returns the uncommitted files that have other content now. It looks only at those files.
func (s *Snapshot) touchedWork(ctx context.Context) (touched []*work) {
	m := s.manifest
	for _, path := range slices.Sorted(maps.Keys(m.Copies)) {
		c := m.Copies[path]
		if !c.Uncommitted || c.Writer == change.GateCommand || c.Stamp.Size == 0 || isGitMarker(path) || s.Excludes(path) {
			continue
		}
		now, _ := lstat(s.abs(path))
		if now == c.Stamp && m.settled(now) || now.Size == c.Stamp.Size && s.contentID(ctx, path, now) == c.ID {
			continue
		}
		touched = append(touched, &work{
			path: path, id: c.ID, size: c.Stamp.Size, inHead: c.InHead, writer: c.Writer,
			write: func(w io.Writer) error { return s.writeCopy(path, w) },
		})
	}
	return touched
}

// wipedWork returns the uncommitted work that is gone. An edit that keeps the uncommitted lines
// wipes nothing, and neither does moving them to a new file or committing them.
func (d *Diff) wipedWork(ctx context.Context) ([]*work, error) {
	s := d.snapshot
	touched := s.touchedWork(ctx)
	if len(touched) == 0 && len(d.unstaged) == 0 {
		return nil, nil
	}
	all, err := s.reopen(ctx, false)
	if err != nil {
		return nil, err
	}
	defer all.close()
	for _, then := range d.unstaged {
		if r := all[s.manifest.owner(then.Path)]; r != nil {
			if content, ok := r.readBlob(ctx, then.Index); ok {
				touched = append(touched, &work{
					path: then.Path, id: then.Index.ID, size: int64(len(content)), inHead: s.manifest.InHead[then.Path], staged: true,
					write: func(w io.Writer) error { return r.Blob(ctx, then.Index.ID, w) },
				})
			}
		}
	}
	wiped := slices.DeleteFunc(touched, func(w *work) bool { return !d.isWiped(ctx, all[s.manifest.owner(w.path)], w) })
	return d.dropMoved(ctx, wiped), ctx.Err()
}

func (d *Diff) isWiped(ctx context.Context, r *repo, w *work) bool {
	was := d.snapshot.manifest.Repos[d.snapshot.manifest.owner(w.path)]
	// What an unfinished merge or rebase had put into the file is safe in the commits that it came from.
	merging := was.History.Operation.Merging
	if stoppedAt := was.History.Operation.StoppedAt; stoppedAt != "" {
		merging = append(slices.Clip(merging), stoppedAt)
	}
	var committed, merged []byte
	if r != nil {
		versionAt := func(commit string) gitrepo.Version {
			version, _ := r.VersionAt(ctx, commit, r.toRepo(w.path)) // A commit that cannot be read holds no copy.
			return version
		}
		if r.repoInfo.Head != was.Head && versionAt(r.repoInfo.Head).ID == w.id {
			return false
		}
		for _, commit := range merging {
			version := versionAt(commit)
			if version.ID == w.id {
				return false
			}
			content, _ := r.readBlob(ctx, version)
			merged = slices.Concat(merged, lf, content)
		}
		committed, _ = r.readBlob(ctx, w.inHead)
	}
	var then bytes.Buffer
	now, isText := d.readText(w.path)
	if w.size > lines.MaxBytes || w.write(&then) != nil || !lines.IsText(then.Bytes()) {
		return w.writer != change.Agent || !d.fileNow(w.path).Exists
	}
	inHead, before, after := wordsOf(committed), wordsOf(then.Bytes()), wordsOf(now)
	w.missing = slices.DeleteFunc(lostLines(append(wordsOf(merged), inHead...), before, after), conflictMarker.MatchString)
	// A person's removal of lines is work too, which a reset undoes.
	if reset := !isText || slices.Equal(after, inHead); reset {
		return !slices.Equal(before, inHead) && (isText && len(merging) == 0 || len(w.missing) > 0)
	}
	// Agents rework their own lines from an earlier phase all the time.
	return len(w.missing) > 0 && w.writer != change.Agent
}

var conflictMarker = regexp.MustCompile(`^(<{7} |\|{7} |={7}$|>{7} )`)

// readText returns the content of a file or a link, if it is text that can be compared.
func (d *Diff) readText(path string) ([]byte, bool) {
	now := d.fileNow(path)
	if !now.hasContent() || now.Size > lines.MaxBytes {
		return nil, false
	}
	file, _, err := openContent(d.snapshot.abs(path), now)
	if err != nil {
		return nil, false
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, lines.MaxBytes))
	return content, err == nil && lines.IsText(content)
}

// wordsOf returns the lines that are not blank, with their spacing evened out, as a formatter may change it.
func wordsOf(text []byte) (evened []string) {
	for _, line := range lines.Split(string(text)) {
		if words := strings.Fields(line); len(words) > 0 {
			evened = append(evened, strings.Join(words, " "))
		}
	}
	return evened
}

// maxLineTrials bounds the search for lines that were edited and not removed.
const maxLineTrials = 1 << 20

// lostLines returns the lines that before added to inHead, and that after has neither as they were nor lightly edited.
func lostLines(inHead, before, after []string) (lost []string) {
	count := func(lines []string) map[string]int {
		counts := make(map[string]int, len(lines))
		for _, line := range lines {
			counts[line]++
		}
		return counts
	}
	committed, earlier, later := count(inHead), count(before), count(after)
	fresh := slices.DeleteFunc(slices.Clone(after), func(line string) bool { return committed[line] > 0 || earlier[line] > 0 })
	trials := 0
	for line, times := range earlier {
		if times <= committed[line] || later[line] > committed[line] {
			continue
		}
		if trials += len(fresh); trials > maxLineTrials || !slices.ContainsFunc(fresh, func(other string) bool { return keepsMostOf(line, other) }) {
			lost = append(lost, line)
		}
	}
	return lost
}

// keepsMostOf reports whether edited has three quarters of line, at its start and its end.
func keepsMostOf(line, edited string) bool {
	limit := min(len(line), len(edited))
	start, end := 0, 0
	for start < limit && line[start] == edited[start] {
		start++
	}
	for start+end < limit && line[len(line)-1-end] == edited[len(edited)-1-end] {
		end++
	}
	return 4*(start+end) >= 3*len(line)
}

// dropMoved leaves out the work that the phase's new files hold.
func (d *Diff) dropMoved(ctx context.Context, wiped []*work) []*work {
	sizes, ids, seen := map[int64]bool{}, map[string]bool{}, map[string]bool{}
	for _, w := range wiped {
		sizes[w.size] = true
		for _, line := range w.missing {
			seen[line] = false
		}
	}
	for _, changed := range d.Changes {
		if len(wiped) == 0 || changed.How != change.Added {
			continue
		}
		if sizes[changed.now.Size] {
			ids[d.snapshot.contentID(ctx, changed.Path, changed.now)] = true
		}
		text, _ := d.readText(changed.Path)
		for _, line := range wordsOf(text) {
			if _, wanted := seen[line]; wanted {
				seen[line] = true
			}
		}
	}
	return slices.DeleteFunc(wiped, func(w *work) bool {
		moved := ids[w.id] || len(w.missing) > 0 && !slices.ContainsFunc(w.missing, func(line string) bool { return !seen[line] })
		d.movedWork = d.movedWork || moved && w.writer == ""
		return moved
	})
}
