package report

import (
	"bytes"
	"io"
	"sync"

	"github.com/envgen/envgen/internal/system/terminal"
	"github.com/envgen/envgen/runtime/trace"
)

// maxPending is how much of a line waits for its end.
const maxPending = 4096

// Progress shows one phase as it happens. It is also a writer for the agent's own output, which it
// shows as text behind a bar. It is safe for concurrent use.
type Progress struct {
	printer printer
	mu      sync.Mutex
	pending []byte
}

// NewProgress returns a Progress that writes to w.
func NewProgress(w io.Writer, colour terminal.Palette) *Progress {
	return &Progress{printer: printer{w, colour}}
}

// Write never fails: progress that cannot be shown is no reason to stop an agent.
func (p *Progress) Write(text []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.pending = append(p.pending, text...)
	p.show(bytes.LastIndexByte(p.pending, '\n') + 1)
	if len(p.pending) > maxPending {
		p.show(len(p.pending))
	}
	return len(text), nil
}

// Row shows an event.
func (p *Progress) Row(row trace.Row) {
	if row.Type == trace.Text {
		_, _ = p.Write([]byte(row.Text))
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.show(len(p.pending))
	switch row.Type {
	case trace.GateResult:
		p.printer.gate(2, row)
	case trace.GateStart:
		p.printer.event("", 4, event{style: plain, Label: "checking", Summary: row.Gate})
	case trace.Spending:
		if spent := usage(row.Usage); spent != "" {
			p.printer.event("", 4, event{style: plain, Label: "so far", Summary: spent})
		}
	default:
		if e, ok := describe(row); ok {
			p.printer.event("", 4, e)
		}
	}
}

func (p *Progress) show(n int) {
	p.printer.quote(2, string(p.pending[:n]))
	p.pending = append(p.pending[:0], p.pending[n:]...)
}
