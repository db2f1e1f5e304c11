package loop

import (
	"context"
	"errors"
	"os"
	"slices"
	"time"

	"github.com/envgen/envgen/runtime/trace"
)

// journal saves a phase's record, and hands its rows to the trace and the observers.
type journal struct {
	record *record
	// store is nil for a check, which saves nothing.
	store *store
	// trace may be nil.
	trace *trace.Writer
	// observe is nil once the caller's observer has panicked.
	observe func(trace.Row)
}

func newJournal(ctx context.Context, p *Phase, r *record) *journal {
	observe := func(row trace.Row) {
		if p.Logger != nil {
			logRow(ctx, p.Logger, row)
		}
		if p.Observer != nil {
			p.Observer(row)
		}
	}
	return &journal{record: r, trace: p.Trace, observe: observe}
}

// commit saves the record and then writes the rows. Until that is done the rows are in the record's
// outbox, so that a process which is killed in between loses no row and repeats none.
func (j *journal) commit(rows ...trace.Row) error {
	j.stamp(rows)
	if j.store == nil {
		return j.append(rows)
	}
	if j.trace != nil {
		j.record.Outbox = rows
	}
	err := j.store.save(j.record)
	if err == nil {
		err = j.append(rows)
	}
	hadOutbox := len(j.record.Outbox) > 0
	j.record.Outbox = nil
	if err == nil && hadOutbox {
		_ = j.store.save(j.record) // An outbox that stays is compared with the trace later.
	}
	return err
}

// flushOutbox writes the rows of a step whose process died, unless the trace has them.
func (j *journal) flushOutbox() error {
	rows := j.record.Outbox
	j.record.Outbox = nil
	if len(rows) == 0 || j.trace == nil {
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
	return errors.Join(j.append(rows), j.commit())
}

// write adds rows that change nothing in the record.
func (j *journal) write(rows ...trace.Row) error {
	j.stamp(rows)
	return j.append(rows)
}

// ofTurn marks rows as being about the turn that has just ended.
func (j *journal) ofTurn(rows ...trace.Row) []trace.Row {
	for i := range rows {
		rows[i].Turn = j.record.Turns
	}
	return rows
}

// tell hands the observer a live row, which no trace stores.
func (j *journal) tell(row trace.Row) {
	rows := []trace.Row{row}
	j.stamp(rows)
	j.notify(rows)
}

func (j *journal) stamp(rows []trace.Row) {
	for i := range rows {
		rows[i].Version = trace.Version
		rows[i].Time = time.Now().UTC()
		rows[i].Phase = j.record.ID
	}
}

// append tells the observer of no stored row that the trace does not have.
func (j *journal) append(rows []trace.Row) error {
	if j.trace != nil && len(rows) > 0 {
		if err := j.trace.Append(rows...); err != nil {
			return err
		}
	}
	j.notify(rows)
	return nil
}

func (j *journal) notify(rows []trace.Row) {
	for _, row := range rows {
		if j.observe != nil {
			j.observe(row)
		}
	}
}
