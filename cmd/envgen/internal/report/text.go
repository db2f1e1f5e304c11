package report

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/envgen/envgen/internal/system/terminal"
	"github.com/envgen/envgen/runtime/trace"
)

// printer writes for a terminal. Whatever came from a trace goes through package terminal, and its
// further lines are set behind a bar, so that it cannot pass for a line of the report.
type printer struct {
	w      io.Writer
	colour terminal.Palette
}

// Text writes the report for a terminal. With full, it includes prompts, replies and corrections.
func (j *Journal) Text(ctx context.Context, w io.Writer, colour terminal.Palette, full bool) error {
	out := bufio.NewWriter(w)
	p := printer{out, colour}
	var sum totals
	for _, e := range j.phases {
		phase, err := j.view(ctx, e)
		if err == nil {
			err = p.phase(phase, full)
		}
		if err != nil {
			return err
		}
		// A reader that has gone away, as head does, ends the work here.
		if _, err := fmt.Fprintln(out); err != nil {
			return err
		}
		sum.add(phase)
	}
	run := j.runView(sum)
	for _, notice := range run.Notices {
		fmt.Fprintln(out, colour.Warn(notice))
	}
	fmt.Fprintf(out, "%s %s  %s\n", p.badge(run.Badge), run.Verdict, colour.Faint(run.Facts))
	return out.Flush()
}

func (p printer) phase(phase *phaseView, full bool) error {
	title := phase.name()
	if phase.inSession() {
		title = phase.title()
	}
	fmt.Fprintf(p.w, "%s %s  %s\n", p.badge(phase.badge()), terminal.Line(title), p.colour.Faint(terminal.Line(phase.facts())))
	err := phase.timeline(func(e event) {
		p.event(p.colour.Faint(fmt.Sprintf("%8s", e.At))+"  ", 12, e)
		if full {
			p.quote(12, e.body())
		}
	})
	if err != nil {
		return err
	}
	err = phase.evidence(func(turn int, stale string) {
		if stale != "" {
			stale = p.colour.Faint(" (" + stale + ")")
		}
		fmt.Fprintf(p.w, "\n  Gates after turn %d%s\n", turn, stale)
	}, func(gate trace.Row) { p.gate(4, gate) })
	if phase.End != nil {
		p.changes(phase.End, full)
	}
	return err
}

func (p printer) event(lead string, margin int, e event) {
	paint := func(text string) string { return text }
	switch e.style {
	case passed:
		paint = p.colour.Good
	case failed, gateFailure, agentError, violation:
		paint = p.colour.Bad
	case corrected, warned, refusedTool, notFinished, accepted:
		paint = p.colour.Warn
	}
	p.line(lead+paint(e.Mark+" "+e.Label), margin, e.Summary)
	for _, d := range e.Details {
		p.line(strings.Repeat(" ", margin)+"- "+terminal.Line(cmp.Or(d.Item, "(reply)")), margin+2, d.Note)
	}
}

func (p printer) gate(margin int, gate trace.Row) {
	pad := strings.Repeat(" ", margin)
	fmt.Fprintf(p.w, "%s%s %s\n", pad, p.badge(badgeIf(gate.Passed)), terminal.Line(gate.Gate))
	for _, check := range gate.Checks {
		mark := p.colour.Bad("✗")
		if check.OK && check.Warning {
			mark = p.colour.Warn(warned.Mark)
		} else if check.OK {
			mark = p.colour.Good("✓")
		}
		p.line(pad+"  "+mark+" "+terminal.Line(check.Item), margin+4, NoteBeside(gate.Suites, check.Item, check.Note))
	}
	p.suites(margin+2, gate.Suites)
}

// line writes head, which is safe already, and then text.
func (p printer) line(head string, margin int, text string) {
	first, rest, _ := strings.Cut(strings.TrimSpace(text), "\n")
	fmt.Fprintln(p.w, strings.TrimRight(head+"  "+terminal.Line(strings.TrimSuffix(first, "\r")), " "))
	p.quote(margin, rest)
}

func (p printer) quote(margin int, text string) {
	for line := range strings.Lines(text) {
		fmt.Fprintf(p.w, "%*s%s %s\n", margin, "", p.colour.Faint("│"), strings.TrimSuffix(terminal.Block(line), "\n"))
	}
}

func (p printer) badge(b badge) string {
	text := strings.ToUpper(string(b))
	switch b {
	case badgePass:
		return p.colour.Good(text)
	case badgeIdle:
		return p.colour.Faint(text)
	case badgeFail:
		return p.colour.Bad(text)
	}
	return p.colour.Warn(text)
}
