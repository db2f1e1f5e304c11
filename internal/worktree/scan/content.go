package scan

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/envgen/envgen/internal/worktree/change"
	"github.com/envgen/envgen/internal/worktree/disk"
	"github.com/envgen/envgen/internal/worktree/lines"
	"github.com/envgen/envgen/internal/worktree/slash"
)

// digest sums up files in any order. It guards against work that was overlooked, and not against an
// attacker, so a fast hash will do for tens of thousands of files.
type digest struct{ sum, count uint64 }

func (d *digest) add(path string, mode uint32, id string) {
	const offset, prime = 14695981039346656037, 1099511628211 // Those of FNV-1a.
	hash := uint64(offset) ^ uint64(mode)
	for _, text := range [...]string{id, path} {
		for i := range len(text) {
			hash = (hash ^ uint64(text[i])) * prime
		}
	}
	d.sum += hash ^ hash>>32
	d.count++
}

func (d *digest) String() string { return fmt.Sprintf("%d-%016x", d.count, d.sum) }

// Content sums up the files that git tracks or would track. Staging or committing them does not alter it.
func Content(ctx context.Context, plan Plan) (string, error) {
	s := newSnapshot(plan.Folder, plan.Header, plan.Backend)
	s.Records.memory = new(sync.Map)
	t := newTaker(s, Guard{})
	defer func() { t.Repos.Close() }()
	if err := t.survey(ctx); err != nil {
		return "", err
	}
	var untracked []string
	for _, f := range t.m.Files[len(t.entries):] {
		untracked = append(untracked, f.Path)
	}
	s.ExcludeLogs(plan.Logs, slices.Values(untracked))
	var all digest
	for _, f := range t.m.Files {
		if counts(s, f.Path, f.Stamp) {
			all.add(f.Path, f.Stamp.GitMode(), t.committedID(ctx, f.Path, f.Stamp))
		}
	}
	return all.String(), ctx.Err()
}

// Content is what the function Content gave at the time of the comparison.
func (d *Diff) Content(ctx context.Context) (string, error) {
	s := d.Snapshot
	reposChanged := slices.ContainsFunc(slices.Collect(d.Paths()), slash.IsGitMarker)
	if d.ignoreFilesChanged() || reposChanged || len(d.Then.Replaced) > 0 {
		// The files that the snapshot watches are no longer those that git would track.
		return Content(ctx, Plan{Header: s.Header, Folder: s.Folder(), Backend: s.backend})
	}
	return d.Digest(ctx, func(string) bool { return true }, func(string) bool { return false })
}

// Digest implements change.Set.
func (d *Diff) Digest(ctx context.Context, include, old func(path string) bool) (string, error) {
	var all digest
	for i := range d.Then.Files {
		f := &d.Then.Files[i]
		now := d.Now.found.stamps[i]
		switch {
		case !counts(d.Snapshot, f.Path, now) || d.Find(f.Path) != nil || !include(f.Path):
		case f.InGit && now == f.Stamp:
			all.add(f.Path, now.GitMode(), f.Index.ID)
		case !d.Then.Guarded[f.Path]:
			all.add(f.Path, now.GitMode(), d.Now.committedID(ctx, f.Path, now))
		}
	}
	for path, changed := range d.changes {
		isIgnored := changed.Ignored || d.Then.Guarded[path] || d.Then.Ignored.Has(path)
		if isIgnored && !d.Now.Tracks(path) || !include(path) {
			continue
		}
		if !old(path) || changed.Author == change.Other || changed.How == "" {
			now := changed.Now
			if changed.How == "" {
				now = d.Now.File(path)
			}
			if counts(d.Snapshot, path, now) {
				all.add(path, now.GitMode(), d.Now.committedID(ctx, path, now))
			}
		} else if then := judgedFrom(d.Then, changed); then != nil && counts(d.Snapshot, path, then.Stamp) {
			all.add(path, then.Stamp.GitMode(), d.earlierID(ctx, then))
		}
	}
	return all.String(), ctx.Err()
}

// earlierID is committedID for a file as it was.
func (d *Diff) earlierID(ctx context.Context, then *File) string {
	raw := d.Then.IDOf(then)
	r := d.Now.Repo(then.Path)
	if then.InGit || raw == then.Index.ID || r == nil || then.Stamp.Size > lines.MaxBytes || !d.Now.MayConvert(ctx, r) {
		return raw
	}
	var text bytes.Buffer
	if _, err := d.Then.WriteOriginal(ctx, d.Now.Repos, then, &text); err != nil || !lines.IsText(text.Bytes()) {
		return raw
	}
	return r.BlobID(bytes.ReplaceAll(text.Bytes(), crlf, lf))
}

func counts(s *Snapshot, path string, stamp disk.Stamp) bool {
	return stamp.HasContent() && !slash.IsGitMarker(path) && !s.Excludes(path)
}

// committedID returns the id that a file has in git, or would have once it is committed.
func (p *Present) committedID(ctx context.Context, path string, now disk.Stamp) string {
	r := p.Repo(path)
	if r == nil {
		return p.Identity(ctx, path, now)
	}
	entry := r.Entry(path)
	if r.vouchesFor(&entry, now) && entry.ID != "" {
		return entry.ID
	}
	c := p.then.Copies[path]
	raw := c.ID
	if c.Stamp != now || !p.then.Settled(now) {
		raw = p.Identity(ctx, path, now)
	}
	if raw == entry.ID || !p.MayConvert(ctx, r) {
		return raw
	}
	if text, isText := p.ReadText(path); isText && bytes.Contains(text, crlf) {
		return r.BlobID(bytes.ReplaceAll(text, crlf, lf))
	}
	return raw
}
