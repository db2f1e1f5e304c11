package report

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/envgen/envgen/runtime/trace"
)

// state is how a phase stands. A phase is failed until it has passed.
type state uint8

const (
	stateFailed state = iota
	statePassed
	stateIdle
)

// String returns the text of the state's badge.
func (s state) String() string { return [...]string{"fail", "pass", "idle"}[s] }

func stateOf(phase *trace.Phase) state {
	if phase.Idle() {
		return stateIdle
	}
	return stateIf(phase.OK())
}

func stateIf(passed bool) state {
	if passed {
		return statePassed
	}
	return stateFailed
}

func countStates(phases []entry) (counts [stateIdle + 1]int) {
	for _, e := range phases {
		counts[e.state]++
	}
	return counts
}

// runView is what the terminal and the page say of a whole trace.
type runView struct {
	State   state
	Verdict string
	Facts   string
	Notices []string
}

// totals sums up the phases that have been read.
type totals struct {
	turns, warnings int
	usage           trace.Usage
}

func (t *totals) add(phase *phaseView) {
	t.turns, t.warnings, t.usage = t.turns+phase.Turns, t.warnings+len(phase.warnings()), t.usage.Add(phase.Usage)
}

func (j *Journal) runView(sum totals) runView {
	counts := countStates(j.phases)
	run := runView{State: stateIf(j.OK())}
	switch judged := counts[statePassed] + counts[stateFailed]; {
	case judged > 0:
		run.Verdict = fmt.Sprintf("%d of %s passed", counts[statePassed], count(judged, "phase"))
	case counts[stateIdle] > 0:
		run.State, run.Verdict = stateIdle, "No phase had anything to check"
	default:
		run.Verdict = "No phase has begun"
	}
	if sum.warnings > 0 {
		run.Verdict += ", with " + count(sum.warnings, "warning")
	}
	run.Facts = join(count(sum.turns, "turn"), countIfAny(counts[stateIdle], "idle phase"), usage(sum.usage))
	if j.torn.count > 0 {
		run.Notices = append(run.Notices, "A writer was stopped in mid-row at "+j.torn.String()+".")
	}
	if j.damaged.count > 0 {
		run.Notices = append(run.Notices, "The trace is damaged at "+j.damaged.String()+", so the run does not count as passed.")
	}
	return run
}

// maxHeldBytes is the size up to which a phase's rows stay in memory between one reading and the next.
const maxHeldBytes = 2 << 20

// maxWarnings bounds each list of warnings that is kept for a verdict.
const maxWarnings = 100_000

// phaseView is what one reading of a phase's rows finds. The timeline and the evidence are read
// again as they are shown.
type phaseView struct {
	trace.Phase
	began, latest time.Time
	// rounds has an item for each run of all the gates. It says why the result no longer describes
	// the worktree, or is current.
	rounds []staleness
	// gateWarnings and pathWarnings are those of the latest verdict.
	gateWarnings, pathWarnings []trace.Warning
	// rows calls visit with each row.
	rows func(visit func(trace.Row)) error
}

type staleness uint8

const (
	current staleness = iota
	laterTurn
	laterViolation
)

// String says why a round of the gates is stale.
func (s staleness) String() string {
	return [...]string{"", "before a later turn", "before a boundary violation, so the result no longer stands"}[s]
}

// overtakes says what a row does to the round of the gates before it.
func overtakes(row trace.Row) staleness {
	switch row.Type {
	case trace.BoundaryViolation:
		return laterViolation
	case trace.PhaseStart, trace.Reply, trace.AgentError:
		return laterTurn
	}
	return current
}

func (j *Journal) view(ctx context.Context, e entry) (*phaseView, error) {
	v := &phaseView{rows: func(visit func(trace.Row)) error { return j.read(ctx, e, visit) }}
	var held []trace.Row
	var size int64
	for start, end := range j.runs.of(e) {
		size += end - start
	}
	hold := size <= maxHeldBytes
	err := v.rows(func(row trace.Row) {
		if v.add(row); hold {
			held = append(held, row)
		}
	})
	if hold {
		v.rows = func(visit func(trace.Row)) error {
			for _, row := range held {
				visit(row)
			}
			return nil
		}
	}
	return v, err
}

func (v *phaseView) add(row trace.Row) {
	if v.ID == "" {
		v.ID, v.began = row.Phase, row.Time
	}
	v.latest = row.Time
	v.Tally(row)
	last := len(v.rounds) - 1
	open := last >= 0 && v.rounds[last] == current
	if why := overtakes(row); why != current && open {
		v.rounds[last] = why
	}
	switch row.Type {
	case trace.Reply, trace.AgentError:
		v.gateWarnings, v.pathWarnings = nil, nil
	case trace.Warnings:
		v.pathWarnings = append(v.pathWarnings, row.Warnings[:min(len(row.Warnings), maxWarnings-len(v.pathWarnings))]...)
	case trace.GateResult:
		if !open {
			v.rounds, v.gateWarnings = append(v.rounds, current), nil
		}
		for _, check := range row.Checks {
			if check.Warning && len(v.gateWarnings) < maxWarnings {
				v.gateWarnings = append(v.gateWarnings, trace.Warning{Path: check.Item, Note: check.Note})
			}
		}
	}
}

func (v *phaseView) warnings() []trace.Warning { return slices.Concat(v.gateWarnings, v.pathWarnings) }

func (v *phaseView) name() string { return cmp.Or(v.Start.Name, v.Start.Kind, v.ID) }

func (v *phaseView) facts() string {
	return join(
		strings.TrimSpace(v.Start.Contract+" "+v.Start.Kind),
		count(v.Turns, "turn"),
		countIfAny(len(v.warnings()), "warning"),
		elapsed(v.latest.Sub(v.began)),
		usage(v.Usage),
		v.began.UTC().Format("2006-01-02 15:04:05 UTC"),
	)
}

// cause says why the phase failed. It is empty if the phase did not.
func (v *phaseView) cause() string {
	switch {
	case v.End == nil:
		return "it has no end: it is still running, or was stopped"
	case stateOf(&v.Phase) == stateFailed:
		return firstLine(cmp.Or(v.End.Message, words(v.End.Reason)))
	}
	return ""
}

// timeline calls visit with each event of the phase.
func (v *phaseView) timeline(visit func(event)) error {
	var lastWarnings []trace.Warning
	err := v.rows(func(row trace.Row) {
		e, ok := describe(row)
		if !ok {
			return
		}
		if row.Type == trace.Warnings {
			// Each turn repeats the warnings that still hold.
			if slices.Equal(row.Warnings, lastWarnings) {
				e.Summary, e.Details = e.Summary+", as before", nil
			}
			lastWarnings = row.Warnings
		}
		e.At = elapsed(row.Time.Sub(v.began))
		visit(e)
	})
	if err == nil && v.End == nil {
		visit(event{style: failed, Label: "failed", Summary: v.cause()})
	}
	return err
}

// evidence calls begin at the start of each round of the gates, and gate with each of its results.
func (v *phaseView) evidence(begin func(turn int, stale string), gate func(trace.Row)) error {
	if len(v.rounds) == 0 {
		return nil
	}
	rounds, open := v.rounds, false
	return v.rows(func(row trace.Row) {
		if open = open && overtakes(row) == current; row.Type != trace.GateResult {
			return
		}
		if !open && len(rounds) > 0 {
			begin(row.Turn, rounds[0].String())
			rounds, open = rounds[1:], true
		}
		gate(row)
	})
}

func elapsed(d time.Duration) string {
	if d < time.Minute {
		return fmt.Sprintf("%.1fs", max(d, 0).Seconds())
	}
	return d.Round(time.Second).String()
}

// String names the first line, and counts the others.
func (s lineSet) String() string {
	text := "line " + strconv.Itoa(s.numbers[0])
	if s.count > 1 {
		text += " and " + count(s.count-1, "other")
	}
	return text
}
