// Package cut makes releases: it checks the version against the changes, holds a major release's
// breaks against its migrations, and freezes the result in the folder that package release reads.
package cut

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/envgen/envgen/cmd/envgen/internal/transaction"
	"github.com/envgen/envgen/generator"
	"github.com/envgen/envgen/internal/release"
	"github.com/envgen/envgen/internal/release/frozen"
	"github.com/envgen/envgen/runtime/envelope/shape"
	"github.com/envgen/envgen/spec"
	"github.com/envgen/envgen/spec/diff"
)

// Options adjusts Prepare.
type Options struct {
	// Bump sets the spec's version, if it does not cover the changes, to the lowest that does.
	Bump bool
	// Package is the folder of the generated Go package, if it is not where the spec puts it.
	Package string
	Date    time.Time
}

// Plan is a release in memory.
type Plan struct {
	Contract string `json:"contract"`
	Version  string `json:"version"`
	Previous string `json:"previous,omitempty"`
	// Exists is set if the version was released before and nothing has changed. There is then nothing to write.
	Exists bool `json:"already_released,omitempty"`
	// Declared is the version that the spec had, if the release changes it.
	Declared string        `json:"bumped_from,omitempty"`
	Bump     diff.Bump     `json:"bump"`
	Changes  []diff.Change `json:"changes"`
	// Files lists what is written: each file of the release, and then the others.
	Files []string `json:"files"`
	// Changelog is what the changelog gains, and Memo is a major release's.
	Changelog string   `json:"changelog,omitempty"`
	Memo      string   `json:"memo,omitempty"`
	Warnings  []string `json:"warnings,omitempty"`
	// Regenerate is set if the release changes what go generate writes.
	Regenerate bool `json:"regenerate"`

	Dir    string `json:"-"`
	writes []transaction.Write
}

// Refusal says why a spec cannot be released as it is.
type Refusal struct {
	Reason  string         `json:"reason"`
	Changes []diff.Change  `json:"changes,omitempty"`
	Faults  []frozen.Fault `json:"faults,omitempty"`
	// Unanswered lists the breaks that need a migration, and Outline is YAML to start one from.
	Unanswered []Break `json:"unanswered,omitempty"`
	Outline    string  `json:"outline,omitempty"`
}

func (r *Refusal) Error() string { return r.Reason }

func refuse(format string, args ...any) *Refusal {
	return &Refusal{Reason: fmt.Sprintf(format, args...)}
}

// Prepare builds the release of a spec, and writes nothing. If the spec is not fit, its error is a *Refusal.
func Prepare(ctx context.Context, s *spec.Spec, opts Options) (*Plan, error) {
	folder, err := openIntact(s)
	if err != nil {
		return nil, err
	}
	plan := &Plan{Contract: s.Name, Version: s.Version, Previous: folder.Newest(), Changes: []diff.Change{}, Files: []string{}}
	if err := plan.chooseVersion(folder, s, opts.Bump); err != nil {
		return nil, err
	}
	if plan.Dir = folder.Path(plan.Version); plan.Exists {
		return plan, nil
	}
	var edits []transaction.Write
	if plan.Version != s.Version {
		var edit transaction.Write
		if s, edit, err = bump(s, plan.Version); err != nil {
			return nil, err
		}
		edits = append(edits, edit)
	}
	files, err := freeze(s)
	if err != nil {
		return nil, err
	}
	eras, err := folder.Eras(s)
	if err != nil {
		return nil, err
	}
	if series := folder.Series(s); len(eras) > 0 && release.Opener(series[len(eras)]) == s.Version {
		era := eras[len(eras)-1]
		old, err := folder.Load(era.Contract.Version)
		if err != nil {
			return nil, err
		}
		if err := plan.addMemo(ctx, files, newAudit(old, era, s), opts.Package); err != nil {
			return nil, err
		}
	}
	plan.Regenerate = plan.Declared != "" || plan.Memo != ""
	return plan, plan.addWrites(folder, files, edits, opts.Date.Format(time.DateOnly))
}

// Write puts the release on disk, whole or not at all.
func (p *Plan) Write(ctx context.Context) error { return transaction.Commit(ctx, p.writes) }

func openIntact(s *spec.Spec) (*release.Folder, error) {
	folder, err := release.Open(s)
	if err != nil {
		return nil, err
	}
	faults, err := folder.Verify()
	if err == nil && faults != nil {
		err = &Refusal{Reason: release.Advice, Faults: faults}
	}
	return folder, err
}

func (p *Plan) chooseVersion(folder *release.Folder, s *spec.Spec, bump bool) error {
	if p.Previous == "" {
		return nil
	}
	previous, err := folder.Load(p.Previous)
	if err != nil {
		return err
	}
	report := diff.Compare(previous, s, diff.Options{})
	p.Bump, p.Changes = report.Bump, report.Changes
	var refusal *Refusal
	switch order := frozen.Compare(s.Version, p.Previous); {
	case report.Bump == diff.None && order == 0:
		p.Version, p.Exists = p.Previous, true
	case report.Covered:
	case report.Bump == diff.None, order < 0 && !bump && !folder.Has(s.Version):
		refusal = refuse("Version %s is below the newest release, %s. Releases only go forward.", s.Version, p.Previous)
	case bump:
		p.Declared, p.Version = s.Version, report.LeastVersion
	case folder.Has(s.Version):
		refusal = refuse("Version %s is released, and is never rewritten. This is a %s change from %s: set the version to %s, or use --bump.",
			s.Version, report.Bump, p.Previous, report.LeastVersion)
	default:
		refusal = refuse("Version %s does not cover a %s change from %s. Set it to %s, or use --bump.", s.Version, report.Bump, p.Previous, report.LeastVersion)
	}
	if refusal == nil {
		return nil
	}
	refusal.Changes = report.Changes
	return refusal
}

// freeze returns the files that every release has.
func freeze(s *spec.Spec) (frozen.Files, error) {
	// Where the spec sends its own output has no bearing on a release's layout.
	plain := *s
	plain.Targets = nil
	docs, err := generator.Generate(&plain, generator.Options{Targets: []string{"docs"}})
	if err != nil {
		return nil, err
	}
	files := frozen.Files(docs.Files)
	files[frozen.SpecFile] = frozen.UnixLines(s.Bundle())
	for _, kind := range s.Kinds {
		name := path.Join("schema", kind.Name+".schema.json")
		if files[name], err = generator.Schema(kind, "", schemaID(s, kind)); err != nil {
			return nil, err
		}
	}
	return files, nil
}

// schemaID is the schema's address if the releases are served, and otherwise a name.
func schemaID(s *spec.Spec, kind *shape.Kind) string {
	if s.Release.BaseURL == "" {
		return "urn:envgen:" + url.PathEscape(s.Name) + ":" + s.Version + ":" + url.PathEscape(kind.Name)
	}
	return strings.TrimRight(s.Release.BaseURL, "/") + "/" + s.Version + "/schema/" + url.PathEscape(kind.Name) + ".schema.json"
}

// addWrites orders the writes so that the index, which makes a release one, comes last.
func (p *Plan) addWrites(folder *release.Folder, files frozen.Files, edits []transaction.Write, date string) error {
	files[frozen.SumsFile] = files.Sums()
	index := folder.Index
	index.Latest = p.Version
	index.Versions = append(slices.Clip(index.Versions), frozen.Entry{Version: p.Version, Date: date, SHA256: frozen.Sum(files[frozen.SumsFile])})
	indexText, err := json.MarshalIndent(index, "", "  ")
	if err != nil {
		return err
	}
	log, err := readDocument(folder.Path(release.ChangelogFile))
	if err != nil {
		return err
	}
	p.Changelog = p.changelogEntry()
	logWrite, err := log.with(addToChangelog(log.text, p.Contract, p.Version, date, p.Changelog))
	if err != nil {
		return err
	}
	p.writes = slices.Concat([]transaction.Write{
		{Path: p.Dir, Files: files, Fresh: true},
		{Path: folder.Path(release.LatestDir), Files: files, Fresh: p.Previous == ""},
		logWrite,
	}, edits, []transaction.Write{{Path: folder.Path(release.IndexFile), Content: append(indexText, '\n')}})
	for _, name := range slices.Sorted(maps.Keys(files)) {
		p.Files = append(p.Files, folder.Path(p.Version, name))
	}
	for i, w := range p.writes {
		if _, err := os.Lstat(w.Path); w.Fresh && err == nil {
			return fmt.Errorf(`%s is in the way; move it, or give the releases another folder with "release: {dir: NAME}"`, w.Path)
		}
		if i > 0 {
			p.Files = append(p.Files, w.Path)
		}
	}
	return nil
}

func (p *Plan) changelogEntry() string {
	var b strings.Builder
	if p.Memo != "" {
		fmt.Fprintf(&b, "[How to migrate](%s/%s)\n", p.Version, release.MemoFile)
	}
	headings := map[diff.Bump]string{diff.Major: "Breaking", diff.Minor: "Compatible", diff.Patch: "Docs and examples"}
	for i, change := range p.Changes {
		if i == 0 || change.Bump != p.Changes[i-1].Bump {
			fmt.Fprintf(&b, "\n### %s\n\n", headings[change.Bump])
		}
		subject := ""
		if change.Path != "" {
			subject = change.Kind + ": "
		}
		fmt.Fprintf(&b, "- %s\n", markdownText(subject+change.Message))
	}
	if p.Previous == "" {
		return "First release.\n"
	}
	return cmp.Or(strings.TrimPrefix(b.String(), "\n"), "Nothing has changed in meaning.\n")
}
