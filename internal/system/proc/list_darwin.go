package proc

import (
	"syscall"

	"golang.org/x/sys/unix"
)

const zombie = 5 // SZOMB in sys/proc.h

func endWithParent(*syscall.SysProcAttr) {}

func processes() []entry {
	listed, _ := unix.SysctlKinfoProcSlice("kern.proc.all")
	var all []entry
	for i := range listed {
		pid := int(listed[i].Proc.P_pid)
		if pid == 0 || listed[i].Proc.P_stat == zombie {
			continue
		}
		if session, err := unix.Getsid(pid); err == nil && session > 0 {
			all = append(all, entry{pid: pid, parent: int(listed[i].Eproc.Ppid), session: session})
		}
	}
	return all
}
