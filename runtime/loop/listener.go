package loop

import (
	"github.com/envgen/envgen/internal/secret"
	"github.com/envgen/envgen/runtime/agent"
	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/trace"
)

// maxToolCall is how many characters of a tool's input the trace keeps.
const maxToolCall = 2000

// listener records what an agent does in the turn that is in flight.
type listener struct {
	journal *journal
	mask    *secret.Mask
	// unrecorded is the first failure to record an event.
	unrecorded error
	// panicked is what the caller's observer panicked with.
	panicked any
}

// hear records an event, and reports whether the turn may go on.
func (l *listener) hear(event agent.Event) (goOn bool) {
	// This may be the adapter's goroutine, on which an observer's panic would end the program.
	defer func() {
		if cause := recover(); cause != nil {
			l.panicked = cause
			l.journal.observe = nil
		}
	}()
	if l.unrecorded == nil {
		l.unrecorded = l.record(event)
	}
	isOverspent := event.Type == agent.EventUsage && l.journal.record.overspent() != nil
	return l.unrecorded == nil && !isOverspent
}

func (l *listener) record(event agent.Event) error {
	r := l.journal.record
	row := trace.Row{Turn: r.Turns + 1}
	switch event.Type {
	case agent.EventText:
		row.Type = trace.Text
		row.Text = l.mask.Text(event.Text)
		l.journal.tell(row)
	case agent.EventUsage:
		row.Type = trace.Spending
		row.Usage = event.Usage
		r.InFlight = &event.Usage
		l.journal.tell(row)
		return l.journal.commit()
	case agent.EventSession:
		if event.SessionID == r.Session {
			return nil
		}
		r.Session = event.SessionID
		row.Type = trace.Session
		row.Session = event.SessionID
		return l.journal.commit(row)
	case agent.EventToolCall, agent.EventDenied:
		row.Type = trace.ToolCall
		if event.Type == agent.EventDenied {
			row.Type = trace.PermissionRefused
		}
		row.Tool = l.mask.Text(event.Tool)
		row.Message = jsontree.Clip(l.mask.Text(event.Text), maxToolCall)
		return l.journal.write(row)
	}
	return nil
}
