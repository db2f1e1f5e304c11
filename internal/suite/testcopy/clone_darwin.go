package testcopy

import "golang.org/x/sys/unix"

// clone makes a reflink, and reports whether the file system could.
func clone(source, target string) bool {
	return unix.Clonefile(source, target, unix.CLONE_NOFOLLOW) == nil
}
