//go:build unix

package proc

import (
	"bytes"
	"maps"
	"os"
	"slices"
	"syscall"
)

func identify(pid int) identity {
	process, _ := describe(pid)
	return identity{PID: pid, Began: process.began}
}

// search finds the survivors of a ledger's commands in the list of processes.
type search struct {
	marks map[string]bool
	// sessions are the ids of the commands that had not ended when their starter died.
	sessions map[int]bool
	// proven grows as processes are found, because a child cannot be traced once its parent has gone.
	proven map[identity]bool
	found  map[int]Survivor
}

func endSurvivors(records []record) []Survivor {
	s := search{marks: map[string]bool{}, sessions: map[int]bool{}, proven: map[identity]bool{}, found: map[int]Survivor{}}
	system := systemID()
	for _, r := range records {
		sameSystem := r.System == system
		if starter, alive := describe(r.Starter.PID); sameSystem && alive && starter.identity() == r.Starter {
			continue // A living starter still looks after its command.
		}
		s.marks[r.Mark] = true
		if sameSystem && r.Leader.PID != 0 {
			s.proven[r.Leader], s.sessions[r.Leader.PID] = true, true
		}
	}
	if len(s.marks) == 0 {
		return nil
	}
	escalate(s.signal)
	s.noteWhatIsLeft()
	return slices.SortedFunc(maps.Values(s.found), func(a, b Survivor) int { return a.PID - b.PID })
}

// signal signals the survivors and reports whether there were any.
func (s *search) signal(signal syscall.Signal) bool {
	members := s.members(othersThanUs())
	for pid, process := range members {
		s.found[pid] = Survivor{PID: pid, Name: process.name, Ended: true}
		_ = syscall.Kill(pid, signal) // It may have exited since it was listed.
	}
	return len(members) > 0
}

func (s *search) members(all []entry) map[int]entry {
	members, sessions := map[int]entry{}, map[int]bool{}
	add := func(process entry) {
		members[process.pid], s.proven[process.identity()] = process, true
		// A marked process may sit in a stranger's session, as a build server's worker does.
		if process.session == process.pid || s.sessions[process.session] {
			sessions[process.session] = true
		}
	}
	for _, process := range all {
		if s.proven[process.identity()] || s.marked(process.pid) {
			add(process)
		}
	}
	for before := 0; before < len(members); {
		before = len(members)
		for _, process := range all {
			if _, parentIsMember := members[process.parent]; parentIsMember || sessions[process.session] {
				add(process)
			}
		}
	}
	return members
}

func (s *search) marked(pid int) bool {
	for pair := range bytes.SplitSeq(environment(pid), []byte{0}) {
		if name, _, _ := bytes.Cut(pair, []byte("=")); s.marks[string(name)] {
			return true
		}
	}
	return false
}

// noteWhatIsLeft lists what could not be killed, and what is in a recorded session without proof.
func (s *search) noteWhatIsLeft() {
	all := othersThanUs()
	for _, process := range all {
		if !s.proven[process.identity()] {
			delete(s.sessions, process.pid) // The id belongs to another process, and so does the session.
		}
	}
	for _, process := range all {
		if s.proven[process.identity()] || s.sessions[process.session] {
			s.found[process.pid] = Survivor{PID: process.pid, Name: process.name}
		}
	}
}

// othersThanUs leaves out this process and its ancestors, which have a mark if a survivor ran them.
func othersThanUs() []entry {
	us := map[int]bool{}
	for process, ok := describe(os.Getpid()); ok && !us[process.pid]; process, ok = describe(process.parent) {
		us[process.pid] = true
	}
	return slices.DeleteFunc(processes(), func(process entry) bool { return us[process.pid] })
}
