//go:build unix

package proc

import (
	"os/exec"
	"syscall"
	"time"
)

const (
	// grace is the time between being asked to end and being killed.
	grace = time.Second
	poll  = 20 * time.Millisecond
)

// entry is a living process, as the system lists it.
type entry struct {
	pid, parent, session int
	began                int64
	name                 string
}

func (e entry) identity() identity { return identity{PID: e.pid, Began: e.began} }

func startTree(cmd *exec.Cmd) (end func(), err error) {
	if cmd.SysProcAttr == nil {
		cmd.SysProcAttr = &syscall.SysProcAttr{}
	}
	cmd.SysProcAttr.Setsid = true
	endWithParent(cmd.SysProcAttr)
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	leader := cmd.Process.Pid
	return (&tree{leader: leader, sessions: map[int]bool{leader: true}}).end, nil
}

// tree remembers the sessions seen below the leader. Coding agents run each shell command in a
// session of its own, which can be traced to them only while they live.
type tree struct {
	leader   int
	sessions map[int]bool
}

func (t *tree) end() { escalate(t.signal) }

// escalate asks processes to end, and kills those that outlast the grace period. The function send
// signals them, and reports whether there were any.
func escalate(send func(syscall.Signal) bool) {
	if send(syscall.SIGTERM) && !repeatUntilGone(send, 0) {
		repeatUntilGone(send, syscall.SIGKILL)
	}
}

// repeatUntilGone reports whether the processes went within the grace period.
func repeatUntilGone(send func(syscall.Signal) bool, signal syscall.Signal) bool {
	for deadline := time.Now().Add(grace); send(signal); time.Sleep(poll) {
		if time.Now().After(deadline) {
			return false
		}
	}
	return true
}

// signal signals the tree and reports whether anything was left of it.
func (t *tree) signal(signal syscall.Signal) bool {
	all := processes()
	if len(all) == 0 {
		return syscall.Kill(-t.leader, signal) == nil
	}
	members := t.members(all)
	for pid := range members {
		_ = syscall.Kill(pid, signal) // It may have exited since it was listed.
	}
	if signal == syscall.SIGKILL && len(members) > 0 {
		_ = syscall.Kill(-t.leader, signal) // Catches what was forked since.
	}
	return len(members) > 0
}

func (t *tree) members(all []entry) map[int]bool {
	members := map[int]bool{}
	for grew := true; grew; {
		grew = false
		for _, process := range all {
			if !members[process.pid] && process.session > 0 && (t.sessions[process.session] || members[process.parent]) {
				members[process.pid], t.sessions[process.session], grew = true, true, true
			}
		}
	}
	return members
}
