// Package presence lets the phases in one repository tell which of them ran at the same time, and
// which were killed.
package presence

import (
	"errors"
	"io/fs"
	"slices"
	"time"

	"github.com/envgen/envgen/internal/state"
)

// Lifetime says how others can tell that a phase is still running.
type Lifetime int

const (
	// Passive is for a phase that is never ended, so that nobody can tell whether it still runs.
	Passive Lifetime = iota
	// WithProcess is for a phase that runs until it is ended or its process dies.
	WithProcess
	// UntilEnd is for a phase that runs until it is ended or its lease runs out.
	UntilEnd
)

// lease is how long after its last use a phase without a process is taken to be running.
const lease = time.Hour

const (
	presenceRecord = "presence"
	// killedRecord stays in the entry of a killed process until the work that its agent wiped has been rescued.
	killedRecord = "killed"
)

// Presence is what a phase tells the other phases in its repository. It outlives the snapshot,
// because a phase that overlapped this one may be judged later.
type Presence struct {
	Dir string
	// Confined tells an empty Writes, which is nowhere, from none, which is anywhere.
	Confined          bool
	Writes, Protected []string
	Lifetime          Lifetime
	// InSession is set for a phase of the hook.
	InSession bool
	// Spans are the times at which the phase ran.
	Spans []Span
	// Used is when the phase last began, was reopened or was judged.
	Used time.Time
	// UsedMeanwhile is set by Overlapping. It says that Used is after the start of the phase that asked.
	UsedMeanwhile bool
}

// Span is a stretch of time. To is zero while it lasts.
type Span struct{ From, To time.Time }

func (p *Presence) isOpen() bool { return len(p.Spans) > 0 && p.Spans[len(p.Spans)-1].To.IsZero() }

// close ends the open span. A span without a process ends no later than its lease.
func (p *Presence) close(now time.Time) {
	if leased := p.Used.Add(lease); p.Lifetime != WithProcess && leased.Before(now) {
		now = leased
	}
	if p.isOpen() {
		p.Spans[len(p.Spans)-1].To = now
	}
}

// Phase is one phase's own place among the others.
type Phase struct {
	entry, running state.Entry
	// lock shows other processes that the phase is alive.
	lock *state.Lock
}

// Of returns the place of the phase whose snapshot has the token.
func Of(folder state.Folder, token string) *Phase {
	return &Phase{entry: folder.Entry(state.Presences, token), running: folder.Entry(state.Running, token)}
}

func (ph *Phase) read() (p Presence, err error) {
	err = ph.entry.Read(presenceRecord, &p)
	return p, err
}

// Announce tells the other phases that this one runs from now on.
func (ph *Phase) Announce(p Presence) error {
	if p.Lifetime == WithProcess && ph.lock == nil {
		lock, err := ph.running.TryLock()
		if err != nil {
			p.Lifetime = UntilEnd // Where the file system has no locks, the lease has to do.
		}
		ph.lock = lock
	}
	p.Used = time.Now()
	p.Spans = append(p.Spans, Span{From: p.Used})
	return ph.entry.Write(presenceRecord, p)
}

// update changes the phase's record, if it has one.
func (ph *Phase) update(change func(Presence) error) error {
	p, err := ph.read()
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	return change(p)
}

// Reopen marks the phase as running again. A passive lifetime leaves the phase's own as it is.
func (ph *Phase) Reopen(lifetime Lifetime) error {
	Killed(ph.entry.Folder)
	ph.ForgetKill()
	return ph.update(func(p Presence) error {
		p.close(time.Now())
		if lifetime != Passive {
			p.Lifetime = lifetime
		}
		return ph.Announce(p)
	})
}

// Withdraw marks the phase as no longer running.
func (ph *Phase) Withdraw() error {
	err := ph.update(func(p Presence) error {
		if !p.isOpen() {
			return nil
		}
		p.close(time.Now())
		p.Used = p.Spans[len(p.Spans)-1].To
		return ph.entry.Write(presenceRecord, p)
	})
	if ph.lock != nil {
		ph.lock.Release()
		ph.lock = nil
		_ = ph.running.Remove() // An entry that stays expires.
	}
	return err
}

// Touch notes that the phase is being judged, which renews its lease.
func (ph *Phase) Touch() {
	// A read-only state folder can still be checked against.
	_ = ph.update(func(p Presence) error {
		p.Used = time.Now()
		return ph.entry.Write(presenceRecord, p)
	})
}

// ForgetKill notes that the phase has been dealt with, if it was killed.
func (ph *Phase) ForgetKill() {
	if ph.lock == nil && ph.running.Has(killedRecord) {
		_ = ph.running.Remove() // If it stays, the phase is dealt with twice.
	}
}

// Killed ends the phases whose process has died, so that they overlap none that begins later. It
// returns the tokens of the killed phases that have not been dealt with.
func Killed(folder state.Folder) (tokens []string) {
	for _, running := range folder.Entries(state.Running) {
		if running.Has(killedRecord) || Of(folder, running.Key).closeIfKilled() {
			tokens = append(tokens, running.Key)
		}
	}
	return tokens
}

func (ph *Phase) closeIfKilled() bool {
	// A phase takes its lock before it opens a span, so the record is read first.
	p, err := ph.read()
	if err != nil || !p.isOpen() {
		return false
	}
	lock, err := ph.running.TryLock()
	if err != nil {
		return false
	}
	defer lock.Release()
	p.close(time.Now())
	// If this fails, the next phase tries again.
	_ = errors.Join(ph.running.Write(killedRecord, true), ph.entry.Write(presenceRecord, p))
	return true
}

// Overlapping returns the other phases that ran while this one did, each with only those spans.
func (ph *Phase) Overlapping() (others []Presence) {
	own, err := ph.read()
	if err != nil || len(own.Spans) == 0 {
		return nil
	}
	folder := ph.entry.Folder
	Killed(folder)
	began := own.Spans[0].From
	running := folder.Entries(state.Running)
	for _, entry := range folder.Entries(state.Presences) {
		place := Of(folder, entry.Key)
		// Most records are of phases that ended long ago, which their time shows without reading them.
		longOver := entry.Used().Before(began.Add(-lease)) && !slices.Contains(running, place.running)
		if entry == ph.entry || longOver {
			continue
		}
		if other, err := place.read(); err == nil && other.cutTo(began) {
			others = append(others, other)
		}
	}
	return others
}

// cutTo leaves the spans that reach past a time, and reports whether there are any.
func (p *Presence) cutTo(began time.Time) bool {
	// A passive phase that was judged before that time is taken to have ended then.
	if len(p.Spans) == 0 || p.Lifetime == Passive && p.Used.After(p.Spans[0].From) && p.Used.Before(began) {
		return false
	}
	p.close(time.Now())
	p.UsedMeanwhile = p.Used.After(began)
	p.Spans = slices.DeleteFunc(p.Spans, func(span Span) bool { return span.To.Before(began) })
	return len(p.Spans) > 0
}
