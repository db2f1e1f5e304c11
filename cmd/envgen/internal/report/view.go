package report

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/envgen/envgen/runtime/trace"
)

// runView is a trace arranged for reading. The terminal and the page show the same one.
type runView struct {
	OK       bool
	Verdict  string
	Facts    string
	Warnings []string
	Phases   []phaseView
}

type phaseView struct {
	Number             int
	Name, Facts, Cause string
	OK                 bool
	Timeline           []event
	// Rounds holds each run of the gates, the latest last.
	Rounds []*round
}

// round is one run of all the gates.
type round struct {
	Turn  int
	Gates []trace.Row
	// Stale says why the result no longer describes the worktree, if it does not.
	Stale string
}

func newRunView(log *trace.Log) runView {
	run := runView{OK: log.OK()}
	var total trace.Usage
	good, turns := 0, 0
	for i, phase := range log.Phases {
		run.Phases = append(run.Phases, newPhaseView(i+1, phase))
		total, turns = total.Add(phase.Usage), turns+phase.Turns
		if phase.OK() {
			good++
		}
	}
	run.Verdict = fmt.Sprintf("%d of %s passed", good, count(len(log.Phases), "phase"))
	if len(log.Phases) == 0 {
		run.Verdict = "No phase has begun"
	}
	run.Facts = join(count(turns, "turn"), usage(total))
	if len(log.Torn) > 0 {
		run.Warnings = append(run.Warnings, "A writer was stopped in mid-row at "+lineList(log.Torn)+".")
	}
	if len(log.Damaged) > 0 {
		run.Warnings = append(run.Warnings, "The trace is damaged at "+lineList(log.Damaged)+", so the run does not count as passed.")
	}
	return run
}

func newPhaseView(number int, phase *trace.Phase) phaseView {
	start, began := phase.Start, phase.Rows[0].Time
	view := phaseView{Number: number, Name: cmp.Or(start.Name, start.Kind, phase.ID), OK: phase.OK()}
	view.Facts = join(
		strings.TrimSpace(start.Contract+" "+start.Kind),
		count(phase.Turns, "turn"),
		elapsed(phase.Rows[len(phase.Rows)-1].Time.Sub(began)),
		usage(phase.Usage),
		began.UTC().Format("2006-01-02 15:04:05 UTC"),
	)
	var current *round
	expire := func(why string) {
		if current != nil {
			current.Stale, current = why, nil
		}
	}
	for _, row := range phase.Rows {
		switch row.Type {
		case trace.GateResult:
			if current == nil {
				current = &round{Turn: row.Turn}
				view.Rounds = append(view.Rounds, current)
			}
			current.Gates = append(current.Gates, row)
		case trace.BoundaryViolation:
			expire("before a boundary violation, so the result no longer stands")
		case trace.PhaseStart, trace.Reply, trace.AgentError:
			expire("before a later turn")
		}
		if e, ok := describe(row); ok {
			e.At = elapsed(row.Time.Sub(began))
			view.Timeline = append(view.Timeline, e)
		}
	}
	switch {
	case phase.End == nil:
		view.Cause = "it has no end: it is still running, or was stopped"
		view.Timeline = append(view.Timeline, event{style: failed, Label: "failed", Summary: view.Cause})
	case !view.OK:
		view.Cause = firstLine(cmp.Or(phase.End.Message, words(phase.End.Reason)))
	}
	return view
}

func elapsed(d time.Duration) string {
	if d < time.Minute {
		return fmt.Sprintf("%.1fs", max(d, 0).Seconds())
	}
	return d.Round(time.Second).String()
}

func lineList(numbers []int) string {
	text := "line " + strconv.Itoa(numbers[0])
	if len(numbers) > 1 {
		text += " and " + count(len(numbers)-1, "other")
	}
	return text
}

// indent lays out an envelope, unless it is nested so deeply that the layout would dwarf it.
func indent(document json.RawMessage) string {
	var out bytes.Buffer
	if json.Indent(&out, document, "", "  ") != nil || out.Len() > 20*len(document) {
		return string(document)
	}
	return out.String()
}
