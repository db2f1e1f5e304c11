package phase

import (
	"errors"
	"os"
	"slices"
	"time"

	"github.com/envgen/envgen/gates"
	"github.com/envgen/envgen/runtime/agent"
	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/trace"
)

// conclude saves what came of a step. A success that cannot be recorded is none.
func (j *Judge[T]) conclude(out *Outcome[T]) *Outcome[T] {
	earlier := j.carryWarnings(out)
	if out.Reason == "" {
		out.Result = j.resultOf(out)
		j.State.Last = out.Result
		if err := j.commit(out.rows...); err != nil {
			out.Correction = ""
			out.fail(NotChecked, err)
		} else {
			return out
		}
	}
	out.Message += (&Verdict{Gates: out.Gates, Warnings: out.Warnings}).WarningsNote()
	if err := j.end(out, earlier); err != nil {
		out.fail(NotChecked, err)
		_ = j.end(out, nil) // The state must not keep the success, even if the trace cannot be told.
	}
	switch {
	case j.store == "":
	case out.Reason == Passed && !j.State.Settings.KeepSnapshot:
		_ = j.Worktree.Release() // One that stays expires by itself, and the verdict holds.
	default:
		_ = j.Worktree.End() // At worst, other phases reckon with this one for a while longer.
	}
	return out
}

func (j *Judge[T]) end(out *Outcome[T], earlier []gates.Warning) error {
	out.Message, out.Correction = j.mask.text(out.Message), j.mask.text(out.Correction)
	out.Result = j.resultOf(out)
	j.State.Last = out.Result
	rows := append(warningRows(earlier), trace.Row{
		Type: trace.PhaseEnd, OK: out.Reason == Passed, Reason: out.Reason, Message: out.Message, Session: j.State.Session, Usage: j.State.Usage,
	})
	for i := range rows {
		rows[i].Turn = j.State.Turns
	}
	return j.commit(rows...)
}

// carryWarnings adds to a turn's warnings those of earlier turns that it does not repeat, and returns
// them. A file that was put back, for one, is no longer changed in the next turn.
func (j *Judge[T]) carryWarnings(out *Outcome[T]) (earlier []gates.Warning) {
	repeated := make(map[gates.Warning]bool, len(out.Warnings))
	for _, warning := range out.Warnings {
		repeated[gates.Warning{Path: warning.Path, Kept: warning.Kept}] = warning.Path != "."
		repeated[warning] = true
	}
	for _, warning := range j.State.Warnings {
		if !repeated[warning] && !repeated[gates.Warning{Path: warning.Path, Kept: warning.Kept}] {
			earlier = append(earlier, warning)
		}
	}
	out.Warnings = append(out.Warnings, earlier...)
	j.State.Warnings = out.Warnings
	return earlier
}

// commit saves the state and then records the rows. Until that is done the rows are in the state's
// outbox, so that a process which is killed in between loses no row and repeats none.
func (j *Judge[T]) commit(rows ...trace.Row) error {
	rows = j.stamp(rows...)
	if j.store == "" {
		return j.record(rows...)
	}
	if j.trace != nil {
		j.State.Outbox = rows
	}
	err := j.store.save(j.mask.state(j.State))
	if err == nil {
		err = j.record(rows...)
	}
	hadOutbox := len(j.State.Outbox) > 0
	if j.State.Outbox = nil; err == nil && hadOutbox {
		_ = j.store.save(j.mask.state(j.State)) // An outbox that stays is compared with the trace later.
	}
	return err
}

// flushOutbox records the rows of a step whose process died, unless the trace has them.
func (j *Judge[T]) flushOutbox() error {
	rows := j.State.Outbox
	if j.State.Outbox = nil; len(rows) == 0 || j.trace == nil {
		return nil
	}
	file, err := os.Open(j.trace.Path())
	if err != nil {
		return err
	}
	defer file.Close()
	for line, err := range trace.Lines(file) {
		if err != nil {
			return err
		}
		rows = slices.DeleteFunc(rows, func(row trace.Row) bool {
			return row.Phase == line.Row.Phase && row.Type == line.Row.Type && row.Time.Equal(line.Row.Time)
		})
	}
	return errors.Join(j.record(rows...), j.commit())
}

// recordTurn records rows about the turn that is being judged. They change no state.
func (j *Judge[T]) recordTurn(rows ...trace.Row) error {
	for i := range rows {
		rows[i].Turn = j.State.Turns
	}
	return j.record(j.stamp(rows...)...)
}

func (j *Judge[T]) stamp(rows ...trace.Row) []trace.Row {
	for i := range rows {
		rows[i].Version, rows[i].Time, rows[i].Phase = trace.Version, time.Now().UTC(), j.State.ID
		j.mask.row(&rows[i])
	}
	return rows
}

// record tells the observer of no stored row that the trace does not have.
func (j *Judge[T]) record(rows ...trace.Row) error {
	if j.trace != nil && len(rows) > 0 {
		if err := j.trace.Append(rows...); err != nil {
			return err
		}
	}
	for _, row := range rows {
		if j.observe != nil {
			j.observe(row)
		}
	}
	return nil
}

// tell hands a live row to the observer.
func (j *Judge[T]) tell(row trace.Row) {
	if j.observe != nil {
		j.observe(j.stamp(row)[0])
	}
}

// Sending notes that a turn is about to be sent, so that its cost is not forgotten if this process dies.
func (j *Judge[T]) Sending() error {
	j.State.InFlight = new(trace.Usage)
	return j.commit()
}

// maxToolCall is how many characters of a tool's input the trace keeps.
const maxToolCall = 2000

// Heard records what the agent did in the turn that is in flight.
func (j *Judge[T]) Heard(event agent.Event) error {
	row := trace.Row{Turn: j.State.Turns + 1}
	switch event.Type {
	case agent.EventText:
		row.Type, row.Text = trace.Text, event.Text
		j.tell(row)
	case agent.EventUsage:
		row.Type, row.Usage = trace.Spending, trace.Usage(event.Usage)
		j.State.InFlight = &row.Usage
		j.tell(row)
		return j.commit()
	case agent.EventSession:
		if row.Type, row.Session = trace.Session, event.SessionID; event.SessionID != j.State.Session {
			j.State.Session = event.SessionID
			return j.commit(row)
		}
	case agent.EventToolCall, agent.EventDenied:
		row.Type, row.Tool, row.Message = trace.ToolCall, event.Tool, jsontree.Clip(j.mask.text(event.Text), maxToolCall)
		if event.Type == agent.EventDenied {
			row.Type = trace.PermissionRefused
		}
		return j.record(j.stamp(row)...)
	}
	return nil
}
