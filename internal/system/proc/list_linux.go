package proc

import (
	"bytes"
	"fmt"
	"os"
	"strconv"
	"strings"
	"syscall"
)

// The places of fields in /proc/PID/stat, counted from the one after the name.
const stateField, parentField, sessionField, startField = 0, 1, 3, 19

// endWithParent covers the case in which this process is killed and cannot clean up.
func endWithParent(attr *syscall.SysProcAttr) { attr.Pdeathsig = syscall.SIGTERM }

func systemID() string {
	boot, _ := os.ReadFile("/proc/sys/kernel/random/boot_id")
	namespace, _ := os.Readlink("/proc/self/ns/pid")
	return string(bytes.TrimSpace(boot)) + " " + namespace
}

func processes() []entry {
	// A /proc that was mounted for another PID namespace numbers processes differently.
	if self, _ := os.Readlink("/proc/self"); self != strconv.Itoa(os.Getpid()) {
		return nil
	}
	folders, _ := os.ReadDir("/proc")
	var all []entry
	for _, folder := range folders {
		if pid, err := strconv.Atoi(folder.Name()); err == nil {
			if process, alive := describe(pid); alive {
				all = append(all, process)
			}
		}
	}
	return all
}

func describe(pid int) (process entry, alive bool) {
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	open, closed := bytes.IndexByte(stat, '('), bytes.LastIndexByte(stat, ')')
	fields := strings.Fields(string(stat[closed+1:]))
	if open < 0 || closed < open || len(fields) <= startField {
		return entry{}, false
	}
	process = entry{pid: pid, name: string(stat[open+1 : closed])}
	process.parent, _ = strconv.Atoi(fields[parentField])
	process.session, _ = strconv.Atoi(fields[sessionField])
	process.began, _ = strconv.ParseInt(fields[startField], 10, 64)
	return process, fields[stateField] != "Z"
}

// environment returns the KEY=value pairs that a process began with, each ended by a zero byte.
func environment(pid int) []byte {
	data, _ := os.ReadFile(fmt.Sprintf("/proc/%d/environ", pid))
	return data
}
