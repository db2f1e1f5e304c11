package report

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"html/template"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/envgen/envgen/internal/system/atomicfile"
	"github.com/envgen/envgen/internal/system/terminal"
	"github.com/envgen/envgen/runtime/trace"
	"github.com/envgen/envgen/templates"
)

// page is what the template shows.
type page struct {
	runView
	Limits string
	Phases []pagePhase
	// OfSessions says that the hook wrote the trace. Its page begins with the Concerns.
	OfSessions   bool
	Concerns     []concern
	MoreConcerns bool
}

type pagePhase struct {
	Number              int
	Title, Facts, Cause string
	Badge               badge
	// Judged is false for a phase that ran no gate because it had no need to.
	Judged         bool
	Changes        []changeLine
	ChangesLeftOut int
	// Open names the open work after the phase.
	Open string
	// Warnings are the first few of the verdict's. The timeline and the gates have them all.
	Warnings []detail
	Timeline []event
	Rounds   []*pageRound
	// EventsLeftOut and GatesLeftOut say what the page had no room for.
	EventsLeftOut, GatesLeftOut string
}

// Setbacks returns the last few events that were setbacks, for the list of phases.
func (p pagePhase) Setbacks() []event {
	const most = 12
	setbacks := slices.DeleteFunc(slices.Clone(p.Timeline), func(e event) bool { return !e.notable() })
	return setbacks[max(len(setbacks)-most, 0):]
}

// pageRound is one run of all the gates.
type pageRound struct {
	Turn int
	// Stale says why the result no longer describes the worktree, if it does not.
	Stale string
	// Last marks the phase's latest round. The page folds the others away.
	Last   bool
	Gates  []pageGate
	Suites []pageSuite
}

// Badge says pass if all the round's gates do.
func (r *pageRound) Badge() badge {
	return badgeIf(!slices.ContainsFunc(r.Gates, func(gate pageGate) bool { return gate.Badge != badgePass }))
}

type pageGate struct {
	round   *pageRound
	Name    string
	Badge   badge
	Checks  []trace.Check
	LeftOut int
	suites  []pageSuite
}

type pageSuite struct {
	trace.Suite
	Gate, Title, Note string
	Lines             []diffLine
}

// WriteHTML writes the report as one page that has no script and loads nothing. The page has the
// newest phases that fit its limits, and its verdict is that of the whole trace. The page is as private as
// the trace, and replaces no file but an earlier page.
func (j *Journal) WriteHTML(ctx context.Context, name string) error {
	if err := checkReplaceable(name); err != nil {
		return err
	}
	// A trace that came through a pipe was spooled to a file that only its owner reads.
	source, err := j.file.Stat()
	if err != nil {
		return err
	}
	layout, err := template.New("report").Funcs(template.FuncMap{
		// Control and direction characters are spelled out, as in a terminal.
		"text":  terminal.Block,
		"style": func() template.CSS { return template.CSS(templates.ReportStyle) },
	}).Parse(templates.ReportPage)
	if err != nil {
		return err
	}
	content, err := j.page(ctx)
	if err != nil {
		return err
	}
	return atomicfile.Stream(name, source.Mode().Perm()&0o666|0o600, func(w io.Writer) error {
		out := bufio.NewWriter(w)
		if err := layout.Execute(out, content); err != nil {
			return err
		}
		return out.Flush()
	})
}

// checkReplaceable returns an error if the named file holds anything but a page that envgen wrote.
func checkReplaceable(name string) error {
	info, err := os.Stat(name)
	if err != nil || !info.Mode().IsRegular() || info.Size() == 0 {
		return nil //nolint:nilerr // Writing reports what is wrong with the name.
	}
	file, err := os.Open(name)
	if err != nil {
		return err
	}
	defer file.Close()
	head, _ := bufio.NewReader(file).Peek(1024) // A short file gives what it has.
	if !bytes.HasPrefix(head, []byte("<!doctype html>")) || !bytes.Contains(head, []byte(" · envgen report</title>")) {
		return fmt.Errorf("%s is not a page that envgen report wrote; name another file, or remove it", name)
	}
	return nil
}

func (j *Journal) page(ctx context.Context) (page, error) {
	content := page{Limits: pageLimits}
	var sum totals
	var needed attention
	room := maxPageBytes
	for i, e := range slices.Backward(j.phases) {
		view, err := j.view(ctx, e)
		if err != nil {
			return content, err
		}
		sum.add(view)
		if len(content.Phases) == maxPagePhases || room < maxPhaseBytes {
			continue
		}
		phase, size, err := newPagePhase(view)
		if err != nil {
			return content, err
		}
		phase.Number = i + 1
		room -= size
		needed.add(view, phase.Number)
		content.OfSessions = content.OfSessions || view.inSession()
		content.Phases = append(content.Phases, phase)
	}
	slices.Reverse(content.Phases)
	content.runView = j.runView(sum)
	content.Concerns, content.MoreConcerns = needed.concerns()
	if older := j.phases[:len(j.phases)-len(content.Phases)]; len(older) > 0 {
		content.Notices = append(content.Notices, fmt.Sprintf("This page leaves out %s, of which %d failed.",
			count(len(older), "older phase"), countStates(older)[stateFailed]))
	}
	return content, nil
}

// newPagePhase returns the end of a phase's timeline and of its evidence, and their size.
func newPagePhase(view *phaseView) (phase pagePhase, size int, err error) {
	var c clipper
	phase = pagePhase{
		Title: c.text(view.title()), Facts: c.text(view.facts()), Cause: c.text(view.cause()),
		Badge: view.badge(), Judged: !view.Idle(),
	}
	if view.End != nil {
		phase.Changes, phase.ChangesLeftOut = clipChanges(&c, view.End.Changes)
		phase.Open = c.text(firstPaths(view.End.Open))
	}
	phase.Warnings = clipWarnings(&c, view.warnings())
	var events tail[event]
	if err := view.timeline(func(e event) { events.add(clipEvent(e)) }); err != nil {
		return phase, 0, err
	}
	var gates tail[pageGate]
	var round *pageRound
	err = view.evidence(
		func(turn int, stale string) { round = &pageRound{Turn: turn, Stale: stale} },
		func(row trace.Row) { gates.add(clipGate(round, row)) },
	)
	if round != nil {
		round.Last = true
	}
	phase.Timeline = foldToolCalls(events.items)
	for _, gate := range gates.items {
		if len(gate.round.Gates) == 0 {
			phase.Rounds = append(phase.Rounds, gate.round)
		}
		gate.round.Gates = append(gate.round.Gates, gate)
		gate.round.Suites = append(gate.round.Suites, gate.suites...)
	}
	phase.EventsLeftOut = countIfAny(events.dropped, "earlier event")
	phase.GatesLeftOut = countIfAny(gates.dropped, "earlier gate result")
	return phase, c.size + events.size + gates.size, err
}

// foldToolCalls makes one event of each run of tool calls, which would otherwise bury the verdicts.
func foldToolCalls(events []event) []event {
	var folded []event
	for len(events) > 0 {
		calls := slices.IndexFunc(events, func(e event) bool { return e.style != toolCall })
		if calls < 0 {
			calls = len(events)
		}
		e := events[0]
		if calls > 1 {
			lines := make([]string, calls)
			for i, call := range events[:calls] {
				lines[i] = call.At + "  " + call.Summary
			}
			e.Label = "tools"
			e.Summary = count(calls, "call")
			e.Text = strings.Join(lines, "\n")
		}
		folded = append(folded, e)
		events = events[max(calls, 1):]
	}
	return folded
}
