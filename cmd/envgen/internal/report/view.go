package report

import (
	"cmp"
	"context"
	"encoding/json"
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

// badge is the word that heads a result.
type badge string

const (
	badgeFail badge = "fail"
	badgePass badge = "pass"
	badgeIdle badge = "idle"
	// badgeNotFinished is for a turn of a session in which the agent said that it has not finished.
	badgeNotFinished badge = "not finished"
	// badgeAccepted is for a person's acceptance of open work.
	badgeAccepted badge = "accepted"
	// badgeStale is for a pass that the worktree has moved on from.
	badgeStale badge = "stale"
)

// Class is the badge's name in the page's style sheet.
func (b badge) Class() string { return strings.ReplaceAll(string(b), " ", "-") }

func (s state) badge() badge { return [...]badge{badgeFail, badgePass, badgeIdle}[s] }

func badgeIf(passed bool) badge { return stateIf(passed).badge() }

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
	Badge   badge
	Verdict string
	Facts   string
	Notices []string
}

// totals sums up the phases that have been read.
type totals struct {
	turns, warnings          int
	notFinished, acceptances int
	usage                    trace.Usage
}

func (t *totals) add(phase *phaseView) {
	t.turns += phase.Turns
	t.warnings += len(phase.warnings())
	t.usage = t.usage.Add(phase.Usage)
	switch phase.badge() {
	case badgeNotFinished:
		t.notFinished++
	case badgeAccepted:
		t.acceptances++
	}
}

func (j *Journal) runView(sum totals) runView {
	counts := countStates(j.phases)
	run := runView{Badge: badgeIf(j.OK())}
	switch judged := counts[statePassed] + counts[stateFailed]; {
	case judged > 0:
		run.Verdict = fmt.Sprintf("%d of %s passed", counts[statePassed], count(judged, "phase"))
	case counts[stateIdle] > 0:
		run.Badge = badgeIdle
		run.Verdict = "No phase had anything to check"
	default:
		run.Verdict = "No phase has begun"
	}
	if sum.notFinished > 0 {
		run.Verdict += fmt.Sprintf(", and %d did not finish", sum.notFinished)
	}
	if sum.notFinished > 0 && sum.notFinished == counts[stateFailed] && j.damaged.count == 0 {
		run.Badge = badgeNotFinished
	}
	if sum.warnings > 0 {
		run.Verdict += ", with " + count(sum.warnings, "warning")
	}
	run.Facts = join(
		count(sum.turns, "turn"),
		countIfAny(counts[stateIdle]-sum.acceptances, "idle phase"),
		countIfAny(sum.acceptances, "acceptance"),
		usage(sum.usage),
	)
	if j.stale {
		run.Notices = append(run.Notices,
			"The worktree has changed since this verdict, which does not stand for what is there now.")
	}
	if j.stale && counts[statePassed] > 0 {
		run.Badge = badgeStale
	}
	if j.acceptedSince {
		run.Notices = append(run.Notices, "A person has accepted open work since. Without --last, the report shows it.")
	}
	if j.torn.count > 0 {
		run.Notices = append(run.Notices, "A writer was stopped in mid-row at "+j.torn.String()+".")
	}
	if j.damaged.count > 0 {
		run.Notices = append(run.Notices,
			"The trace is damaged at "+j.damaged.String()+", so the run does not count as passed.")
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
	// act is the row of a phase that records a person's command or acceptance, and no turn.
	act *trace.Row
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
		v.add(row)
		if hold {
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
		v.ID = row.Phase
		v.began = row.Time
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
		v.gateWarnings = nil
		v.pathWarnings = nil
	case trace.Command, trace.Acceptance:
		v.act = new(row)
	case trace.Warnings:
		v.pathWarnings = append(v.pathWarnings, row.Warnings[:min(len(row.Warnings), maxWarnings-len(v.pathWarnings))]...)
	case trace.GateResult:
		if !open {
			v.rounds = append(v.rounds, current)
			v.gateWarnings = nil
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

// inSession reports whether the phase is one prompt of a session that the hook judged.
func (v *phaseView) inSession() bool { return v.Start.Session != "" }

// title is the phase's request, unless it was given a name of its own.
func (v *phaseView) title() string {
	hasName := v.Start.Name != "" && v.Start.Name != v.Start.Kind
	switch {
	case v.act != nil && v.act.Text == byCommit:
		return "A commit of open work"
	case v.act != nil:
		return firstLine(v.act.Text)
	case hasName && !v.inSession():
		return firstLine(v.Start.Name)
	}
	return firstLine(cmp.Or(strings.TrimSpace(v.Start.Request), v.name()))
}

func (v *phaseView) badge() badge {
	switch {
	case v.act != nil && v.act.Type == trace.Acceptance:
		return badgeAccepted
	case v.inSession() && v.End != nil && v.End.Reason == reasonReportedFailure:
		return badgeNotFinished
	}
	return stateOf(&v.Phase).badge()
}

func (v *phaseView) facts() string {
	began := v.began.UTC().Format("2006-01-02 15:04:05 UTC")
	if v.act != nil {
		return began
	}
	branch := ""
	if v.End != nil && v.End.Branch != "" {
		branch = "judged from the branch " + v.End.Branch
	}
	return join(
		strings.TrimSpace(v.Start.Contract+" "+v.Start.Kind),
		count(v.Turns, "turn"),
		countIfAny(len(v.warnings()), "warning"),
		branch,
		elapsed(v.latest.Sub(v.began)),
		usage(v.Usage),
		began,
	)
}

// cause says why the phase did not pass. It is empty if the phase passed or was idle.
func (v *phaseView) cause() string {
	switch {
	case v.End == nil:
		return "it has no end: it is still running, or was stopped"
	case v.badge() == badgeNotFinished:
		return cmp.Or(v.ownWords(), firstLine(v.End.Message))
	case stateOf(&v.Phase) == stateFailed:
		return firstLine(cmp.Or(v.End.Message, words(v.End.Reason)))
	}
	return ""
}

// ownWords returns the status and the summary that the agent gave, if its envelope has such fields.
func (v *phaseView) ownWords() string {
	var claim struct{ Status, Summary string }
	_ = json.Unmarshal(v.Envelope, &claim) // A field of another type stays empty.
	if claim.Status == "" || claim.Summary == "" {
		return firstWords(claim.Status+claim.Summary, 300)
	}
	return firstWords(claim.Status+": "+claim.Summary, 300)
}

// timeline calls visit with each event of the phase.
func (v *phaseView) timeline(visit func(event)) error {
	var lastWarnings []trace.Warning
	err := v.rows(func(row trace.Row) {
		e, ok := describe(row)
		// A person's act has a start and an end only to be a phase like any other.
		if !ok || v.act != nil && row.Type != v.act.Type {
			return
		}
		if row.Type == trace.PhaseEnd && row.Reason == reasonReportedFailure && v.inSession() {
			e = event{style: notFinished, Label: "not finished", Summary: cmp.Or(v.ownWords(), e.Summary)}
		}
		if row.Type == trace.Warnings {
			// Each turn repeats the warnings that still hold.
			if slices.Equal(row.Warnings, lastWarnings) {
				e.Summary += ", as before"
				e.Details = nil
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
	rounds := v.rounds
	open := false
	return v.rows(func(row trace.Row) {
		open = open && overtakes(row) == current
		if row.Type != trace.GateResult {
			return
		}
		if !open && len(rounds) > 0 {
			begin(row.Turn, rounds[0].String())
			rounds = rounds[1:]
			open = true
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
