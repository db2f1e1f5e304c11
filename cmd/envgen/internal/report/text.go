package report

import (
	"bufio"
	"cmp"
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
func Text(w io.Writer, log *trace.Log, colour terminal.Palette, full bool) error {
	out := bufio.NewWriter(w)
	p, run := printer{out, colour}, newRunView(log)
	for _, phase := range run.Phases {
		fmt.Fprintf(out, "%s %s  %s\n", p.badge(phase.OK), terminal.Line(phase.Name), colour.Faint(terminal.Line(phase.Facts)))
		for _, e := range phase.Timeline {
			p.event(colour.Faint(fmt.Sprintf("%8s", e.At))+"  ", 12, e)
			if full && e.Text != "" {
				p.quote(12, e.Text)
			}
		}
		for _, round := range phase.Rounds {
			heading := fmt.Sprintf("Gates after turn %d", round.Turn)
			if round.Stale != "" {
				heading += colour.Faint(" (" + round.Stale + ")")
			}
			fmt.Fprintf(out, "\n  %s\n", heading)
			for _, gate := range round.Gates {
				p.gate(4, gate)
			}
		}
		fmt.Fprintln(out)
	}
	for _, warning := range run.Warnings {
		fmt.Fprintln(out, colour.Warn(warning))
	}
	fmt.Fprintf(out, "%s %s  %s\n", p.badge(run.OK), run.Verdict, colour.Faint(run.Facts))
	return out.Flush()
}

func (p printer) event(lead string, margin int, e event) {
	paint := func(text string) string { return text }
	switch e.style {
	case passed:
		paint = p.colour.Good
	case failed, gateFailure, agentError, violation:
		paint = p.colour.Bad
	case corrected:
		paint = p.colour.Warn
	}
	p.line(lead+paint(e.Mark+" "+e.Label), margin, e.Summary)
	for _, d := range e.Details {
		p.line(strings.Repeat(" ", margin)+"- "+terminal.Line(cmp.Or(d.Item, "(reply)")), margin+2, d.Note)
	}
}

func (p printer) gate(margin int, gate trace.Row) {
	pad := strings.Repeat(" ", margin)
	fmt.Fprintf(p.w, "%s%s %s\n", pad, p.badge(gate.Passed), terminal.Line(gate.Gate))
	for _, check := range gate.Checks {
		mark := p.colour.Bad("✗")
		if check.OK {
			mark = p.colour.Good("✓")
		}
		p.line(pad+"  "+mark+" "+terminal.Line(check.Item), margin+4, check.Note)
	}
}

// line writes head, which is safe already, and then text.
func (p printer) line(head string, margin int, text string) {
	first, rest, _ := strings.Cut(strings.TrimSpace(text), "\n")
	fmt.Fprintln(p.w, strings.TrimRight(head+"  "+terminal.Line(strings.TrimSuffix(first, "\r")), " "))
	p.quote(margin, rest)
}

func (p printer) quote(margin int, text string) {
	for line := range strings.Lines(terminal.Block(text)) {
		fmt.Fprintf(p.w, "%*s%s %s\n", margin, "", p.colour.Faint("│"), strings.TrimSuffix(line, "\n"))
	}
}

func (p printer) badge(ok bool) string {
	if ok {
		return p.colour.Good("PASS")
	}
	return p.colour.Bad("FAIL")
}
