//go:build unix && !linux && !darwin

package proc

import "syscall"

func endWithParent(*syscall.SysProcAttr) {}

// processes lists nothing here, which leaves the process group to stand for the tree.
func processes() []entry { return nil }
