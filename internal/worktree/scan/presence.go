package scan

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

// Lifetime says how others can tell that a phase is still running.
type Lifetime int

// The lifetimes of a phase.
const (
	// Passive is for a phase that nobody ends, so that it is never known to be running.
	Passive Lifetime = iota
	// WithProcess is for a phase that runs until it is ended or its process dies.
	WithProcess
	// UntilEnd is for a phase that runs until it is ended or its lease runs out.
	UntilEnd
)

// Lease is how long after its last use a phase without a process is taken to be running.
const Lease = time.Hour

// Beside its record, a phase has a lock while its process runs. The lock of a process that was
// killed is renamed, and stays until the work that its agent wiped has been rescued.
const (
	lockSuffix   = ".lock"
	killedSuffix = ".killed"
)

// Presence is what a phase tells the other phases in its repository. It outlives the snapshot,
// because a phase that overlapped this one may be judged later.
type Presence struct {
	Dir string
	// Confined tells an empty Writes, which is nowhere, from none, which is anywhere.
	Confined          bool
	Writes, Protected []string
	Lifetime          Lifetime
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
	if leased := p.Used.Add(Lease); p.Lifetime != WithProcess && leased.Before(now) {
		now = leased
	}
	if p.isOpen() {
		p.Spans[len(p.Spans)-1].To = now
	}
}

func (st Store) presenceFile(token string) string {
	return filepath.Join(string(st), phasesFolder, token)
}

func (st Store) readPresence(token string) (p Presence, err error) {
	err = readGob(st.presenceFile(token), &p)
	return p, err
}

func (st Store) writePresence(token string, p Presence) error {
	return writeGob(st.presenceFile(token), p)
}

// Announce tells the other phases that this one has begun.
func (s *Snapshot) Announce(lifetime Lifetime) error {
	return s.openSpan(Presence{Dir: s.Dir, Confined: s.Confined, Writes: s.Writes, Protected: s.Protected, Lifetime: lifetime})
}

func (s *Snapshot) openSpan(p Presence) error {
	if p.Lifetime == WithProcess && s.running == nil {
		if err := os.MkdirAll(filepath.Dir(s.store.presenceFile(s.Token)), 0o700); err != nil {
			return err
		}
		// Where the file system has no locks, the lease has to do.
		lock := flock.New(s.store.presenceFile(s.Token) + lockSuffix)
		if locked, _ := lock.TryLock(); locked {
			s.running = lock
		} else {
			p.Lifetime = UntilEnd
		}
	}
	p.Used = time.Now()
	p.Spans = append(p.Spans, Span{From: p.Used})
	return s.store.writePresence(s.Token, p)
}

// updatePresence changes the phase's record, if it has one.
func (s *Snapshot) updatePresence(update func(Presence) error) error {
	p, err := s.store.readPresence(s.Token)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	return update(p)
}

// Reopen marks the phase as running again. A passive lifetime leaves the phase's own as it is.
func (s *Snapshot) Reopen(lifetime Lifetime) error {
	s.store.closeKilled()
	s.store.forgetKill(s.Token)
	if err := os.Remove(s.file(endedFile)); err != nil && !isGone(err) {
		return err
	}
	return s.updatePresence(func(p Presence) error {
		if p.close(time.Now()); lifetime != Passive {
			p.Lifetime = lifetime
		}
		return s.openSpan(p)
	})
}

// withdraw marks the phase as no longer running.
func (s *Snapshot) withdraw() error {
	err := s.updatePresence(func(p Presence) error {
		if !p.isOpen() {
			return nil
		}
		p.close(time.Now())
		p.Used = p.Spans[len(p.Spans)-1].To
		return s.store.writePresence(s.Token, p)
	})
	if s.running != nil {
		err = errors.Join(err, s.running.Close())
		_ = os.Remove(s.running.Path()) // A lock that stays expires with the record.
		s.running = nil
	}
	return err
}

// Touch notes that the phase is being judged, which renews its lease.
func (s *Snapshot) Touch() {
	// A read-only store can still be checked against.
	_ = s.updatePresence(func(p Presence) error {
		p.Used = time.Now()
		return s.store.writePresence(s.Token, p)
	})
}

// closeKilled ends the phases whose process has died, so that they overlap none that begins later.
// It returns the tokens of the killed phases that have not been dealt with.
func (st Store) closeKilled() (killed []string) {
	entries, _ := os.ReadDir(filepath.Join(string(st), phasesFolder))
	for _, entry := range entries {
		if token, wasKilled := strings.CutSuffix(entry.Name(), killedSuffix); wasKilled {
			killed = append(killed, token)
		}
		token, isLock := strings.CutSuffix(entry.Name(), lockSuffix)
		if !isLock {
			continue
		}
		// A phase takes its lock before it opens a span, so the record is read first.
		p, err := st.readPresence(token)
		if err != nil || !p.isOpen() {
			continue
		}
		lock := flock.New(st.presenceFile(token) + lockSuffix)
		if free, _ := lock.TryRLock(); free {
			p.close(time.Now())
			// If this fails, the next phase tries again.
			_ = errors.Join(lock.Close(), os.Rename(lock.Path(), st.presenceFile(token)+killedSuffix), st.writePresence(token, p))
			killed = append(killed, token)
		}
	}
	return killed
}

// Overlapping returns the other phases that ran while this one did, each with only those spans.
func (s *Snapshot) Overlapping() []Presence {
	own, err := s.store.readPresence(s.Token)
	if err != nil || len(own.Spans) == 0 {
		return nil
	}
	s.store.closeKilled()
	began, now := own.Spans[0].From, time.Now()
	entries, _ := os.ReadDir(filepath.Join(string(s.store), phasesFolder))
	locked := map[string]bool{}
	for _, entry := range entries {
		locked[entry.Name()] = true
	}
	var others []Presence
	for _, entry := range entries {
		if entry.Name() == s.Token || strings.Contains(entry.Name(), ".") {
			continue
		}
		// Most records are of phases that ended long ago, which their time shows without reading them.
		if info, err := entry.Info(); err == nil && info.ModTime().Before(began.Add(-Lease)) && !locked[entry.Name()+lockSuffix] {
			continue
		}
		other, err := s.store.readPresence(entry.Name())
		// A passive phase that was judged before this one began is taken to have ended then.
		if err != nil || len(other.Spans) == 0 ||
			other.Lifetime == Passive && other.Used.After(other.Spans[0].From) && other.Used.Before(began) {
			continue
		}
		other.close(now)
		other.UsedMeanwhile = other.Used.After(began)
		if other.Spans = slices.DeleteFunc(other.Spans, func(span Span) bool { return span.To.Before(began) }); len(other.Spans) > 0 {
			others = append(others, other)
		}
	}
	return others
}
