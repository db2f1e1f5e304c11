package worktree

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/envgen/envgen/internal/worktree/author"
	"github.com/envgen/envgen/internal/worktree/change"
	"github.com/envgen/envgen/internal/worktree/openwork"
	"github.com/envgen/envgen/internal/worktree/pattern"
	"github.com/envgen/envgen/internal/worktree/presence"
	"github.com/envgen/envgen/internal/worktree/scan"
)

// These records of a snapshot hold what its scans have settled about authors.
const (
	ledgerRecord  = "ledger"
	authorsRecord = "authors"
)

// authors are those that later scans of the phase keep to.
type authors struct {
	Given author.Given
	// Claimed has the paths that are the agent's because its envelope named them.
	Claimed map[string]bool
}

// comparison is one diff of the worktree, with the author of each change and the open work laid over it.
type comparison struct {
	*scan.Diff
	testimony author.Testimony
	authors   authors
	// open is the work of earlier turns. It is empty outside a session.
	open *openwork.Work
	// branch is set if the diff is from a branch that the agent has switched to.
	branch string
	// settings has the rulings on changes to the host's settings, which take the place of the boundary's.
	settings map[string]ruling
}

// blames reports whether a change is the agent's to answer for, and needs a claim.
func (c *comparison) blames(changed *scan.Change) bool {
	return changed.Author == change.Agent && !changed.Incidental && !c.Snapshot.Excludes(changed.Path)
}

// claim makes a change the agent's if its author is unknown or somebody else, and reports whether it did.
func (c *comparison) claim(path string) bool {
	changed := c.Find(path)
	if changed == nil || changed.Author != change.Unknown && changed.Author != change.Other {
		return false
	}
	changed.Author = change.Agent
	c.authors.Claimed[path] = true
	return true
}

// rememberAuthors has the phase's later scans keep to the authors of this one.
func (c *comparison) rememberAuthors() error {
	return c.Snapshot.Records.Write(authorsRecord, c.authors)
}

// comparer compares a phase's worktree with its snapshot, under one boundary.
type comparer struct {
	phase   *Phase
	rules   *rules
	session *Session
	witness Witness
	// last is the worktree as the last comparison found it.
	last *scan.Present
}

func newComparer(p *Phase, boundary Boundary) (*comparer, error) {
	compiled, err := boundary.compile(&p.snapshot.Header)
	c := &comparer{phase: p, rules: compiled, session: p.options.Session}
	if c.session != nil {
		c.witness = c.session.Witness
	}
	return c, err
}

// compare scans the worktree. gates is nil unless gates have just run in this process. The caller
// closes the comparison.
func (c *comparer) compare(ctx context.Context, gates *gateRun) (*comparison, error) {
	compared, err := c.compareFiles(ctx, gates)
	if err != nil && !errors.Is(err, ErrNoRepository) {
		return nil, fmt.Errorf("compare %s with its snapshot: %w", c.phase.Dir(), err)
	}
	return compared, err
}

func (c *comparer) compareFiles(ctx context.Context, gates *gateRun) (*comparison, error) {
	snapshot := c.phase.snapshot
	m, err := snapshot.Load(ctx)
	if err != nil {
		return nil, err
	}
	if err := c.phase.journal.Recover(); err != nil {
		return nil, err
	}
	compared := &comparison{open: new(openwork.Work), authors: authors{Claimed: map[string]bool{}}}
	var ownCommits map[string]bool
	if c.session != nil {
		ownCommits = openwork.Commits(c.session.entry(snapshot))
	}
	if c.session != nil && c.session.Interactive {
		if m, compared.branch, err = author.FollowSwitch(ctx, m, ownCommits); err != nil {
			return nil, err
		}
	}
	if compared.Diff, err = scan.Compare(ctx, m, c.rules.guard, c.last); err != nil {
		return nil, err
	}
	c.last = compared.Now
	snapshot.ExcludeLogs(c.phase.options.Logs, compared.Paths())
	compared.testimony = author.Ask(c.witness, compared.Diff)
	err = c.findAuthors(ctx, compared, ownCommits, gates)
	if err == nil && c.session != nil {
		err = c.applySession(ctx, compared)
	}
	if err != nil {
		compared.Close()
		return nil, err
	}
	return compared, nil
}

// findAuthors takes from the agent what commits, gates and other phases have changed.
func (c *comparer) findAuthors(ctx context.Context, compared *comparison, own map[string]bool, gates *gateRun) error {
	records := c.phase.snapshot.Records
	ledger := author.Ledger{}
	if err := records.ReadIfThere(ledgerRecord, &ledger); err != nil {
		return err
	}
	if err := author.Explain(ctx, compared.Diff, ledger, own); err != nil {
		return err
	}
	c.shareWithOverlapping(compared)
	byGate := changedByGates(compared.Diff, gates)
	if byGate == nil {
		return nil
	}
	if ledger.CreditGates(ctx, compared.Diff, byGate) {
		if err := records.Write(ledgerRecord, ledger); err != nil {
			return err
		}
	}
	_ = records.Delete(gatesRecord) // A read-only state folder has none.
	return nil
}

func (c *comparer) shareWithOverlapping(compared *comparison) {
	if len(compared.Changes()) == 0 {
		return
	}
	// A scan under no boundary still goes by the writes that the phase began with.
	own := c.rules
	if header := &c.phase.snapshot.Header; own.Writes == nil && header.Confined {
		pinned, err := Boundary{Writes: append([]string{}, header.Writes...), Protected: own.Protected}.compile(header)
		if err != nil {
			return
		}
		own = pinned
	}
	// Tool events tell sessions apart better than their boundaries can.
	others := slices.DeleteFunc(c.phase.presence.Overlapping(), func(other presence.Presence) bool {
		return other.InSession && c.witness != nil
	})
	author.ShareWith(others, compared.Diff, func(changed *scan.Change) (forbidden, protected bool) {
		ruled := own.onChange(compared, changed)
		return ruled.rule != "", ruled.protection != pattern.None
	})
}

// applySession asks the witness, lays the open work over the diff, and rules on the host's settings.
func (c *comparer) applySession(ctx context.Context, compared *comparison) (err error) {
	records := c.phase.snapshot.Records
	if err := records.ReadIfThere(authorsRecord, &compared.authors); err != nil {
		return err
	}
	compared.authors.Given = compared.testimony.Apply(ctx, compared.authors.Given)
	if compared.open, err = openwork.Load(records.Entry); err != nil {
		return err
	}
	if err := compared.open.Overlay(ctx, compared.Diff); err != nil {
		return err
	}
	for path := range compared.authors.Claimed {
		compared.claim(path)
	}
	compared.settings = c.session.ruleOnSettings(ctx, compared.Diff)
	return ctx.Err()
}
