package activity

import (
	"slices"
	"time"

	"github.com/envgen/envgen/internal/state"
)

// Log has the tool events of one session.
type Log struct{ events state.Log[Event] }

const logName = "tools"

// LogOf returns the log of a session, in the state folder that the repository's sessions share.
func LogOf(folder state.Folder, session string) Log {
	return logIn(folder.Entry(state.Sessions, state.Key("tools of "+session)))
}

func logIn(entry state.Entry) Log { return Log{state.Log[Event]{Entry: entry, Name: logName}} }

// Add appends an event. This runs twice for each of the agent's tool calls, so it must be quick.
func (l Log) Add(event Event) error {
	earlier := l.events.Written()
	return l.events.Append(func(now time.Time) Event {
		event.At = now
		if event.Type == Start || event.Type == End {
			event.Listings = listChanged(l.events.Entry, earlier)
		}
		return event
	})
}

// Watch readies the log for a turn in the worktree dir.
func (l Log) Watch(dir string) error {
	l.events.Trim()
	return watchFolders(l.events.Entry, dir)
}

// History returns what the log holds now.
func (l Log) History() History {
	events := l.events.Items()
	// Hooks that run at once may append in another order than that of their times.
	slices.SortStableFunc(events, func(a, b Event) int { return a.At.Compare(b.At) })
	return events
}

// others returns the histories of the repository's other sessions that may have been at work since a time.
func (l Log) others(since time.Time) []History {
	own := l.events.Entry
	var histories []History
	for _, entry := range own.Folder.Entries(state.Sessions) {
		other := logIn(entry)
		if entry.Key != own.Key && other.events.Written().After(since.Add(-lingering)) {
			histories = append(histories, other.History())
		}
	}
	return histories
}

// History is a session's events, oldest first.
type History []Event

// UsedToolsSince reports whether a tool that can write has started or ended after a time.
func (h History) UsedToolsSince(since time.Time) bool {
	return slices.ContainsFunc(h, func(event Event) bool {
		return (event.Type == Start || event.Type == End) && event.At.After(since)
	})
}

// Latest returns the time of the newest event. It is zero if there is none.
func (h History) Latest() time.Time {
	if len(h) == 0 {
		return time.Time{}
	}
	return h[len(h)-1].At
}

// abandoned is how long a turn must have been silent to be taken for one that nobody goes on with.
const abandoned = 30 * time.Minute

// IsBrokenOff reports whether the newest turn was interrupted, or has long shown no sign of life.
func (h History) IsBrokenOff() bool {
	return len(h) == 0 || h[len(h)-1].Type == Interrupt || time.Since(h.Latest()) > abandoned
}

// RanOnAfterStop returns the time of the newest stop, and reports whether a background task or a
// stray child may have run after it.
func (h History) RanOnAfterStop() (stopped time.Time, ranOn bool) {
	for _, event := range slices.Backward(h) {
		if event.Type == Stop || event.Type == Interrupt {
			outlasts := func(s span) bool { return s.certainty == background && s.to.After(event.At) }
			return event.At, slices.ContainsFunc(h.timeline().commands, outlasts)
		}
	}
	return time.Time{}, false
}

// IsScheduled reports whether the agent has a prompt with this digest scheduled, as far as is known.
func (h History) IsScheduled(prompt string) bool {
	sawStop := false
	for _, event := range slices.Backward(h) {
		isNewest := event.Type == Schedule || event.Type == Stop && !sawStop
		if isNewest && slices.Contains(event.Prompts, prompt) {
			return true
		}
		if event.KnowsPrompts {
			break
		}
		sawStop = sawStop || event.Type == Stop
	}
	return false
}
