package activity

import (
	"maps"
	"slices"
	"time"
)

const (
	// lingering is for how long something is reckoned with whose end no event will tell of.
	lingering = time.Hour
	// approvalSlack is taken off the start that a call's duration gives, since that start comes too late.
	approvalSlack = time.Second
)

// certainty says what is known of a stretch of time.
type certainty int

const (
	// background is a time at which only a background task or a stray child may have run.
	background certainty = iota
	// doubtful is a time at which a call may have run, or may have waited for the person.
	doubtful
	// certain is a time at which a call ran.
	certain
)

// span is a stretch of time in which a session's tool may have written.
type span struct {
	from, to  time.Time
	certainty certainty
	// checkout is where a call ran. Background work has none.
	checkout string
}

func between(from, to time.Time, known certainty) span {
	return span{from: from, to: to, certainty: known}
}

// The file system's clock moves in ticks, so a write can have the very time of the event before it.
func (s span) holds(at time.Time) bool { return !at.Before(s.from) && !at.After(s.to) }

// timeline is what a session's events say about its writes.
type timeline struct {
	// commands may have written any file, and edits only the file that they are listed under.
	commands []span
	edits    map[string][]span
}

// call is a tool call that has started and is not over.
type call struct {
	Event
	// asked is when a permission dialog about it came up, if one did.
	asked time.Time
}

// timelineReader pairs a session's events, one after another.
type timelineReader struct {
	timeline
	running []*call
	// tasks has the start of each background task that runs.
	tasks map[string]time.Time
	// previous is the time of the event before the one that is being read.
	previous time.Time
}

func (h History) timeline() timeline {
	r := &timelineReader{timeline: timeline{edits: map[string][]span{}}, tasks: map[string]time.Time{}}
	for _, event := range h {
		r.read(event)
		r.previous = event.At
	}
	for _, c := range r.running {
		r.add(c.Event, between(c.At, c.At.Add(lingering), doubtful))
	}
	for _, started := range r.tasks {
		r.commands = append(r.commands, between(started, time.Now().Add(lingering), background))
	}
	return r.timeline
}

func (r *timelineReader) read(event Event) {
	switch event.Type {
	case Start:
		r.running = append(r.running, &call{Event: event})
	case Dialog:
		r.noteDialog(event)
	case End:
		r.end(event)
	case Over:
		if c := r.take(event.Call); c != nil {
			r.add(c.Event, between(c.At, event.At, doubtful))
		}
	case Interrupt, Stop:
		r.endTurn(event)
	case TaskEnd:
		r.endTask(event.Task, event.At)
	}
}

// add files a span under the paths of an edit, or among the commands.
func (r *timelineReader) add(event Event, s span) {
	if !event.IsEdit {
		s.checkout = event.Checkout
		r.commands = append(r.commands, s)
		return
	}
	for _, path := range event.Paths {
		r.edits[path] = append(r.edits[path], s)
	}
}

// take removes the oldest running call with this id, and returns it. It is nil if there is none.
func (r *timelineReader) take(id string) *call {
	at := slices.IndexFunc(r.running, func(c *call) bool { return c.Call == id })
	if at < 0 {
		return nil
	}
	c := r.running[at]
	r.running = slices.Delete(r.running, at, at+1)
	return c
}

// noteDialog marks the calls that a dialog may be about: those with its input, or else all that run.
func (r *timelineReader) noteDialog(event Event) {
	isNamed := slices.ContainsFunc(r.running, func(c *call) bool { return c.Input == event.Input })
	for _, c := range r.running {
		if c.asked.IsZero() && (!isNamed || c.Input == event.Input) {
			c.asked = event.At
		}
	}
}

func (r *timelineReader) end(event Event) {
	c := r.take(event.Call)
	start := r.previous // The start's hook may have failed, or timed out.
	if c != nil {
		start = c.At
	}
	switch {
	case event.IsEdit && event.Failed:
		r.add(event, between(start, event.At, doubtful))
	case event.IsEdit, c != nil && c.asked.IsZero():
		r.add(event, between(start, event.At, certain))
	default:
		r.add(event, between(start, event.At, doubtful))
		if event.Took > 0 {
			r.add(event, between(ranFrom(c, event), event.At, certain))
		}
	}
	if event.Task != "" {
		r.tasks[event.Task] = event.At
	}
	if event.Lingers {
		r.commands = append(r.commands, between(event.At, event.At.Add(lingering), background))
	}
}

// ranFrom works out from its duration when a call began to run. The call is nil if it had no start.
func ranFrom(c *call, end Event) time.Time {
	from := end.At.Add(-end.Took - approvalSlack)
	if c != nil && from.Before(c.asked) {
		return c.asked
	}
	return from
}

// endTurn deals with the calls that have had no end when the agent stops or is interrupted.
func (r *timelineReader) endTurn(event Event) {
	var goOn []*call
	for _, c := range r.running {
		ran := between(c.At, event.At, doubtful)
		switch {
		case c.Subagent && (event.Type == Interrupt || len(event.Tasks) > 0):
			goOn = append(goOn, c)
			continue
		case c.IsEdit || !c.asked.IsZero():
		case event.Lingers:
			r.commands = append(r.commands, between(event.At, event.At.Add(lingering), background))
		case event.Type == Interrupt:
			ran.certainty = certain // Esc has just killed the command, so it ran until now.
		}
		r.add(c.Event, ran)
	}
	r.running = goOn
	if event.Type != Stop {
		return
	}
	for _, task := range slices.Collect(maps.Keys(r.tasks)) {
		if !slices.Contains(event.Tasks, task) {
			r.endTask(task, event.At)
		}
	}
	// No End tells of a task that the person sent to the background, or whose event was lost.
	for _, task := range event.Tasks {
		if _, isKnown := r.tasks[task]; !isKnown {
			r.tasks[task] = event.At
		}
	}
}

func (r *timelineReader) endTask(task string, at time.Time) {
	if started, isRunning := r.tasks[task]; isRunning {
		r.commands = append(r.commands, between(started, at, background))
		delete(r.tasks, task)
	}
}
