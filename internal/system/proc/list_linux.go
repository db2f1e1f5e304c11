package proc

import (
	"bytes"
	"fmt"
	"os"
	"strconv"
	"syscall"
)

// endWithParent covers the case in which this process is killed and cannot clean up.
func endWithParent(attr *syscall.SysProcAttr) { attr.Pdeathsig = syscall.SIGTERM }

func processes() []entry {
	// A /proc that was mounted for another PID namespace numbers processes differently.
	if self, _ := os.Readlink("/proc/self"); self != strconv.Itoa(os.Getpid()) {
		return nil
	}
	folders, _ := os.ReadDir("/proc")
	var all []entry
	for _, folder := range folders {
		pid, err := strconv.Atoi(folder.Name())
		if err != nil {
			continue
		}
		stat, err := os.ReadFile("/proc/" + folder.Name() + "/stat")
		if err != nil {
			continue
		}
		process, state, group := entry{pid: pid}, "", 0
		afterName := string(stat[bytes.LastIndexByte(stat, ')')+1:])
		_, err = fmt.Sscan(afterName, &state, &process.parent, &group, &process.session)
		if err == nil && state != "Z" && process.session > 0 {
			all = append(all, process)
		}
	}
	return all
}
