package proc

import (
	"bytes"
	"encoding/binary"
	"syscall"

	"golang.org/x/sys/unix"
)

const zombie = 5 // SZOMB in sys/proc.h

func endWithParent(*syscall.SysProcAttr) {}

func systemID() string {
	boot, _ := unix.Sysctl("kern.bootsessionuuid")
	return boot
}

func processes() []entry {
	listed, _ := unix.SysctlKinfoProcSlice("kern.proc.all")
	var all []entry
	for i := range listed {
		if process, alive := entryOf(&listed[i]); alive {
			all = append(all, process)
		}
	}
	return all
}

func describe(pid int) (process entry, alive bool) {
	info, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil {
		return entry{}, false
	}
	return entryOf(info)
}

func entryOf(info *unix.KinfoProc) (process entry, alive bool) {
	pid := int(info.Proc.P_pid)
	session, err := unix.Getsid(pid)
	return entry{
		pid: pid, parent: int(info.Eproc.Ppid), session: session,
		began: info.Proc.P_starttime.Nano(), name: unix.ByteSliceToString(info.Proc.P_comm[:]),
	}, err == nil && pid != 0 && info.Proc.P_stat != zombie
}

// environment returns a process's KEY=value pairs, each ended by a zero byte. The system puts the
// arguments first, and these are dropped, since a stranger's may name a mark.
func environment(pid int) []byte {
	data, err := unix.SysctlRaw("kern.procargs2", pid)
	if err != nil || len(data) < 4 {
		return nil
	}
	arguments := binary.NativeEndian.Uint32(data)
	_, data, _ = bytes.Cut(data[4:], []byte{0}) // The program's path comes first, and then padding.
	data = bytes.TrimLeft(data, "\x00")
	for ; arguments > 0 && len(data) > 0; arguments-- {
		_, data, _ = bytes.Cut(data, []byte{0})
	}
	return data
}
