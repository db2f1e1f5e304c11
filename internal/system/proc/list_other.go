//go:build unix && !linux && !darwin

package proc

import "syscall"

// These systems' processes are not listed, which leaves the process group to stand for the tree.

func endWithParent(*syscall.SysProcAttr) {}

func systemID() string { return "" }

func processes() []entry { return nil }

func describe(int) (entry, bool) { return entry{}, false }

func environment(int) []byte { return nil }
