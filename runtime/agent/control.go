package agent

import (
	"io"
	"strings"
	"sync"
	"time"
)

// Control is how the caller watches and limits a turn. Every field is optional.
type Control struct {
	// OnEvent is told what the agent does, as it happens. It is called for one event at a time and
	// never after Send has returned. The agent's output waits meanwhile, so it should be quick. It may
	// cancel the turn's context.
	OnEvent func(Event)
	// ReadOnly starts the agent in its own read-only mode, unless Options.Args choose a mode. An ACP
	// agent is refused every change to a file.
	ReadOnly bool
	// MayWrite reports whether the agent may change a file, given as a slash path from Turn.Dir with
	// links resolved. An ACP agent that asks is refused the others.
	MayWrite func(path string) bool
	// Env holds KEY=value pairs to add to the agent's environment, even a sealed one. An ACP agent
	// keeps the pairs of the turn that started its process.
	Env []string
	// FilterStderr wraps the writer that gets the agent's standard error, as the loop does to mask
	// secrets. What it returns is flushed at the end of the turn.
	FilterStderr func(to io.Writer) Filter
}

// Filter is a writer that may hold text back until it is flushed.
type Filter interface {
	io.Writer
	Flush() error
}

// EventType says what an [Event] tells. The values are stable.
type EventType string

// The types of event.
const (
	// EventSession gives SessionID, once a turn and as soon as it is known.
	EventSession EventType = "session"
	// EventText gives Text, one or more whole lines of what the agent says.
	EventText EventType = "text"
	// EventToolCall gives the Tool that the agent calls, and in Text its command, path or other input.
	EventToolCall EventType = "tool_call"
	// EventDenied gives the Tool and Text of a call that was refused permission.
	EventDenied EventType = "denied"
	// EventUsage gives the Usage of the turn so far, while the agent goes on working. The turn's
	// total is in the [Reply] alone, so ending a turn on this event does not lose a finished reply.
	EventUsage EventType = "usage"
)

// Event is something that the agent did during a turn.
type Event struct {
	Type      EventType `json:"type"`
	SessionID string    `json:"session,omitempty"`
	Tool      string    `json:"tool,omitempty"`
	Text      string    `json:"text,omitempty"`
	Usage     Usage     `json:"usage,omitzero"`
}

// control returns the turn's Control, or an empty one.
func (t Turn) control() Control {
	if t.Control == nil {
		return Control{}
	}
	return *t.Control
}

// usageDelay is how long usage is held back in case it came with the turn's last message.
const usageDelay = time.Second

// relay passes one turn's events to Control.OnEvent, and keeps the promises made there.
type relay struct {
	mu sync.Mutex
	// to is nil if nobody listens, and once the turn is over.
	to        func(Event)
	announced bool
	// partial is streamed text that no newline has ended yet.
	partial strings.Builder
	// held is usage that has not been passed on, and timer passes it on if nothing else does.
	held  *Usage
	timer *time.Timer
}

// locked runs f unless nobody listens.
func (r *relay) locked(f func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.to != nil {
		f()
	}
}

func (r *relay) session(id string) {
	r.locked(func() {
		if id != "" && !r.announced {
			r.announced = true
			r.to(Event{Type: EventSession, SessionID: id})
		}
	})
}

// chunk takes a piece of a message. Only whole lines go on, so that a listener that masks secrets
// never sees one cut in two.
func (r *relay) chunk(text string) {
	r.locked(func() {
		end := strings.LastIndexByte(text, '\n')
		if end >= 0 {
			r.partial.WriteString(text[:end])
			r.passText()
		}
		r.partial.WriteString(text[end+1:])
	})
}

// message takes the whole of a message, or the end of one that came in chunks.
func (r *relay) message(text string) {
	r.locked(func() {
		r.partial.WriteString(text)
		r.passText()
	})
}

// tool takes a call or its refusal. Either shows that the agent will go on, so held usage goes too.
func (r *relay) tool(eventType EventType, name, input string) {
	r.locked(func() {
		r.passText()
		r.to(Event{Type: eventType, Tool: name, Text: input})
		r.passUsage()
	})
}

func (r *relay) usage(soFar Usage) {
	r.locked(func() {
		if r.held == nil {
			r.timer = time.AfterFunc(usageDelay, func() { r.locked(r.passUsage) })
		}
		r.held = &soFar
	})
}

// dropUsage is for when the reply has arrived, which carries the total.
func (r *relay) dropUsage() { r.locked(func() { r.takeUsage() }) }

func (r *relay) close() {
	r.locked(func() {
		r.takeUsage()
		r.passText()
		r.to = nil
	})
}

func (r *relay) passText() {
	text := r.partial.String()
	r.partial.Reset()
	if strings.TrimSpace(text) != "" {
		r.to(Event{Type: EventText, Text: text})
	}
}

func (r *relay) passUsage() {
	if usage := r.takeUsage(); usage != nil {
		r.to(Event{Type: EventUsage, Usage: *usage})
	}
}

func (r *relay) takeUsage() *Usage {
	usage := r.held
	if r.held = nil; usage != nil {
		r.timer.Stop()
	}
	return usage
}
